package cmd

import (
	"fmt"
	"sync"
	"time"

	"github.com/kubectl-eks/kubectl-eks/pkg/internal/collect"
)

const clearLine = "\r\x1b[K"

// showProgress keeps one line up to date on a terminal until the returned function is called.
func (a *app) showProgress(p *collect.Progress) (stop func()) {
	if !isTerminal(a.ErrOut) {
		return func() {}
	}
	done := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		ticker := time.NewTicker(200 * time.Millisecond)
		defer ticker.Stop()
		for shown := ""; ; {
			select {
			case <-done:
				fmt.Fprint(a.ErrOut, clearLine)
				return
			case <-ticker.C:
			}
			// Nothing is drawn before the first answer, nor redrawn while nothing happens: a login may be asking for input.
			line := fmt.Sprintf("Reading: %d of %d sources, %d objects", p.Done.Load(), p.Sources.Load(), p.Objects.Load())
			if p.Done.Load() > 0 && line != shown {
				fmt.Fprint(a.ErrOut, clearLine+line)
				shown = line
			}
		}
	})
	return func() {
		close(done)
		drawing.Wait()
	}
}
