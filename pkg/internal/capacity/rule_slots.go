package capacity

import (
	"fmt"
	"slices"

	"github.com/kubectl-eks/kubectl-eks/pkg/internal/audit"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/cluster"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/words"
)

func phantomSlotsRule() audit.Rule {
	return audit.Rule{
		ID:       "capacity/phantom-slots",
		Severity: audit.Warning,
		Summary:  "Nodes offer the scheduler pod slots that have no IP address",
		Doc: `The scheduler knows only the kubelet's max pods. A pod that it sends to a node with no address left hangs in
ContainerCreating, and no autoscaler reacts, since the pod is not unschedulable.

Each node's free slots are compared with the addresses that it holds or can still get, given its instance type, the
settings of its aws-node pod and its subnets. Host-network pods are counted, not assumed. CPU and memory are left out:
a node may fill up on those first. ` + "`kubectl eks capacity NODE`" + ` shows the arithmetic.`,
		Needs: []cluster.Source{cluster.Nodes, cluster.Pods},
		Check: checkPhantomSlots,
	}
}

func checkPhantomSlots(p *audit.Pass) {
	short := batches(Of(p.Snapshot).Nodes, func(n *Node) string {
		if !n.IsSchedulable() {
			return ""
		}
		if n.Basis == Unknown {
			p.Unknown("%s", n.Why)
		}
		if n.Phantom+n.Unserved == 0 {
			return ""
		}
		return string(n.LimitedBy)
	})
	for _, b := range short {
		slots := 0
		for _, n := range b.nodes {
			slots += n.Phantom + n.Unserved
		}
		// A limit that suits the smallest node suits them all.
		worst := slices.MinFunc(b.nodes, func(x, y *Node) int { return x.RightMaxPods() - y.RightMaxPods() })
		p.Report(b.finding(fmt.Sprintf("%s %s %s with no IP address: max pods is %d, but %s. Pods sent there hang in ContainerCreating, and no autoscaler reacts.",
			words.Count(len(b.nodes), "node"), words.Agree(len(b.nodes), "has", "have"), words.Count(slots, "pod slot"), worst.MaxPods, worst.cause(worst.LimitedBy)),
			worst.remedy(worst.LimitedBy)))
	}
}
