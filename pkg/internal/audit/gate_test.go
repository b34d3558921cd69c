package audit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubectl-eks/kubectl-eks/pkg/internal/audit"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/cluster"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/fixture"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/rules"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func same(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func mentions(t *testing.T, text any, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(fmt.Sprint(text), phrase) {
			t.Errorf("want %q in: %v", phrase, text)
		}
	}
}

// withAL2 gives a cluster whose groups each have a finding of nodes/al2.
func withAL2(groups ...string) *fixture.Cluster {
	c := fixture.New()
	for _, group := range groups {
		c.Node(group+"-1", group).Status.NodeInfo.OSImage = "Amazon Linux 2"
	}
	return c
}

func configOf(body string) audit.Config {
	return must(audit.ReadConfig("eks.yaml", strings.NewReader(configHead+body), rules.All()))
}

// gated audits on 2026-06-01 under a config file's body.
func gated(t *testing.T, c *fixture.Cluster, body string) *audit.Report {
	t.Helper()
	gate := must(audit.NewGate(audit.New(audit.Change{Kind: audit.Now}, rules.All(), nil), configOf(body), fixture.Now()))
	return must(gate.Run(c.Snapshot(t, gate.Sources()...)))
}

func objects(findings []audit.Finding) string {
	var names []string
	for _, f := range findings {
		names = append(names, f.Object.Name)
	}
	return strings.Join(names, " ")
}

func TestIgnores(t *testing.T) {
	for _, c := range []struct{ entry, left, remark string }{
		{"rule: nodes", "", ""},
		{"rule: nodes/al2", "", ""},
		{"rule: nodes/al2, object: nodegroup/blue", "blue-2 green", ""},
		{"rule: nodes, object: Nodegroup/blue*", "green", ""},
		{"rule: nodes/al2, object: nodegroup/blu", "blue blue-2 green", "(eks.yaml, line 4) matches nothing"},
		{"rule: nodes/al2, object: nodegroup/b..e", "blue blue-2 green", "matches nothing"},
		{"rule: nodes/al2, expires: 2026-06-01", "", ""},
		{"rule: nodes/al2, expires: 2026-05-31", "blue blue-2 green", "expired on 2026-05-31"},
		{"rule: nodes/al2, cluster: prod", "", ""},
		{"rule: nodes/al2, cluster: test", "blue blue-2 green", ""},
		{"rule: imds", "blue blue-2 green", ""},
	} {
		t.Run(c.entry, func(t *testing.T) {
			r := gated(t, withAL2("blue", "blue-2", "green"), "only: [nodes/al2]\nignore: [{reason: planned, "+c.entry+"}]")
			same(t, c.left, objects(r.Findings))
			same(t, 3, len(r.Findings)+len(r.Ignored))
			remarks := audit.Remarks(r)
			same(t, c.remark != "", len(remarks) == 1)
			mentions(t, remarks, c.remark)
		})
	}
}

func TestOverlappingIgnoresBothMatch(t *testing.T) {
	r := gated(t, withAL2("blue"), "only: [nodes/al2]\nignore: [{rule: nodes, reason: first}, {rule: nodes/al2, reason: second}]")
	same(t, []any{1, "first", 0}, []any{len(r.Ignored), r.Ignored[0].Reason, len(audit.Remarks(r))})
}

func TestAnIgnoreThatMatchesInOneClusterIsInUse(t *testing.T) {
	const body = "only: [nodes/al2]\nignore: [{rule: nodes/al2, reason: planned}]"
	clean := gated(t, withAL2(), body)
	same(t, 0, len(audit.Remarks(clean, gated(t, withAL2("blue"), body))))
	same(t, 1, len(audit.Remarks(clean, clean)))
}

func TestOnlyAnIgnoreOfAWholeRuleExcusesItsBeingUnchecked(t *testing.T) {
	c := withAL2("blue")
	c.Deny(cluster.Nodes)
	whole := gated(t, c, "only: [nodes/al2]\nignore: [{rule: nodes/al2, reason: no rights}]")
	same(t, []int{0, 1}, []int{len(whole.NotChecked), len(whole.Excused)})
	one := gated(t, c, "only: [nodes/al2]\nignore: [{rule: nodes/al2, object: nodegroup/blue, reason: planned}]")
	same(t, []int{1, 0}, []int{len(one.NotChecked), len(one.Excused)})
	mentions(t, audit.Remarks(one), "not fully checked")
}

func TestOnly(t *testing.T) {
	r := gated(t, withAL2("blue", "green"), "only: ['nodes/al2:nodegroup/green', 'nodes/al2:nodegroup/gren']")
	same(t, []any{"green", []string{"nodes/al2"}}, []any{objects(r.Findings), r.Checked})
	mentions(t, r.Notes, "nodegroup/gren matches no finding")

	_, err := audit.NewGate(audit.Audit{}, configOf("only: [nodes]"), fixture.Now())
	mentions(t, err, "no rule of nodes is part of this audit")
}

func TestTheVerdictUnderAConfig(t *testing.T) {
	when := []audit.ChangeKind{audit.AutoMode}
	all := []audit.Rule{
		{ID: "a/blocks", Severity: audit.Error, When: when, Check: func(p *audit.Pass) { p.Report(audit.Finding{}) }},
		{ID: "b/quiet", When: when, Check: func(*audit.Pass) {}},
	}
	for want, config := range map[audit.Verdict]audit.Config{
		audit.NoGo:       {},
		audit.Go:         {Ignore: []audit.Ignore{{Selector: must(audit.ParseSelector("a", all))}}},
		audit.CannotTell: {Only: []audit.Selector{must(audit.ParseSelector("b", all))}},
	} {
		gate := must(audit.NewGate(audit.New(audit.Change{Kind: audit.AutoMode}, all, nil), config, fixture.Now()))
		same(t, want, must(gate.Run(&cluster.Snapshot{})).Verdict)
	}
}
