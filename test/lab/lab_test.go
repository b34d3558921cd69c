package lab_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"

	"github.com/kubectl-eks/kubectl-eks/test/lab"
)

func apiServerOnly(yaml ...string) lab.Options {
	return lab.Options{YAML: yaml, NoScheduler: true, NoControllerManager: true, NoKubelet: true}
}

func TestAPIServerAlone(t *testing.T) {
	t.Parallel()
	options := apiServerOnly(node, "cluster: {name: prod, endpoint: 'https://prod.example'}")
	options.KeepEndpoint = true
	l := lab.Start(t, options)

	t.Run("keeps the scenario's endpoint", func(t *testing.T) {
		described := must(eks.NewFromConfig(l.AWS.Config()).DescribeCluster(t.Context(), &eks.DescribeClusterInput{Name: aws.String("prod")}))
		equal(t, "endpoint", *described.Cluster.Endpoint, "https://prod.example")
	})
	t.Run("loads", func(t *testing.T) { loads(t, l) })
	t.Run("refuses bad scenarios", func(t *testing.T) { refusesBadScenarios(t, l) })
	t.Run("tells users apart", func(t *testing.T) { tellsUsersApart(t, l) })
	t.Run("proxies", func(t *testing.T) { proxies(t, l) })
}

func contains(t *testing.T, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("%q lacks %q", text, want)
	}
}

func loads(t *testing.T, l *lab.Lab) {
	apply(t, l, `
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: owned
    namespace: new
    ownerReferences: [{apiVersion: crd.k8s.amazonaws.com/v1alpha1, kind: ENIConfig, name: zone, uid: stale}]
- {apiVersion: crd.k8s.amazonaws.com/v1alpha1, kind: ENIConfig, metadata: {name: zone, uid: stale}, spec: {subnet: s}, status: {seen: 1}}
`, "apiVersion: v1\nkind: Node\nmetadata: {name: a, labels: {team: shop}}")
	get := func(path string, args ...string) string {
		return succeeds(t, l.Kubectl(append([]string{"get", "-o", "jsonpath=" + path}, args...)...))
	}
	equal(t, "custom object", get("{.spec.subnet} {.status.seen}", "eniconfigs", "zone"), "s 1")
	equal(t, "owner", get("{.metadata.ownerReferences[0].uid}", "configmap", "owned", "-n", "new"), get("{.metadata.uid}", "eniconfigs", "zone"))
	equal(t, "merged node", get("{.metadata.labels.team} {.status.allocatable.pods}", "node", "a"), "shop 500")
}

func refusesBadScenarios(t *testing.T, l *lab.Lab) {
	for want, doc := range map[string]string{
		`unknown field "spec.nodename"`: pod("typo", "nodename: a"),
		"circle":                        "apiVersion: v1\nkind: Node\nmetadata: {name: b, ownerReferences: [{apiVersion: v1, kind: Node, name: b}]}",
		`no matches for kind "Pods"`:    "apiVersion: v1\nkind: Pods\nmetadata: {name: b}",
		// With no rules and no name, it could not be stored or called even if the check failed.
		"not on loopback": "apiVersion: admissionregistration.k8s.io/v1\nkind: MutatingWebhookConfiguration\nwebhooks: [{clientConfig: {url: 'https://hook.invalid'}}]",
	} {
		contains(t, fmt.Sprint(l.Apply(doc)), want)
	}
}

func tellsUsersApart(t *testing.T, l *lab.Lab) {
	reader := l.With("KUBECONFIG=" + l.KubeconfigFor(t, "ci-bot", "readers"))
	contains(t, reader.Kubectl("get", "nodes").Stderr, `User "ci-bot" cannot list`)
	succeeds(t, l.Kubectl("create", "clusterrole", "nodes", "--verb=list", "--resource=nodes"))
	succeeds(t, l.Kubectl("create", "clusterrolebinding", "nodes", "--clusterrole=nodes", "--group=readers"))
	equal(t, "nodes", succeeds(t, reader.Kubectl("get", "nodes", "-o", "name")), "node/a\n")
	contains(t, l.With("KUBECONFIG="+l.RejectedKubeconfig(t)).Kubectl("get", "nodes").Stderr, "You must be logged in")
}

func TestShell(t *testing.T) {
	plugin := filepath.Join(t.TempDir(), "plugin")
	if err := os.WriteFile(plugin, []byte("#!/bin/sh\necho \"$* $(cat) [$AWS_PROFILE$AWS_CA_BUNDLE] $AWS_ACCESS_KEY_ID\"; echo notice >&2; exit 3\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("KUBECTL_EKS_BIN", plugin)
	t.Setenv("AWS_PROFILE", "prod")
	t.Setenv("AWS_CA_BUNDLE", "bundle.pem")
	shell := lab.Start(t, apiServerOnly()).With("AWS_ACCESS_KEY_ID").WithStdin("yes")

	want := lab.Result{Stdout: "audit yes [] \n", Stderr: "notice\n", Code: 3}
	equal(t, "direct", shell.Run("audit"), want)
	equal(t, "through kubectl", shell.Kubectl("eks", "audit"), want)
	equal(t, "metadata is off", slices.Contains(shell.Env(), "AWS_EC2_METADATA_DISABLED=true"), true)
}

func TestIncompleteKubeBin(t *testing.T) {
	t.Setenv("KUBE_BIN", t.TempDir())
	_, err := lab.New(t.Context(), lab.Options{})
	contains(t, fmt.Sprint(err), "has no etcd")
}

// The test runs itself again as a child, which starts a lab and is killed.
func TestNothingOutlivesAKilledProcess(t *testing.T) {
	if os.Getenv("LAB_TEST_CHILD") != "" {
		l := lab.Start(t, apiServerOnly())
		fmt.Println(strings.TrimPrefix(l.Config.Host, "https://"), l.Kubeconfig)
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	t.Parallel()
	child := exec.CommandContext(t.Context(), must(os.Executable()), "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "LAB_TEST_CHILD=1")
	defer must(child.StdinPipe()).Close()
	stdout := bufio.NewReader(must(child.StdoutPipe()))
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	address, kubeconfig, _ := strings.Cut(strings.TrimSpace(must(stdout.ReadString('\n'))), " ")
	must(os.Stat(kubeconfig))

	_ = child.Process.Kill()
	_ = child.Wait()
	lab.Eventually(t, func() error {
		if _, err := os.Stat(kubeconfig); err == nil {
			return errors.New("the lab's files are still there")
		}
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return fmt.Errorf("the API server still has its port: %w", err)
		}
		return listener.Close()
	})
}
