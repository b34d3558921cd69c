package audit_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-eks/kubectl-eks/pkg/internal/audit"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/cluster"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/fixture"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/render"
)

const onlyAL2 = "only: [nodes/al2]"

// saved goes through the text that `audit -o json` prints.
func saved(t *testing.T, r *audit.Report) *audit.Baseline {
	t.Helper()
	var out strings.Builder
	same(t, nil, render.JSON(&out, audit.ReportKind, r))
	return must(readBaseline(out.String(), ""))
}

func compared(t *testing.T, old, r *audit.Report) *audit.Comparison {
	t.Helper()
	if err := saved(t, old).Compare(r); err != nil {
		t.Fatal(err)
	}
	return r.Baseline
}

func TestOnlyNewFindingsFail(t *testing.T) {
	old := gated(t, withAL2("blue", "gone"), onlyAL2)
	unchanged := gated(t, withAL2("blue"), onlyAL2)
	same(t, "gone", objects(compared(t, old, unchanged).Resolved))
	same(t, false, unchanged.Fails(audit.Warning))

	grown := gated(t, withAL2("blue", "green"), onlyAL2)
	compared(t, old, grown)
	same(t, []any{audit.Known, audit.Fresh, true}, []any{grown.Findings[0].Baseline, grown.Findings[1].Baseline, grown.Fails(audit.Warning)})
}

func TestAFindingThatGetsWorseIsNew(t *testing.T) {
	old, worse := gated(t, withAL2("blue"), onlyAL2), gated(t, withAL2("blue"), onlyAL2)
	worse.Findings[0].Severity = audit.Error
	c := compared(t, old, worse)
	same(t, []any{1, 0, true}, []any{c.New, len(c.Resolved), worse.Fails(audit.Error)})
	same(t, 1, compared(t, worse, old).Known)
}

func TestWhatCannotBeSeenIsNotResolved(t *testing.T) {
	build := func(denied ...cluster.Source) *fixture.Cluster {
		c := withAL2()
		c.Nodegroup("empty").AmiType = ekstypes.AMITypesAl2X8664
		c.Deny(denied...)
		return c
	}
	old := gated(t, build(), onlyAL2)
	for name, c := range map[string]struct {
		now        *audit.Report
		unverified string
	}{
		"the rule is not checked":         {gated(t, build(cluster.Nodes), onlyAL2), "empty"},
		"the rule lacks a source it had":  {gated(t, build(cluster.Nodegroups), onlyAL2), "empty"},
		"the rule is excused":             {gated(t, build(cluster.Nodes), onlyAL2+"\nignore: [{rule: nodes, reason: a}]"), "empty"},
		"the finding is ignored":          {gated(t, build(), onlyAL2+"\nignore: [{rule: nodes, reason: a}]"), ""},
		"the rule is outside the scope":   {gated(t, build(), "only: [imds]"), ""},
		"the object is outside the scope": {gated(t, build(), "only: ['nodes/al2:nodegroup/blue']"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			comparison := compared(t, old, c.now)
			same(t, []string{"", c.unverified}, []string{objects(comparison.Resolved), objects(comparison.Unverified)})
		})
	}
}

func TestABaselineIsOfOneCluster(t *testing.T) {
	type origin = cluster.Origin
	baseline := saved(t, &audit.Report{Cluster: origin{Context: "laptop", Name: "prod", Region: "eu-west-1", Account: "1"}, Findings: []audit.Finding{}})
	for now, isSame := range map[origin]bool{
		{Context: "ci", Name: "prod", Region: "eu-west-1", Account: "1"}: true,
		{Context: "laptop"}:                               true,
		{Context: "laptop", Name: "test"}:                 false,
		{Name: "prod", Region: "us-east-1"}:               false,
		{Name: "prod", Region: "eu-west-1", Account: "2"}: false,
		{Context: "kind"}:                                 false,
		{}:                                                false,
	} {
		if err := baseline.Compare(&audit.Report{Cluster: now}); isSame {
			same(t, nil, err)
		} else {
			mentions(t, err, "old.json is of prod (1, eu-west-1)", "different cluster")
		}
	}
}

// faulty has faults on its nodes and on a workload. Each generation has other nodes, instances, ReplicaSets and pods.
func faulty(generation string, nodes int) *fixture.Cluster {
	c := fixture.New()
	for range len(generation) {
		c.Meta("moves-the-instance-ids-on")
	}
	var names []string
	for i := range nodes {
		node := c.Node(fmt.Sprintf("%s-%d", generation, i), "blue")
		node.Status.NodeInfo.OSImage = "Amazon Linux 2"
		options := c.Instance(node).MetadataOptions
		options.HttpTokens, options.HttpPutResponseHopLimit = ec2types.HttpTokensStateOptional, new(int32(2))
		names = append(names, node.Name)
	}
	_, pods := c.Deployment("shop/web", func(pod *corev1.PodTemplateSpec) {
		pod.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "QUEUE_URL", Value: "https://sqs.eu-west-1.amazonaws.com/1/orders"}}
	}, names...)
	for _, pod := range pods {
		pod.Name += generation
		pod.OwnerReferences[0].Name, pod.Labels["pod-template-hash"] = "web-"+generation, generation
	}
	return c
}

func TestIdentitySurvivesReplacement(t *testing.T) {
	old, now := gated(t, faulty("first", 2), ""), gated(t, faulty("second", 3), "")
	mentions(t, objects(old.Findings), "blue", "web")
	c := compared(t, old, now)
	same(t, []any{0, len(old.Findings), ""}, []any{c.New, c.Known, objects(slices.Concat(c.Resolved, c.Unverified))})
}

func TestAThousandNodesWithOneFaultAreOneFinding(t *testing.T) {
	few, many := gated(t, faulty("a", 3), ""), gated(t, faulty("a", 1000), "")
	for _, rule := range []string{"nodes/al2", "imds/v1-allowed"} {
		found := slices.DeleteFunc(slices.Clone(many.Findings), func(f audit.Finding) bool { return f.Rule != rule })
		same(t, "blue", objects(found))
		mentions(t, found[0].Message, "1000 nodes")
	}
	same(t, objects(few.Findings), objects(many.Findings))
}
