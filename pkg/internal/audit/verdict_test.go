package audit_test

import (
	"strings"
	"testing"

	"github.com/kubectl-eks/kubectl-eks/pkg/internal/audit"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/cluster"
)

func TestVerdict(t *testing.T) {
	finds := func(severity audit.Severity) func(*audit.Pass) {
		return func(p *audit.Pass) { p.Report(audit.Finding{Severity: severity}) }
	}
	unknown := func(p *audit.Pass) { p.Unknown("denied") }
	type checks = []func(*audit.Pass)
	for _, tc := range []struct {
		kind    audit.ChangeKind
		checks  checks
		verdict audit.Verdict
		grounds string
	}{
		{audit.AutoMode, checks{finds(audit.Info)}, audit.Go, "no rule found a blocker."},
		{audit.AutoMode, checks{finds(audit.Warning)}, audit.Go, "Read the warning"},
		{audit.AutoMode, checks{finds(audit.Error)}, audit.NoGo, "fix 1 error first."},
		{audit.AutoMode, checks{finds(audit.Error), unknown}, audit.NoGo, "may hide more"},
		{audit.AutoMode, checks{finds(audit.Warning), unknown}, audit.CannotTell, "1 rule could not be checked"},
		{audit.AutoMode, nil, audit.CannotTell, "no rule for this change applies"},
		{audit.Now, checks{finds(audit.Error)}, "", ""},
	} {
		var rules []audit.Rule
		for _, check := range tc.checks {
			rules = append(rules, audit.Rule{When: []audit.ChangeKind{tc.kind}, Check: check})
		}
		report, err := audit.New(audit.Change{Kind: tc.kind}, rules, nil).Run(&cluster.Snapshot{})
		if err != nil || report.Verdict != tc.verdict || !strings.Contains(report.Grounds(), tc.grounds) {
			t.Errorf("want %q (%s), got %q (%s), %v", tc.verdict, tc.grounds, report.Verdict, report.Grounds(), err)
		}
	}
}
