package render_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/kubectl-eks/kubectl-eks/pkg/internal/render"
)

func TestControlCharactersStayText(t *testing.T) {
	const hostile = "a\x1b[2Jb\nERROR c\u009b\u202e"
	var out strings.Builder
	p := &render.Printer{W: &out}
	p.Line(render.Plain, "%s", hostile)
	p.Paragraph("", hostile)
	p.Table("NAME").Row(hostile).Print()
	const shown = `a\x1b[2Jb\nERROR c\u009b\u202e` + "\n"
	if want := shown + shown + "NAME\n" + shown; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}

	out.Reset()
	var back struct{ Kind, Name string }
	if err := render.JSON(&out, "Test", struct{ Name string }{hostile}); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal([]byte(out.String()), &back); err != nil || back.Name != hostile || back.Kind != "Test" {
		t.Errorf("JSON read back as %+v, %v", back, err)
	}
	if strings.ContainsAny(out.String(), "\x1b\u009b\u202e") {
		t.Errorf("JSON holds a raw control character: %q", out.String())
	}
}

func TestTableFitsUnlessWide(t *testing.T) {
	long := "start-" + strings.Repeat("x", 200) + "-end"
	for _, wide := range []bool{false, true} {
		var out strings.Builder
		(&render.Printer{W: &out, Wide: wide}).Table("NAME", "AGE").Row(long, "").Print()
		row := strings.Split(out.String(), "\n")[1]
		if fits := utf8.RuneCountInString(row) <= render.Width; fits == wide || !strings.HasPrefix(row, "start-") || !strings.HasSuffix(row, "-end  -") {
			t.Errorf("wide=%v: %q", wide, row)
		}
	}
}

func TestParagraphKeepsCommandsWhole(t *testing.T) {
	const command = "`kubectl eks drain-to new --from old`"
	var out strings.Builder
	(&render.Printer{W: &out}).Paragraph("Fix: ", strings.Repeat("word ", 20)+command)
	if !strings.HasSuffix(out.String(), "word\n     "+command+"\n") {
		t.Errorf("got %q", out.String())
	}
}
