package words

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestPhrases(t *testing.T) {
	for got, want := range map[string]string{
		Count(1, "node"):                        "1 node",
		Count(0, "address"):                     "0 addresses",
		Count(2, "entry"):                       "2 entries",
		Count(2, "day"):                         "2 days",
		List([]string{"a", "b"}):                "a and b",
		Some([]string{"a", "b", "c"}, 2):        "a, b and c",
		Some([]string{"a", "b", "c", "d"}, 2):   "a, b and 2 more",
		Command("kubectl", "get", "node/a", ""): "`kubectl get node/a ''`",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestShellKeepsArgumentsAsText(t *testing.T) {
	args := []string{"a b", "$(echo x)", "`echo x`", "it's", "two\nlines", "\x1b[31m", "é;*", `back\slash`, "", "\xff"}
	line := Shell(args...)
	if strings.ContainsAny(line, "`\n\x1b") {
		t.Errorf("line holds a raw backtick or control character: %q", line)
	}
	out, err := exec.CommandContext(t.Context(), "bash", "-c", `printf '%s\0' `+line).Output()
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(args, strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")); diff != "" {
		t.Error(diff)
	}
}
