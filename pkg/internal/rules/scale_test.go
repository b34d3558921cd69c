package rules_test

import (
	"fmt"
	"testing"

	"github.com/kubectl-eks/kubectl-eks/pkg/internal/audit"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/fixture"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/rules"
)

// BenchmarkLargestCluster runs the rules on 5,000 nodes and 150,000 pods. Models are built once, so use -benchtime 1x.
func BenchmarkLargestCluster(b *testing.B) {
	c := fixture.New()
	names := make([]string, 5000)
	for i := range names {
		names[i] = fmt.Sprint("node-", i)
		node := c.Node(names[i], fmt.Sprint("group-", i%50))
		node.Labels["eks.amazonaws.com/capacityType"] = []string{"SPOT", "ON_DEMAND"}[i%2]
		c.Nodegroup(fmt.Sprint("group-", i%50)).Subnets = []string{"subnet-a", "subnet-b"}
	}
	for i := range 15000 {
		name := fmt.Sprintf("team-%d/app-%d", i%100, i)
		_, pods := c.StatefulSet(name, nil, names[i%500*10:][:10]...)
		c.PDB(name)
		if i%5 == 0 {
			c.MountVolume(pods[0], "ebs.csi.aws.com")
		}
	}
	snap := c.Snapshot(b)
	for _, change := range []audit.Change{{Kind: audit.Now}, {Kind: audit.Upgrade, Version: "next"}, {Kind: audit.AutoMode}} {
		b.Run(string(change.Kind), func(b *testing.B) {
			for b.Loop() {
				if _, err := audit.New(change, rules.All(), rules.Guides()).Run(snap); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
