package lab

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// NewNode gives a Ready node with 4 cores, 16 GiB and 110 pod slots that is no EC2 instance.
func NewNode(name string, nodeLabels map[string]string) *corev1.Node {
	size := corev1.ResourceList{
		corev1.ResourceCPU: resource.MustParse("4"), corev1.ResourceMemory: resource.MustParse("16Gi"), corev1.ResourcePods: resource.MustParse("110"),
	}
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels.Merge(nodeLabels, labels.Set{corev1.LabelHostname: name, corev1.LabelOSStable: "linux"})},
		Status: corev1.NodeStatus{
			Capacity: size, Allocatable: size.DeepCopy(),
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue, LastHeartbeatTime: metav1.Now()}},
		},
	}
}

// Provision stands in for Karpenter until the test ends. It launches a node with these labels, after the
// delay, for a pod that the scheduler cannot place, and deletes one of its nodes that is empty and not shielded.
func (l *Lab) Provision(t testing.TB, nodeLabels map[string]string, delay time.Duration) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	t.Cleanup(func() {
		cancel()
		running.Wait()
	})
	running.Go(func() {
		// Like Karpenter, it leaves a new node alone while the scheduler finds it.
		const grace = 5 * time.Second
		launched := map[string]time.Time{}
		for serial := 0; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
			pods, err := l.Client.CoreV1().Pods("").List(ctx, metav1.ListOptions{})
			if err != nil {
				continue
			}
			node := NewNode(fmt.Sprintf("launched-%d", serial), nodeLabels)
			if slices.ContainsFunc(pods.Items, func(pod corev1.Pod) bool { return wantsNode(&pod, node) }) {
				time.Sleep(delay)
				if _, err := l.Client.CoreV1().Nodes().Create(ctx, node, metav1.CreateOptions{}); err == nil {
					launched[node.Name], serial = time.Now(), serial+1
				}
				time.Sleep(delay)
				continue
			}
			for name, at := range launched {
				if time.Since(at) > grace && !slices.ContainsFunc(pods.Items, func(pod corev1.Pod) bool { return pod.Spec.NodeName == name }) {
					l.consolidate(ctx, name)
				}
			}
		}
	})
}

func wantsNode(pod *corev1.Pod, node *corev1.Node) bool {
	matches, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(node)
	return matches && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Reason == corev1.PodReasonUnschedulable })
}

func (l *Lab) consolidate(ctx context.Context, name string) {
	nodes := l.Client.CoreV1().Nodes()
	if node, err := nodes.Get(ctx, name, metav1.GetOptions{}); err == nil && node.Annotations["karpenter.sh/do-not-disrupt"] != "true" {
		_ = nodes.Delete(ctx, name, metav1.DeleteOptions{})
	}
}
