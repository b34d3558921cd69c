package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kubectl-eks/kubectl-eks/pkg/internal/audit"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/render"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/rules"
)

const failNever audit.Severity = "never"

type auditOptions struct {
	input  input
	format format
	change string
	failOn audit.Severity
}

func newAudit(a *app) *cobra.Command {
	var o auditOptions
	cmd := &cobra.Command{
		Use:     "audit [--for CHANGE]",
		GroupID: groupExamine,
		Short:   "Find what is wrong now, or what a change would break",
		Long: `Find what is wrong now or, with --for, what a change would break.

Exits 3 if there are findings at or above --fail-on, and otherwise 4 if some rules could not be checked.`,
		Example: `  # What is wrong now?
  kubectl eks audit

  # What breaks on the next Kubernetes version?
  kubectl eks audit --for next

  # Examine a saved snapshot, and fail on warnings too
  kubectl eks audit -f prod.tar.gz --fail-on warning`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context(), a) },
	}
	o.input.addFlags(cmd)
	o.format.addFlag(cmd)
	cmd.Flags().StringVar(&o.change, "for", "", "The change to look ahead to: a version such as 1.35, next, al2023, auto-mode or access-entries")
	enumFlag(cmd, &o.failOn, "fail-on", "", "The least severity that exits 3", audit.Error, audit.Warning, failNever)
	return cmd
}

func (o *auditOptions) run(ctx context.Context, a *app) error {
	change, err := audit.ParseChange(o.change)
	if err != nil {
		return usageError{err}
	}
	checks := audit.New(change, rules.All(), rules.Guides())
	snap, err := o.input.read(ctx, a, checks.Sources())
	if err != nil {
		return err
	}
	report, err := checks.Run(snap)
	if err != nil {
		return usageError{err}
	}
	if err := a.print(o.format, "Audit", report, func(p *render.Printer) { p.Audit(report) }); err != nil {
		return err
	}
	switch {
	case o.failOn == failNever:
	case report.Reaches(o.failOn):
		return exitError{code: exitBlocked}
	case len(report.NotChecked) > 0:
		return exitError{code: exitIncomplete}
	}
	return nil
}
