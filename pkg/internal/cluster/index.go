package cluster

import (
	"cmp"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
)

type index struct {
	// Nodes are in order of name.
	Nodes []*Node
	// Groups include managed groups and pools that have no node.
	Groups    []*Group
	Workloads []*Workload

	nodes     map[string]*Node
	groups    map[Ref]*Group
	workloads map[Ref]*Workload
}

// Seal ends the filling: it draws what follows from the data and builds the indexes.
func (s *Snapshot) Seal() {
	s.sharing.last = nil
	s.SettleOrigin()
	s.settleStatuses()
	s.trimSubnetTags()
	s.indexNodes()
	s.indexWorkloads()
	s.Groups = slices.SortedFunc(maps.Values(s.groups), func(a, b *Group) int { return a.Ref.Compare(b.Ref) })
	s.Workloads = slices.SortedFunc(maps.Values(s.workloads), func(a, b *Workload) int { return a.Ref.Compare(b.Ref) })
}

// Node gives the node of that name, or nil.
func (s *Snapshot) Node(name string) *Node { return s.nodes[name] }

// FindNode gives the node that a user means by its name, short name or instance id, or nil.
func (s *Snapshot) FindNode(name string) *Node {
	if node := s.nodes[name]; node != nil || name == "" {
		return node
	}
	if i := slices.IndexFunc(s.Nodes, func(n *Node) bool { return n.ShortName() == name || n.InstanceID == name }); i >= 0 {
		return s.Nodes[i]
	}
	return nil
}

// Group gives a group of nodes, or nil.
func (s *Snapshot) Group(ref Ref) *Group { return s.groups[ref] }

// Workload gives a workload, or nil. Owner names a pod's.
func (s *Snapshot) Workload(ref Ref) *Workload { return s.workloads[ref] }

// IsAnywhere reports whether this is an EKS Anywhere cluster, which no AWS API describes.
func (s *Snapshot) IsAnywhere() bool { return s.Kube.AnywhereClusters.Len() > 0 }

// AuthenticationMode gives the cluster's mode, or "" if unknown.
func (s *Snapshot) AuthenticationMode() ekstypes.AuthenticationMode {
	if s.AWS.Cluster == nil {
		return ""
	}
	if config := s.AWS.Cluster.AccessConfig; config != nil {
		return config.AuthenticationMode
	}
	return ""
}

// SettleOrigin completes Origin from the description of the cluster.
func (s *Snapshot) SettleOrigin() {
	if s.AWS.Cluster == nil {
		return
	}
	parsed, _ := arn.Parse(aws.ToString(s.AWS.Cluster.Arn))
	o := &s.Origin
	o.Name = cmp.Or(aws.ToString(s.AWS.Cluster.Name), o.Name)
	o.Region, o.Account, o.Partition = cmp.Or(parsed.Region, o.Region), cmp.Or(parsed.AccountID, o.Account), cmp.Or(parsed.Partition, o.Partition)
}

func (s *Snapshot) settleStatuses() {
	if s.IsAnywhere() {
		for _, src := range AWSSources() {
			s.SetStatus(src.Source, Status{State: NotApplicable, Reason: "this is an EKS Anywhere cluster"})
		}
		return
	}
	if s.AuthenticationMode() == ekstypes.AuthenticationModeConfigMap {
		s.SetStatus(AccessEntries, Status{State: Read})
	}
	if s.Has(AccessEntries) && s.AWS.AccessEntries.Len() == 0 {
		s.SetStatus(AccessPolicies, Status{State: Read})
	}
}

func (s *Snapshot) indexNodes() {
	s.Nodes, s.nodes, s.groups = nil, map[string]*Node{}, map[Ref]*Group{}
	group := func(ref Ref) *Group {
		if s.groups[ref] == nil {
			s.groups[ref] = &Group{Ref: ref}
		}
		return s.groups[ref]
	}
	for _, raw := range s.Kube.Nodes.All() {
		node := s.Describe(raw)
		s.Nodes = append(s.Nodes, node)
		s.nodes[node.Name] = node
		g := group(node.Group)
		g.Nodes = append(g.Nodes, node)
	}
	for _, nodegroup := range s.AWS.Nodegroups.All() {
		group(Ref{Kind: KindNodegroup, Name: aws.ToString(nodegroup.NodegroupName)})
	}
	for _, pool := range s.Kube.NodePools.All() {
		group(Ref{Kind: KindNodePool, Name: pool.Name})
	}
	for _, pod := range s.Kube.Pods.All() {
		if node := s.nodes[pod.Spec.NodeName]; node != nil {
			node.Pods = append(node.Pods, pod)
		}
	}
}
