package lab

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// Eventually polls until check returns nil. After two minutes it fails the test with the last error.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	if err := poll(ctx, check); err != nil {
		t.Fatalf("gave up waiting: %v", err)
	}
}

func poll(ctx context.Context, check func() error) error {
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, 200*time.Millisecond) {
		err := check()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(pause):
		}
	}
}

// Settle waits until every Deployment, StatefulSet and DaemonSet has all its pods Ready, and every PDB has counted them.
func (l *Lab) Settle(t testing.TB) {
	t.Helper()
	Eventually(t, func() error { return errors.Join(l.workloadsReady(t.Context()), l.budgetsCurrent(t.Context())) })
}

func (l *Lab) workloadsReady(ctx context.Context) error {
	apps, all := l.Client.AppsV1(), metav1.ListOptions{}
	deployments, err1 := apps.Deployments("").List(ctx, all)
	statefulSets, err2 := apps.StatefulSets("").List(ctx, all)
	daemonSets, err3 := apps.DaemonSets("").List(ctx, all)
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	var waiting []error
	check := func(m metav1.ObjectMeta, observed int64, ready, updated, wanted int32) {
		if observed < m.Generation || ready != wanted || updated != wanted {
			waiting = append(waiting, fmt.Errorf("%s/%s has %d of %d pods Ready and %d up to date", m.Namespace, m.Name, ready, wanted, updated))
		}
	}
	for _, w := range deployments.Items {
		check(w.ObjectMeta, w.Status.ObservedGeneration, w.Status.AvailableReplicas, w.Status.UpdatedReplicas, *w.Spec.Replicas)
	}
	for _, w := range statefulSets.Items {
		check(w.ObjectMeta, w.Status.ObservedGeneration, w.Status.ReadyReplicas, w.Status.UpdatedReplicas, *w.Spec.Replicas)
	}
	for _, w := range daemonSets.Items {
		check(w.ObjectMeta, w.Status.ObservedGeneration, w.Status.NumberReady, w.Status.UpdatedNumberScheduled, w.Status.DesiredNumberScheduled)
	}
	return errors.Join(waiting...)
}

func (l *Lab) budgetsCurrent(ctx context.Context) error {
	budgets, err1 := l.Client.PolicyV1().PodDisruptionBudgets("").List(ctx, metav1.ListOptions{})
	pods, err2 := l.Client.CoreV1().Pods("").List(ctx, metav1.ListOptions{})
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	for _, budget := range budgets.Items {
		selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
		if err != nil {
			return err
		}
		var healthy int32
		for i := range pods.Items {
			if pod := &pods.Items[i]; pod.Namespace == budget.Namespace && selector.Matches(labels.Set(pod.Labels)) && Ready(pod) {
				healthy++
			}
		}
		if budget.Status.ObservedGeneration < budget.Generation || budget.Status.CurrentHealthy != healthy {
			return fmt.Errorf("the PDB %s/%s counts %d of %d Ready pods", budget.Namespace, budget.Name, budget.Status.CurrentHealthy, healthy)
		}
	}
	return nil
}
