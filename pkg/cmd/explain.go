package cmd

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubectl-eks/kubectl-eks/pkg/internal/audit"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/render"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/rules"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/words"
)

func newExplain(a *app) *cobra.Command {
	var format format
	cmd := &cobra.Command{
		Use:   "explain [RULE | AREA]",
		Short: "List the audit's rules, or explain one",
		Example: `  # Every rule
  kubectl eks explain

  # One rule: why it matters, how it is judged and what it reads
  kubectl eks explain nodes/al2`,
		Args: arguments(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			name := strings.Join(args, "")
			found, err := describeRules(name)
			if err != nil {
				return err
			}
			list := struct {
				Rules []audit.Description `json:"rules"`
			}{found}
			return a.print(format, "RuleList", list, func(p *render.Printer) {
				if found[0].ID == name {
					p.Rule(found[0])
				} else {
					p.Rules(found)
				}
			})
		},
	}
	format.addFlag(cmd)
	return cmd
}

func describeRules(name string) ([]audit.Description, error) {
	var found []audit.Description
	var near []string
	area, slug, _ := strings.Cut(name, "/")
	for _, rule := range rules.All() {
		switch {
		case name == "" || name == rule.ID || name == rule.Area():
			found = append(found, rule.Describe())
		case rule.Area() == area || strings.Contains(rule.ID, name) || slug != "" && strings.Contains(rule.ID, slug):
			near = append(near, rule.ID)
		}
	}
	switch {
	case len(found) > 0:
		slices.SortFunc(found, func(x, y audit.Description) int { return strings.Compare(x.ID, y.ID) })
		return found, nil
	case len(near) > 0:
		return nil, usagef("there is no rule %q; like it are %s", name, words.Some(near, 12))
	}
	return nil, usagef("there is no rule %q: `kubectl eks explain` lists them", name)
}
