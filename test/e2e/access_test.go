package e2e_test

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-eks/kubectl-eks/test/lab"
	"github.com/kubectl-eks/kubectl-eks/test/lab/fakeaws"
)

const (
	accessAccount = "arn:aws:iam::111122223333:"
	accessCaller  = accessAccount + "role/aws-reserved/sso.amazonaws.com/AWSReservedSSO_Admin_0123456789abcdef"
)

// accessScenario has a managed group, a Karpenter role of its own, a pipeline and two admins, all in aws-auth alone.
const accessScenario = `
cluster: {name: prod, arn: 'arn:aws:eks:eu-west-1:111122223333:cluster/prod', status: ACTIVE, accessConfig: {authenticationMode: CONFIG_MAP}}
---
nodegroup: {clusterName: prod, nodegroupName: blue, nodeRole: 'arn:aws:iam::111122223333:role/node'}
---
{UserId: 'AROA:on-call', Account: '111122223333', Arn: 'arn:aws:sts::111122223333:assumed-role/AWSReservedSSO_Admin_0123456789abcdef/on-call'}
---
Role: {RoleName: AWSReservedSSO_Admin_0123456789abcdef, Arn: '` + accessCaller + `'}
---
Role: {RoleName: node, Arn: 'arn:aws:iam::111122223333:role/node'}
---
Role: {RoleName: karpenter, Arn: 'arn:aws:iam::111122223333:role/karpenter'}
---
Role: {RoleName: deploy, Arn: 'arn:aws:iam::111122223333:role/ci/deploy'}
---
User: {UserName: break-glass, Arn: 'arn:aws:iam::111122223333:user/break-glass'}
---
{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: batch}, spec: {role: karpenter}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: aws-auth, namespace: kube-system}
data:
  mapRoles: |
    - {rolearn: 'arn:aws:iam::111122223333:role/AWSReservedSSO_Admin_0123456789abcdef', username: 'sso:{{SessionName}}', groups: ['system:masters']}
    - {rolearn: 'arn:aws:iam::111122223333:role/node', username: 'system:node:{{EC2PrivateDNSName}}', groups: ['system:bootstrappers', 'system:nodes']}
    - {rolearn: 'arn:aws:iam::111122223333:role/karpenter', username: 'system:node:{{EC2PrivateDNSName}}', groups: ['system:bootstrappers', 'system:nodes']}
    - {rolearn: 'arn:aws:iam::111122223333:role/deploy', username: deploy, groups: [deployers]}
  mapUsers: |
    - {userarn: 'arn:aws:iam::111122223333:user/break-glass', username: break-glass, groups: ['system:masters']}
`

// accessLab runs the plugin behind a proxy that, like EKS, lets the caller do only what its entry or mapping allows.
type accessLab struct {
	*lab.Lab

	proxy   *lab.Proxy
	backups string
}

// lockedOut lists the principals that lack what aws-auth gave them.
func (l accessLab) lockedOut() (arns []string) {
	want := map[string]string{
		accessCaller: "STANDARD [] admin", accessAccount + "user/break-glass": "STANDARD [] admin", accessAccount + "role/ci/deploy": "STANDARD [deployers]",
		accessAccount + "role/node": "EC2_LINUX [system:nodes]", accessAccount + "role/karpenter": "EC2_LINUX [system:nodes]",
	}
	l.AWS.Update(func(s *fakeaws.State) {
		for _, arn := range slices.Sorted(maps.Keys(want)) {
			keeps := s.Cluster().AccessConfig.AuthenticationMode != ekstypes.AuthenticationModeApi
			if entry := s.AccessEntries.Get(arn); entry != nil {
				got := fmt.Sprint(*entry.Type, " ", entry.KubernetesGroups)
				if attached := s.AccessPolicies.Get(arn); attached != nil && strings.HasSuffix(*(*attached)[0].PolicyArn, "/AmazonEKSClusterAdminPolicy") {
					got += " admin"
				}
				keeps = got == want[arn]
			}
			if !keeps {
				arns = append(arns, arn)
			}
		}
	})
	return arns
}

func (l accessLab) reset() {
	l.AWS.Reset()
	l.AWS.Update(func(s *fakeaws.State) {
		s.Cluster().AccessConfig.AuthenticationMode, s.UpdateTakes = ekstypes.AuthenticationModeConfigMap, 0
		s.AccessEntries, s.AccessPolicies = fakeaws.Table[ekstypes.AccessEntry]{}, fakeaws.Table[[]ekstypes.AssociatedAccessPolicy]{}
	})
}

