package cluster

import (
	"cmp"
	"slices"

	"github.com/kubectl-eks/kubectl-eks/pkg/internal/words"
)

// AWSCommand gives an AWS CLI command for a fix, in the cluster's region.
func (s *Snapshot) AWSCommand(args ...string) string {
	args = slices.Concat([]string{"aws"}, args)
	if s.Origin.Region != "" {
		args = append(args, "--region", s.Origin.Region)
	}
	return words.Command(args...)
}

// EKSCommand gives an `aws eks` command for a fix, for a subcommand that takes --cluster-name.
func (s *Snapshot) EKSCommand(subcommand string, args ...string) string {
	return s.AWSCommand(slices.Concat([]string{"eks", subcommand, "--cluster-name", cmp.Or(s.Origin.Name, "CLUSTER")}, args)...)
}
