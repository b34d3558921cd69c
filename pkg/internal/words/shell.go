package words

import (
	"fmt"
	"strings"
	"unicode"
)

// Command gives a shell command between backticks, for use inside a sentence.
// Renderers keep such a span on one line or set it as code.
func Command(args ...string) string {
	return "`" + Shell(args...) + "`"
}

// Shell joins arguments into a line that a shell splits into the same arguments.
func Shell(args ...string) string {
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i] = quote(arg)
	}
	return strings.Join(quoted, " ")
}

func quote(arg string) string {
	switch {
	case arg != "" && !strings.ContainsFunc(arg, needsQuotes):
		return arg
	case !strings.ContainsFunc(arg, needsEscape):
		return "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
	}
	var b strings.Builder
	for _, c := range []byte(arg) {
		if needsQuotes(rune(c)) {
			fmt.Fprintf(&b, `\x%02x`, c)
		} else {
			b.WriteByte(c)
		}
	}
	return "$'" + b.String() + "'"
}

func needsQuotes(r rune) bool {
	plain := r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
	return !plain && !strings.ContainsRune("_@%+=:,./-", r)
}

// A backtick would end the span that Command makes.
func needsEscape(r rune) bool {
	return r == '`' || r == unicode.ReplacementChar || !unicode.IsPrint(r)
}
