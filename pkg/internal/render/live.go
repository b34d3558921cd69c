package render

import (
	"fmt"
	"sync"
	"time"

	"github.com/kubectl-eks/kubectl-eks/pkg/internal/words"
)

// ClearLine takes a terminal's cursor to the start of an empty line.
const ClearLine = "\r\x1b[K"

// quietFor is how long a pipe goes without a line before it is told what is being waited for.
const quietFor = 15 * time.Second

// Live prints the progress of a change: lines that stay and, on a terminal, one under them that is redrawn.
type Live struct {
	Printer *Printer
	// Columns is the terminal's width, or 0 for a pipe.
	Columns int

	mu     sync.Mutex
	status string
	last   time.Time
}

// Log prints a line that stays.
func (l *Live) Log(line string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.draw("")
	l.Printer.Line(Plain, "%s", line)
	l.last = time.Now()
}

// Status says how far the change is and what it is waiting for.
func (l *Live) Status(moved, total int, waiting []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	status := fmt.Sprintf("%d of %s moved", moved, words.Count(total, "pod"))
	if len(waiting) > 0 {
		status += "; waiting for " + waiting[0]
	}
	if len(waiting) > 1 {
		status += fmt.Sprintf(", and %d more", len(waiting)-1)
	}
	switch {
	case l.Columns > 0:
		l.draw(shorten(Clean(status), max(l.Columns-1, narrowest)))
	case l.last.IsZero():
		l.last = time.Now()
	case time.Since(l.last) > quietFor:
		l.Printer.Line(Plain, "%s", status)
		l.last = time.Now()
	}
}

// Close removes the redrawn line.
func (l *Live) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.draw("")
}

func (l *Live) draw(status string) {
	if status != l.status {
		l.Printer.write(ClearLine + l.Printer.paint(Faint, status))
		l.status = status
	}
}
