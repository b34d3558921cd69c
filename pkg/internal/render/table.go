package render

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/olekukonko/tablewriter/pkg/twwidth"
)

const (
	gap = 2
	// A column is never cut shorter than this.
	narrowest = 12
)

// Table is laid out like kubectl's. Unless the printer is wide, long cells lose their middle so that it fits Width.
type Table struct {
	p    *Printer
	rows [][]cell
}

type cell struct {
	text string
	tone Tone
}

// Table starts a table. Print ends it.
func (p *Printer) Table(headers ...string) *Table {
	t := &Table{p: p}
	t.Row(headers...)
	return t
}

// Row adds a row. An empty cell shows as "-".
func (t *Table) Row(texts ...string) *Table {
	row := make([]cell, len(texts))
	for i, text := range texts {
		row[i].text = cmp.Or(Clean(text), "-")
	}
	t.rows = append(t.rows, row)
	return t
}

// Tone colours the last row's cell under a header.
func (t *Table) Tone(header string, tone Tone) *Table {
	if i := slices.IndexFunc(t.rows[0], func(c cell) bool { return c.text == header }); i >= 0 {
		t.rows[len(t.rows)-1][i].tone = tone
	}
	return t
}

// Print writes the table.
func (t *Table) Print() {
	widths := t.widths()
	var b strings.Builder
	for _, row := range t.rows {
		for i, c := range row {
			text := shorten(c.text, widths[i])
			b.WriteString(t.p.paint(c.tone, text))
			if i < len(row)-1 {
				b.WriteString(strings.Repeat(" ", widths[i]-twwidth.Width(text)+gap))
			}
		}
		b.WriteByte('\n')
	}
	t.p.write(b.String())
}

func (t *Table) widths() []int {
	widths := make([]int, len(t.rows[0]))
	total := gap * (len(widths) - 1)
	for i := range widths {
		for _, row := range t.rows {
			if i < len(row) {
				widths[i] = max(widths[i], twwidth.Width(row[i].text))
			}
		}
		total += widths[i]
	}
	for ; !t.p.Wide && total > Width && slices.Max(widths) > narrowest; total-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	return widths
}

// shorten cuts the middle, since names differ at their ends.
func shorten(text string, width int) string {
	if twwidth.Width(text) <= width {
		return text
	}
	runes := []rune(text)
	for keep := min(width-1, len(runes)); ; keep-- {
		short := string(runes[:keep/2]) + "…" + string(runes[len(runes)-(keep+1)/2:])
		if twwidth.Width(short) <= width {
			return short
		}
	}
}

// Number shows a figure that may be unknown.
func Number[N ~int | ~int32 | ~int64](n *N) string {
	if n == nil {
		return "?"
	}
	return strconv.FormatInt(int64(*n), 10)
}

// Text shows text that may be unknown.
func Text[S ~string](s *S) string {
	if s == nil {
		return "?"
	}
	return string(*s)
}
