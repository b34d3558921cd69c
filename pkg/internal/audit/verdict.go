package audit

import (
	"fmt"

	"github.com/kubectl-eks/kubectl-eks/pkg/internal/words"
)

// Verdict says whether to make the change that an audit looked ahead to.
type Verdict string

// The verdicts. Unknown is never a go.
const (
	Go         Verdict = "go"
	NoGo       Verdict = "no-go"
	CannotTell Verdict = "cannot-tell"
)

// Title gives the verdict as a heading.
func (v Verdict) Title() string {
	return map[Verdict]string{Go: "GO", NoGo: "NO-GO", CannotTell: "CANNOT TELL"}[v]
}

// Decide sets the verdict of an audit for a change. Call it again after dropping findings.
func (r *Report) Decide() {
	switch {
	case r.For == "":
	case r.Reaches(Error):
		r.Verdict = NoGo
	case len(r.NotChecked) > 0 || len(r.Checked) == 0 || len(r.Only) > 0:
		r.Verdict = CannotTell
	default:
		r.Verdict = Go
	}
}

// Grounds gives the reason for the verdict, as a sentence that follows its title.
func (r *Report) Grounds() string {
	errs, warnings, unchecked := r.Count(Error), r.Count(Warning), len(r.NotChecked)
	switch {
	case errs > 0 && unchecked > 0:
		return fmt.Sprintf("fix %s first. What was not checked may hide more.", words.Count(errs, "error"))
	case errs > 0:
		return fmt.Sprintf("fix %s first.", words.Count(errs, "error"))
	case unchecked > 0:
		return fmt.Sprintf("no blocker was found, but %s could not be checked.", words.Count(unchecked, "rule"))
	case len(r.Checked) == 0:
		return "no rule for this change applies to this cluster."
	case len(r.Only) > 0:
		return "no blocker was found, but only some of the rules were run."
	case len(r.Ignored)+len(r.Excused) > 0:
		return "no rule found a blocker, apart from what is ignored."
	case warnings > 0:
		return fmt.Sprintf("no rule found a blocker. Read the %s first.", words.Agree(warnings, "warning", "warnings"))
	}
	return "no rule found a blocker."
}
