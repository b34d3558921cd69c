package capacity

import (
	"cmp"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-eks/kubectl-eks/pkg/internal/cluster"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/words"
)

// Mode is how a node's pods get their addresses. It is empty if unknown.
type Mode string

// The modes. The arithmetic does not apply to the last three.
const (
	SecondaryIPs Mode = "secondary-ip"
	Prefixes     Mode = "prefix"
	IPv6         Mode = "ipv6"
	Windows      Mode = "windows"
	AutoMode     Mode = "auto-mode"
	Fargate      Mode = "fargate"
	Hybrid       Mode = "hybrid"
	OtherCNI     Mode = "other-cni"
)

// Basis says how far a figure can be trusted.
type Basis string

// The bases.
const (
	Known   Basis = "known"
	Unknown Basis = "unknown"
	// NotApplicable means that pods get no address from the VPC CNI, so only pod slots count.
	NotApplicable Basis = "not-applicable"
)

// Node is the capacity of one node.
type Node struct {
	*cluster.Node

	Mode  Mode
	Basis Basis
	// Why explains a basis other than Known.
	Why string
	// Settings and Type are nil if unknown or beside the point.
	Settings *Settings
	Type     *InstanceType
	Census   Census
	// ENIs is empty if EC2 did not describe them.
	ENIs []*ENI
	// Fault, if not nil, keeps pods from getting addresses.
	Fault *Fault

	MaxPods int
	// FreeSlots is what the kubelet's limit leaves.
	FreeSlots int
	// Ceiling is the most pod addresses that the node can ever hold. It is nil if unknown or unlimited.
	Ceiling *int
	// Headroom is how many more pods can start, and Phantom how many more the scheduler would send that could not.
	// Under an Unknown basis these are the best case.
	Headroom, Phantom int
	LimitedBy         Limit
	// Unserved counts pods already on the node for which no address can be had.
	Unserved int
	// Stuck are the pods that wait for an address now.
	Stuck []*corev1.Pod

	// assured is the worst case of Headroom.
	assured int
	// offered is the part of FreeSlots that the scheduler would give to pods that need an address.
	offered int
	home    *Subnet
	place   placement
	// pool is the state now. It is nil where no IPv4 address is counted. Reckoning is done on clones.
	pool *pool
	// usableENIs includes those yet to be attached. trunkHeld is true if a slot waits for a trunk.
	usableENIs int
	trunkHeld  bool
	// down is true where nothing hands out addresses, not even those attached.
	down bool
	// doubt is why nothing can be promised, whatever the subnets hold.
	doubt string
}

// IsSchedulable reports whether the scheduler sends pods to the node.
func (n *Node) IsSchedulable() bool { return n.IsReady() && !n.Spec.Unschedulable }

func (m *Model) newNode(node *cluster.Node) *Node {
	n := &Node{Node: node, Basis: Known, ENIs: attachedENIs(node.Instance, m.attached[node.InstanceID])}
	m.configure(n, cmp.Or(m.cni.running(node), m.cni.planned(node.Node)))
	cooldown := 0
	if n.Settings != nil {
		cooldown = n.Settings.CooldownSeconds
	}
	n.Census = m.census(node, time.Duration(cooldown)*time.Second)
	var reported bool
	if n.MaxPods, reported = quantity(node.Status.Allocatable, corev1.ResourcePods); !reported {
		n.MaxPods, reported = quantity(node.Status.Capacity, corev1.ResourcePods)
	}
	if !reported && n.Basis != NotApplicable {
		n.doubt = cmp.Or(n.doubt, "a node does not report status.allocatable.pods")
	}
	n.FreeSlots = max(0, n.MaxPods-n.Census.Active)
	n.offered = n.FreeSlots
	if addresses, ok := quantity(node.Status.Allocatable, resourceWindowsIP); ok && n.Mode == Windows {
		n.offered = min(n.offered, max(0, addresses-n.Census.Pooled))
	}
	if n.Mode == Fargate {
		// A Fargate node is made for one pod and never takes another.
		n.offered = 0
	}
	if n.Basis != NotApplicable && n.IsEC2() {
		m.connect(n, m.homeOf(n))
	}
	return n
}

