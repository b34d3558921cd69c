package drain

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-eks/kubectl-eks/pkg/internal/cluster"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/drainplan"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/mark"
)

const hashLabel = appsv1.DefaultDeploymentUniqueLabelKey

func (r *round) isRollingOut(ref cluster.Ref) bool {
	deployment := r.snap.Kube.Deployments.In(ref.Namespace, ref.Name)
	var pods []*corev1.Pod
	for _, pod := range r.owned[ref] {
		pods = append(pods, pod.Pod)
	}
	return deployment == nil || drainplan.IsRollingOut(r.snap, deployment, pods)
}

// editPod patches a pod unless it has gone, or the edit returns false.
func (a *api) editPod(ctx context.Context, known *corev1.Pod, edit func(context.Context, *corev1.Pod) (bool, error)) error {
	pods := a.CoreV1().Pods(known.Namespace)
	return ignoreNotFound(a.call(ctx, func(ctx context.Context) error {
		pod, err := pods.Get(ctx, known.Name, metav1.GetOptions{})
		if err != nil || pod.UID != known.UID || pod.DeletionTimestamp != nil {
			return err
		}
		next := pod.DeepCopy()
		if changed, err := edit(ctx, next); !changed {
			return err
		}
		patch, err := guardedPatch(pod, next)
		if err == nil {
			_, err = pods.Patch(ctx, pod.Name, types.StrategicMergePatchType, patch, metav1.PatchOptions{})
		}
		return err
	}))
}

// detach takes a pod out of its ReplicaSet, which then makes another. Services and PDBs still select it, so it goes on serving.
func (r *round) detach(ctx context.Context, m *drainplan.Move) error {
	return r.editPod(ctx, m.Old, func(_ context.Context, pod *corev1.Pod) (bool, error) {
		record, err := mark.Read(pod)
		if err != nil {
			return false, err
		}
		if record != nil {
			changed := record.ID != r.drain.ID
			record.Drain = r.drain
			record.Write(&pod.ObjectMeta)
			return changed, nil
		}
		set, deployment := metav1.GetControllerOf(pod), r.snap.Kube.Deployments.In(pod.Namespace, m.Workload.Name)
		if set == nil || deployment == nil || pod.Labels[hashLabel] == "" {
			return false, fmt.Errorf("it no longer belongs to a ReplicaSet of %s", m.Workload)
		}
		(&mark.Record{Drain: r.drain, Hash: pod.Labels[hashLabel], ReplicaSet: set.Name}).Write(&pod.ObjectMeta)
		delete(pod.Labels, hashLabel)
		pod.Labels[cluster.LabelDetachedFrom] = string(set.UID)
		// An owner keeps Argo CD from pruning the pod, and ends it with its Deployment.
		pod.OwnerReferences = append(pod.OwnerReferences, metav1.OwnerReference{APIVersion: "apps/v1", Kind: "Deployment", Name: deployment.Name, UID: deployment.UID})
		return true, nil
	})
}

// attach undoes detach, and the ReplicaSet then drops the newcomer. It reports false if the set would delete this pod instead.
func (a *api) attach(ctx context.Context, detached *corev1.Pod, record *mark.Record) (attached bool, err error) {
	attached = true
	err = a.editPod(ctx, detached, func(ctx context.Context, pod *corev1.Pod) (bool, error) {
		if !mark.IsDetached(pod) {
			return false, nil
		}
		deployment, err := a.deploymentOf(ctx, pod)
		if err != nil {
			return false, err
		}
		set, err := a.AppsV1().ReplicaSets(pod.Namespace).Get(ctx, record.ReplicaSet, metav1.GetOptions{})
		if ignoreNotFound(err) != nil {
			return false, err
		}
		if attached = err == nil && deployment != nil && drainplan.IsCurrent(set, deployment); !attached {
			return false, nil
		}
		pod.Labels[hashLabel] = record.Hash
		delete(pod.Labels, cluster.LabelDetachedFrom)
		delete(pod.Annotations, mark.Annotation)
		pod.OwnerReferences = slices.DeleteFunc(pod.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.UID == deployment.UID })
		// Naming the controller here leaves no moment in which a kill would find the pod with no owner.
		if metav1.GetControllerOfNoCopy(pod) == nil {
			owner := metav1.NewControllerRef(set, appsv1.SchemeGroupVersion.WithKind("ReplicaSet"))
			pod.OwnerReferences = append(pod.OwnerReferences, *owner)
		}
		return true, nil
	})
	return attached, err
}

// deploymentOf gives nil if a detached pod's Deployment has gone.
func (a *api) deploymentOf(ctx context.Context, pod *corev1.Pod) (*appsv1.Deployment, error) {
	i := slices.IndexFunc(pod.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.Kind == "Deployment" })
	if i < 0 {
		return nil, nil
	}
	deployment, err := a.AppsV1().Deployments(pod.Namespace).Get(ctx, pod.OwnerReferences[i].Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return deployment, err
}

// supersede evicts a detached pod that cannot be attached, once its Deployment has a Ready successor or wants none.
func (a *api) supersede(ctx context.Context, pod *corev1.Pod) (evicted bool, err error) {
	ready := false
	err = a.call(ctx, func(ctx context.Context) error {
		deployment, err := a.deploymentOf(ctx, pod)
		if ready = deployment == nil || deployment.Spec.Replicas != nil && *deployment.Spec.Replicas == 0; ready || err != nil {
			return err
		}
		pods, err := a.CoreV1().Pods(pod.Namespace).List(ctx, metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(deployment.Spec.Selector)})
		ready = err == nil && slices.ContainsFunc(pods.Items, func(other corev1.Pod) bool { return cluster.IsReady(&other) && !mark.IsDetached(&other) })
		return err
	})
	if err != nil || !ready {
		return false, err
	}
	if err = a.evict(ctx, pod); mayPass(err) {
		return false, nil
	}
	return err == nil, err
}
