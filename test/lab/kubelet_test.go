package lab_test

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-eks/kubectl-eks/test/lab"
)

const node = `
apiVersion: v1
kind: Node
metadata: {name: a}
status:
  allocatable: {cpu: '4', memory: 8Gi, pods: '500'}
  conditions: [{type: Ready, status: 'True'}]
`

func pod(name, spec string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: Pod\nmetadata: {name: %s, labels: {app: %[1]s}}\nspec: {containers: [{name: app, image: app}], %s}\n", name, spec)
}

func deployment(replicas int) string {
	return fmt.Sprintf(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: %d
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: app}]}
`, replicas)
}

func apply(t testing.TB, l *lab.Lab, texts ...string) {
	t.Helper()
	if err := l.Apply(texts...); err != nil {
		t.Fatal(err)
	}
}

// state sums a pod up as its phase, and then "Ready" or why it is not.
func state(t *testing.T, l *lab.Lab, name string) string {
	p, err := l.Client.CoreV1().Pods("default").Get(t.Context(), name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return "gone"
	case err != nil:
		t.Fatal(err)
	case lab.Ready(p):
		return string(p.Status.Phase) + " Ready"
	}
	for _, container := range p.Status.ContainerStatuses {
		if container.State.Waiting != nil {
			return string(p.Status.Phase) + " " + container.State.Waiting.Reason
		}
	}
	for _, condition := range p.Status.Conditions {
		if condition.Type == corev1.PodReady {
			return string(p.Status.Phase) + " " + condition.Reason
		}
	}
	return string(p.Status.Phase)
}

func TestKubelet(t *testing.T) {
	t.Parallel()
	sick := pod("sick", "nodeName: a") + "status: {phase: Pending, containerStatuses: [{name: app, state: {waiting: {reason: ContainerCreating}}}]}"
	l := lab.Start(t, lab.Options{YAML: []string{node, sick}})
	becomes := func(t *testing.T, name, want string) {
		t.Helper()
		lab.Eventually(t, func() error {
			if got := state(t, l, name); got != want {
				return fmt.Errorf("%s is %s, not %s", name, got, want)
			}
			return nil
		})
	}

	t.Run("starts, crashes and deletes a pod", func(t *testing.T) {
		l.Kubelet.SetReadyAfter(time.Hour)
		apply(t, l, pod("plain", ""))
		time.Sleep(300 * time.Millisecond)
		equal(t, "before the delay", state(t, l, "plain"), "Pending")
		l.Kubelet.SetReadyAfter(0)
		becomes(t, "plain", "Running Ready")

		release := l.Kubelet.Crash(lab.Labelled("app", "plain"))
		becomes(t, "plain", "Running CrashLoopBackOff")
		release()
		becomes(t, "plain", "Running Ready")

		l.Kubelet.SetStopAfter(time.Hour)
		succeeds(t, l.Kubectl("delete", "pod", "plain", "--wait=false", "--grace-period=3600"))
		time.Sleep(300 * time.Millisecond)
		equal(t, "while it stops", state(t, l, "plain"), "Running ")
		l.Kubelet.SetStopAfter(0)
		becomes(t, "plain", "gone")
	})
	t.Run("holds back only new pods", func(t *testing.T) {
		apply(t, l, pod("old", ""))
		becomes(t, "old", "Running Ready")
		release := l.Kubelet.NeverReady(lab.OnNodes("a"), "ImagePullBackOff")
		apply(t, l, pod("new", ""))
		becomes(t, "new", "Pending ImagePullBackOff")
		equal(t, "the old pod", state(t, l, "old"), "Running Ready")
		release()
		becomes(t, "new", "Running Ready")
	})
	t.Run("honours a readiness gate", func(t *testing.T) {
		apply(t, l, pod("gated", "readinessGates: [{conditionType: example.com/healthy}]"))
		becomes(t, "gated", "Running ReadinessGatesNotReady")
		succeeds(t, l.Kubectl("patch", "pod", "gated", "--subresource=status", "-p", `{"status":{"conditions":[{"type":"example.com/healthy","status":"True"}]}}`))
		becomes(t, "gated", "Running Ready")
	})
	t.Run("completes a Job", func(t *testing.T) {
		succeeds(t, l.Kubectl("create", "job", "report", "--image=app"))
		defer l.Kubelet.Complete(lab.OnNodes("a"))()
		succeeds(t, l.Kubectl("wait", "job/report", "--for=condition=Complete", "--timeout=2m"))
		equal(t, "a pod that never ends", state(t, l, "old"), "Running Ready")
	})
	t.Run("leaves a loaded status alone", func(t *testing.T) {
		equal(t, "state", state(t, l, "sick"), "Pending ContainerCreating")
	})
}

// BenchmarkStart starts the sample cluster.
func BenchmarkStart(b *testing.B) {
	must(lab.Binaries(b.Context()))
	for b.Loop() {
		lab.Start(b, lab.Options{Scenario: lab.Sample()}).Close()
	}
}

// BenchmarkThreeHundredPods goes from a new Deployment to all its pods Ready.
func BenchmarkThreeHundredPods(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		l := lab.Start(b, lab.Options{YAML: []string{node}})
		b.StartTimer()
		apply(b, l, deployment(300))
		l.Settle(b)
		l.Close()
	}
}
