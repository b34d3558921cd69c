// Package render prints results. Whatever it is given is only text: a name or
// a message from a cluster cannot move the cursor, set a colour or forge a line.
package render

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/olekukonko/tablewriter/pkg/twwidth"
)

// Width is the number of columns that default output fits.
const Width = 120

// Tone is the meaning that colour gives to text.
type Tone string

// The tones, as SGR parameters.
const (
	Plain  Tone = ""
	Strong Tone = "1"
	Faint  Tone = "2"
	Bad    Tone = "1;31"
	Warn   Tone = "33"
	Good   Tone = "32"
)

// Printer writes for people. It keeps its first write error for Err.
type Printer struct {
	W     io.Writer
	Color bool
	// Wide asks for every column and row, at any width.
	Wide bool

	err error
}

// Err gives the first error in writing.
func (p *Printer) Err() error { return p.err }

func (p *Printer) write(text string) {
	if p.err == nil {
		_, p.err = io.WriteString(p.W, text)
	}
}

func (p *Printer) paint(tone Tone, clean string) string {
	if !p.Color || tone == Plain || clean == "" {
		return clean
	}
	return "\x1b[" + string(tone) + "m" + clean + "\x1b[0m"
}

// Blank prints an empty line.
func (p *Printer) Blank() { p.write("\n") }

// Line prints one line, unwrapped.
func (p *Printer) Line(tone Tone, format string, args ...any) {
	p.write(p.paint(tone, Clean(fmt.Sprintf(format, args...))) + "\n")
}

// Paragraph prints text wrapped to Width after a lead such as "  Fix: ", with later lines indented as far.
func (p *Printer) Paragraph(lead, text string) { p.Labelled(Plain, lead, text) }

// Labelled is Paragraph with a coloured lead.
func (p *Printer) Labelled(tone Tone, lead, text string) {
	lead = Clean(lead)
	indent := twwidth.Width(lead)
	for i, line := range wrap(Clean(text), Width-indent) {
		if i == 0 {
			p.write(p.paint(tone, lead) + line + "\n")
		} else {
			p.write(strings.Repeat(" ", indent) + line + "\n")
		}
	}
}

// wrap breaks at spaces, but never inside backticks, so that a command can be copied whole.
func wrap(text string, width int) []string {
	var lines []string
	line := ""
	for _, word := range wordsOf(text) {
		switch {
		case line == "":
			line = word
		case twwidth.Width(line)+1+twwidth.Width(word) > width:
			lines, line = append(lines, line), word
		default:
			line += " " + word
		}
	}
	return append(lines, line)
}

func wordsOf(text string) []string {
	inCode := false
	return strings.FieldsFunc(text, func(r rune) bool {
		if r == '`' {
			inCode = !inCode
		}
		return r == ' ' && !inCode
	})
}

// Clean spells out control and direction characters, line breaks included.
func Clean(text string) string {
	text = strings.ToValidUTF8(text, "\ufffd")
	if !strings.ContainsFunc(text, isControl) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if isControl(r) {
			b.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func isControl(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}