func (l accessLab) args(more ...string) []string {
	return append([]string{"access", "migrate", "--yes", "--backup-dir", l.backups}, more...)
}

// migrate runs a migration that must end with this code, and with everyone's access intact.
func (l accessLab) migrate(t *testing.T, code int, more ...string) lab.Result {
	t.Helper()
	result := l.proxy.Run(l.args(more...)...)
	if out := l.lockedOut(); result.Code != code || len(out) > 0 {
		t.Fatalf("want exit %d and nobody locked out, got %v and %s", code, out, result)
	}
	return result
}

func (l accessLab) writes() []fakeaws.Call {
	return l.AWS.Calls("eks:Update*", "eks:Create*", "eks:Associate*", "eks:Delete*", "eks:Untag*")
}

func (l accessLab) wantState(t *testing.T, mode ekstypes.AuthenticationMode) {
	t.Helper()
	l.AWS.Update(func(s *fakeaws.State) {
		entries := s.AccessEntries.All()
		tagged := slices.ContainsFunc(entries, func(e *ekstypes.AccessEntry) bool { return len(e.Tags) > 0 })
		if got := s.Cluster().AccessConfig.AuthenticationMode; got != mode || len(entries) != 5 || tagged {
			t.Errorf("want %s with 5 entries and no tag, got %s with %d, tagged %t", mode, got, len(entries), tagged)
		}
	})
}

// accessWrite is the nth call of an action.
type accessWrite struct {
	action string
	n      int
}

func TestAccess(t *testing.T) {
	t.Parallel()
	l := accessLab{backups: t.TempDir()}
	l.Lab = lab.Start(t, lab.Options{YAML: []string{accessScenario}, NoScheduler: true, NoControllerManager: true, NoKubelet: true})
	l.proxy = l.Proxy(t)
	l.proxy.Intercept(lab.Requests("*", "*"), func(r lab.Request) int {
		if r.Resource != "" && r.Resource != "selfsubjectreviews" && slices.Contains(l.lockedOut(), accessCaller) {
			return http.StatusForbidden
		}
		return 0
	})
	run := func(name string, test func(accessLab, *testing.T)) {
		t.Run(name, func(t *testing.T) {
			l.reset()
			test(l, t)
		})
	}

	// The writes of a clean run are the ones to break.
	l.migrate(t, 0)
	var writes []accessWrite
	count := map[string]int{}
	for _, call := range l.writes() {
		count[call.Action]++
		writes = append(writes, accessWrite{call.Action, count[call.Action]})
	}
	if len(writes) != 9 {
		t.Fatalf("want a switch, 4 entries, 2 policies and 2 tags removed, got %v", writes)
	}
	for _, w := range writes {
		run(fmt.Sprintf("%s %d fails", w.action, w.n), func(l accessLab, t *testing.T) { l.failAt(t, w) })
		run(fmt.Sprintf("killed before %s %d", w.action, w.n), func(l accessLab, t *testing.T) { l.killAt(t, w) })
	}
	run("killed during the switch", func(l accessLab, t *testing.T) {
		l.AWS.Update(func(s *fakeaws.State) { s.UpdateTakes = time.Second })
		l.killAt(t, accessWrite{"eks:DescribeUpdate", 1})
	})
	run("two runs to API", accessLab.toAPI)
	run("no consent", accessLab.withoutConsent)
	run("unauthorized", accessLab.unauthorized)
	if got := l.proxy.Requests(lab.Writes); len(got) > 0 {
		t.Errorf("the plugin wrote to Kubernetes: %v", got)
	}
	run("the backup restores", accessLab.restore)
}

func (l accessLab) failAt(t *testing.T, w accessWrite) {
	l.AWS.FailAt(w.action, w.n, fakeaws.Error{Status: http.StatusForbidden, Code: "AccessDeniedException", Message: "refused by the test"})
	code, other := map[string]int{"eks:UpdateClusterConfig": 1, "eks:UntagResource": 0}[w.action]
	if !other {
		code = 4
	}
	result := l.migrate(t, code)
	if !strings.Contains(strings.Join(strings.Fields(result.Stderr), " "), "refused by the test") {
		t.Errorf("the cause is not shown: %s", result)
	}
	l.migrate(t, 0)
	l.wantState(t, ekstypes.AuthenticationModeApiAndConfigMap)
}

