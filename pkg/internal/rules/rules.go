// Package rules lists every rule and every guide.
package rules

import (
	"slices"

	"github.com/kubectl-eks/kubectl-eks/pkg/internal/access"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/al2023"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/anywhere"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/audit"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/automode"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/autoscaling"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/balancer"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/capacity"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/controlplane"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/disruption"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/fargate"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/health"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/identity"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/imds"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/mark"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/nodes"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/storage"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/upgrade"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/versions"
)

// All lists the rules. Findings of one severity are shown in this order, so the gravest subjects come first.
func All() []audit.Rule {
	return slices.Concat(
		access.Rules(),
		capacity.Rules(),
		imds.Rules(),
		identity.Rules(),
		al2023.Rules(),
		upgrade.Rules(),
		automode.Rules(),
		health.Rules(),
		versions.Rules(),
		anywhere.Rules(),
		nodes.Rules(),
		mark.Rules(),
		disruption.Rules(),
		autoscaling.Rules(),
		storage.Rules(),
		balancer.Rules(),
		fargate.Rules(),
		controlplane.Rules(),
	)
}

// Guides lists the step-by-step guides of `audit --for`.
func Guides() []audit.Guide {
	return []audit.Guide{
		access.Guide(),
		al2023.Guide(),
		upgrade.Guide(),
		automode.Guide(),
	}
}