func (m *Model) homeOf(n *Node) *Subnet {
	switch {
	case len(n.ENIs) > 0 && n.ENIs[0].Device == 0 && n.ENIs[0].Subnet != "":
		return m.subnet(n.ENIs[0].Subnet)
	case n.Instance != nil && n.Instance.SubnetId != nil:
		return m.subnet(aws.ToString(n.Instance.SubnetId))
	}
	return unknownSubnet("", m.noInstance(n))
}

func (m *Model) noInstance(n *Node) string {
	return missing(m.snap, cluster.Instances, "the output of `aws ec2 describe-instances` lacks instances of "+n.Group.String()+", or their interfaces")
}

// configure settles the node's mode, settings and instance type, given the settings of its aws-node, if any.
func (m *Model) configure(n *Node, settings *Settings) {
	notApplicable := func(mode Mode, why string) { n.Mode, n.Basis, n.Why = mode, NotApplicable, why }
	switch {
	case n.NodeKind == cluster.Fargate:
		notApplicable(Fargate, "a Fargate node runs one pod, on an ENI of its own")
	case n.NodeKind == cluster.Hybrid:
		notApplicable(Hybrid, "pods on a hybrid node get no address from the VPC")
	case !n.IsEC2() && (settings == nil || n.NodeKind == cluster.Anywhere):
		notApplicable(OtherCNI, "the node is not an EC2 instance")
	case n.NodeKind == cluster.AutoMode:
		n.Mode, n.Settings = AutoMode, &Settings{Prefixes: true, ManagesUntagged: true, GrowsCordoned: true, IPv6: m.isIPv6()}
	case n.OS == cluster.Windows:
		m.configureWindows(n)
	case settings == nil && !m.snap.Status(cluster.DaemonSets).Known():
		n.doubt = m.snap.Status(cluster.DaemonSets).Reason
	case settings == nil:
		notApplicable(OtherCNI, "aws-node does not run there, so another CNI gives pods their addresses")
	case len(settings.Hidden) > 0:
		n.doubt = "aws-node takes " + words.List(settings.Hidden) + " from a ConfigMap or Secret, which is not read"
	case !n.IsEC2():
		n.doubt = "a node that runs aws-node has no provider ID, so its instance is unknown"
	default:
		n.Settings, n.Fault = settings, settings.Fault()
		n.down = n.Fault != nil
	}
	if n.Settings != nil {
		m.configureType(n)
	}
}

func (m *Model) configureType(n *Node) {
	var err error
	if n.Type, err = lookUpType(m.snap, n.InstanceType); err != nil && !n.Settings.IPv6 {
		n.doubt = cmp.Or(n.doubt, err.Error())
	}
	switch {
	case n.Mode != "":
	case n.Settings.IPv6:
		n.Mode = IPv6
		if n.Type != nil && !n.Type.Nitro && n.Fault == nil {
			n.Fault, n.down = &Fault{"ipv6-on-xen", "aws-node does not start with IPv6 on " + n.Type.Name + ", which is not a Nitro type", "Use a Nitro instance type."}, true
		}
	case !n.Settings.Prefixes || n.Type != nil && !n.Type.Nitro:
		n.Mode = SecondaryIPs
	case n.Type != nil:
		n.Mode = Prefixes
	}
}

func (m *Model) configureWindows(n *Node) {
	settings, enabled := windowsSettings(m.snap)
	n.Mode, n.Settings, n.doubt = Windows, settings, missing(m.snap, cluster.CNIConfig, "")
	if _, advertised := quantity(n.Status.Allocatable, resourceWindowsIP); !enabled && !advertised && n.doubt == "" {
		n.down, n.Fault = true, &Fault{
			"windows-ipam", "enable-windows-ipam is off, so nothing gives Windows pods an address",
			"Set enable-windows-ipam to \"true\" in the ConfigMap kube-system/amazon-vpc-cni.",
		}
	}
}