func (l accessLab) killAt(t *testing.T, w accessWrite) {
	reached, dead := make(chan struct{}), make(chan struct{})
	l.AWS.RunAt(w.action, w.n, func() { close(reached); <-dead })
	l.AWS.FailAt(w.action, w.n, fakeaws.Error{Status: http.StatusServiceUnavailable, Code: "NeverSent"})
	cmd := l.proxy.Command(l.args()...)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() { _ = cmd.Wait(); close(dead) }()
	select {
	case <-reached:
		_ = cmd.Process.Kill()
		<-dead
	case <-dead:
		t.Fatal("the plugin ended before that write")
	}

	// Only the admin in hand can be without access, and only until the rerun.
	var want []string
	if w.action == "eks:AssociateAccessPolicy" {
		want = []string{accessAccount + "user/break-glass", accessCaller}[w.n-1 : w.n]
	}
	if got := l.lockedOut(); !slices.Equal(got, want) {
		t.Fatalf("locked out: %v, want %v", got, want)
	}
	if slices.Contains(want, accessCaller) {
		view := l.proxy.Run("access")
		if !strings.Contains(view.Stdout, "A migration stopped") {
			t.Errorf("the view does not say how to get back in: %s", view)
		}
	}
	l.migrate(t, 0)
	l.wantState(t, ekstypes.AuthenticationModeApiAndConfigMap)
}

func (l accessLab) toAPI(t *testing.T) {
	toAPI := []string{"--to", "API", "--confirm-cluster", "prod"}
	l.migrate(t, 2, "--to", "API")
	l.migrate(t, 2, "--to", "API", "--confirm-cluster", "test")
	l.migrate(t, 0, toAPI...)
	l.wantState(t, ekstypes.AuthenticationModeApiAndConfigMap)

	allow := l.AWS.Deny("eks:UpdateClusterConfig")
	l.migrate(t, 1, toAPI...)
	allow()
	l.migrate(t, 0, toAPI...)
	l.wantState(t, ekstypes.AuthenticationModeApi)

	l.AWS.Reset()
	if result := l.migrate(t, 0, toAPI...); len(l.writes()) > 0 || !strings.Contains(result.Stdout, "Nothing to do") {
		t.Errorf("a rerun after success wrote %v: %s", l.writes(), result)
	}
}

func (l accessLab) withoutConsent(t *testing.T) {
	dry, unasked := l.proxy.Run("access", "migrate", "--dry-run"), l.proxy.Run("access", "migrate")
	if dry.Code != 0 || unasked.Code != 2 || len(l.writes()) > 0 {
		t.Errorf("wrote %v: %s\n%s", l.writes(), dry, unasked)
	}
}

func (l accessLab) unauthorized(t *testing.T) {
	rejected := l.With("KUBECONFIG=" + l.RejectedKubeconfig(t))
	result := rejected.Run("access")
	for _, want := range []string{"LOCKED OUT", "update-cluster-config", "create-access-entry --cluster-name prod --principal-arn " + accessCaller, "role/node"} {
		if result.Code != 0 || !strings.Contains(result.Stdout, want) {
			t.Errorf("want %q in %s", want, result)
		}
	}
	if result := rejected.Run(l.args()...); result.Code != 1 || len(l.writes()) > 0 {
		t.Errorf("migrated without aws-auth: %s", result)
	}
}

func (l accessLab) restore(t *testing.T) {
	files, _ := os.ReadDir(l.backups)
	configMaps := l.Client.CoreV1().ConfigMaps("kube-system")
	before, err := configMaps.Get(t.Context(), "aws-auth", metav1.GetOptions{})
	if err != nil || len(files) != 1 {
		t.Fatalf("want one backup from all of the runs, got %v (%v)", files, err)
	}
	for verb, damage := range map[string][]string{"replace": {"patch", "-p", `{"data":{"mapRoles":"["}}`}, "create": {"delete"}} {
		damaged := l.Kubectl(append(damage, "-n", "kube-system", "configmap/aws-auth")...)
		restored := l.Kubectl(verb, "-f", filepath.Join(l.backups, files[0].Name()))
		after, err := configMaps.Get(t.Context(), "aws-auth", metav1.GetOptions{})
		if damaged.Code != 0 || err != nil || !maps.Equal(before.Data, after.Data) {
			t.Errorf("kubectl %s did not restore it (%v): %s\n%s", verb, err, damaged, restored)
		}
	}
}
