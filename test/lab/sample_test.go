package lab_test

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-eks/kubectl-eks/test/lab"
	"github.com/kubectl-eks/kubectl-eks/test/lab/internal/document"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s: -want +got:\n%s", what, diff)
	}
}

func succeeds(t *testing.T, result lab.Result) string {
	t.Helper()
	if result.Code != 0 {
		t.Fatal(result)
	}
	return result.Stdout
}

func TestSample(t *testing.T) {
	t.Parallel()
	began := time.Now()
	l := lab.Start(t, lab.Options{Scenario: lab.Sample()})
	t.Logf("started in %v", time.Since(began))

	t.Run("EKS describes the lab", func(t *testing.T) {
		cluster := must(eks.NewFromConfig(l.AWS.Config()).DescribeCluster(t.Context(), &eks.DescribeClusterInput{Name: aws.String("shop-prod")})).Cluster
		equal(t, "endpoint", *cluster.Endpoint, l.Config.Host)
		equal(t, "CA", must(base64.StdEncoding.DecodeString(*cluster.CertificateAuthority.Data)), l.Config.CAData)
		equal(t, "context", succeeds(t, l.Kubectl("config", "current-context")), *cluster.Arn+"\n")
	})
	t.Run("the controllers leave its pods in place", func(t *testing.T) { podsStay(t, l) })
	t.Run("a drained node's volume follows its pod", func(t *testing.T) { volumeFollows(t, l) })
}

func podsStay(t *testing.T, l *lab.Lab) {
	var want []string
	for _, doc := range must(document.Read(lab.Sample())) {
		var o metav1.PartialObjectMetadata
		if yaml.Unmarshal([]byte(doc), &o) == nil && o.Kind == "Pod" {
			want = append(want, o.Name)
		}
	}
	// A change of spec has each controller look at its workload, and say so.
	for line := range strings.Lines(succeeds(t, l.Kubectl("get", "deploy,ds,sts", "-A", "-o", `jsonpath={range .items[*]}{.kind} {.metadata.name} -n {.metadata.namespace}{"\n"}{end}`))) {
		succeeds(t, l.Kubectl(append([]string{"patch", "-p", `{"spec":{"minReadySeconds":1}}`}, strings.Fields(line)...)...))
	}
	l.Settle(t)
	var got []string
	for _, pod := range must(l.Client.CoreV1().Pods("").List(t.Context(), metav1.ListOptions{})).Items {
		if !strings.HasPrefix(pod.Status.PodIP, "127.") && pod.DeletionTimestamp == nil {
			got = append(got, pod.Name)
		} else {
			got = append(got, "changed: "+pod.Name)
		}
	}
	equal(t, "pods", slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
}

func volumeFollows(t *testing.T, l *lab.Lab) {
	attachments := func() map[string]bool {
		attached := map[string]bool{}
		for _, a := range must(l.Client.StorageV1().VolumeAttachments().List(t.Context(), metav1.ListOptions{})).Items {
			attached[a.Spec.NodeName] = a.Status.Attached
		}
		return attached
	}
	nodeOfDB := func() string {
		return must(l.Client.CoreV1().Pods("shop").Get(t.Context(), "orders-db-0", metav1.GetOptions{})).Spec.NodeName
	}
	source := nodeOfDB()
	equal(t, "attached at first", attachments()[source], true)
	succeeds(t, l.Kubectl("drain", source, "--ignore-daemonsets", "--delete-emptydir-data"))
	l.Settle(t)
	target := nodeOfDB()
	lab.Eventually(t, func() error {
		if now := attachments(); now[source] || !now[target] {
			return fmt.Errorf("volumes are on %v, not %s", slices.Collect(maps.Keys(now)), target)
		}
		return nil
	})
}