func (m *Model) isIPv6() bool {
	if c := m.snap.AWS.Cluster; c != nil && c.KubernetesNetworkConfig != nil {
		return c.KubernetesNetworkConfig.IpFamily == ekstypes.IpFamilyIpv6
	}
	return false
}

// reckon works out the headroom, in the best and the worst case of what is unknown.
func (n *Node) reckon(now time.Time) {
	n.Headroom, n.assured, n.LimitedBy = n.offered, n.offered, ByMaxPods
	if n.Mode == Windows && n.offered < n.FreeSlots {
		n.LimitedBy = ByENISlots
	}
	why := n.doubt
	switch {
	case n.down:
		n.Headroom, n.assured, n.LimitedBy, why = 0, 0, BySettings, ""
		n.Unserved = len(n.Census.waiting) + len(n.Census.refused)
	case n.pool != nil:
		why = cmp.Or(why, n.reckonPool())
	}
	n.Stuck = slices.Concat(n.Census.refused, n.Census.waiting[:min(len(n.Census.waiting), max(0, n.Unserved-len(n.Census.refused)))])
	if why == "" && n.Basis == Known && n.Headroom > 0 && n.isStarved(now) {
		n.doubt = "the CNI refuses pods an address on a node that should have room: see the log of its aws-node pod"
		why = n.doubt
	}
	if n.doubt != "" {
		n.assured = 0
	}
	if why != "" {
		n.Basis, n.Why = Unknown, why
	}
	n.Phantom = n.offered - n.Headroom
	if !n.IsSchedulable() {
		n.Headroom, n.assured, n.Phantom, n.LimitedBy = 0, 0, 0, Unschedulable
	}
}

// isStarved is true where the evidence contradicts any room that the arithmetic finds.
func (n *Node) isStarved(now time.Time) bool {
	return n.Census.Cooling == 0 && slices.ContainsFunc(n.Census.refused, func(pod *corev1.Pod) bool {
		return !NeedsBranchENI(pod) && hasWaitedLong(pod, now)
	})
}

// reckonPool says why the answer is uncertain, if it is.
func (n *Node) reckonPool() string {
	best := n.pool.clone()
	n.Headroom = best.fill(&supply{hopeful: true}, n.offered)
	n.Unserved = min(max(0, best.used-best.held), n.Census.Pooled-len(n.Census.addresses))
	if n.Headroom < n.offered || n.Unserved > 0 {
		n.LimitedBy = best.limit()
	}
	n.assured = n.Headroom
	why := n.pool.uncertainty()
	if why != "" {
		n.assured = min(n.Headroom, n.pool.clone().fill(&supply{}, n.offered))
	}
	if n.assured == n.Headroom {
		return ""
	}
	return why
}

// uncertainty says what is unknown of the subnets that the pool would grow in.
func (p *pool) uncertainty() string {
	for _, subnet := range p.sources() {
		if subnet.least.units(p.perSlot) != subnet.most.units(p.perSlot) {
			return cmp.Or(subnet.gap, subnet.PrefixDoubt)
		}
	}
	return ""
}

// Branches gives how many pods with security groups the node allows and how many more can start. Both are nil if it takes none.
func (n *Node) Branches() (allowed, headroom *int) {
	limit, ok := quantity(n.Status.Allocatable, resourcePodENI)
	if !ok {
		return nil, nil
	}
	room := max(0, min(n.FreeSlots, limit-n.Census.Branch))
	if room == 0 || !n.IsSchedulable() || n.down {
		return &limit, new(0)
	}
	if subnet := n.branchSubnet(); subnet != nil && subnet.FreeIPs != nil {
		return &limit, new(min(room, subnet.least.singles))
	}
	return &limit, nil
}

// branchSubnet is where the trunk and its branches go.
func (n *Node) branchSubnet() *Subnet {
	if !n.place.apart {
		return n.home
	}
	if len(n.place.subnets) == 0 {
		return nil
	}
	return n.place.subnets[0]
}
