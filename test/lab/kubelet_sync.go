package lab

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func (k *Kubelet) step(ctx context.Context, t task) error {
	store := k.pods
	if t.attachment {
		store = k.attachments
	}
	obj, _, err := store.GetByKey(t.key)
	switch obj := obj.(type) {
	case *storagev1.VolumeAttachment:
		return k.attach(ctx, obj)
	case *corev1.Pod:
		if obj.Spec.NodeName == "" {
			return nil
		}
		if obj.DeletionTimestamp != nil {
			return k.finishDeletion(ctx, t, obj)
		}
		return k.runPod(ctx, t, obj)
	default:
		return err
	}
}

func (k *Kubelet) attach(ctx context.Context, attachment *storagev1.VolumeAttachment) error {
	if attachment.Status.Attached || attachment.Status.AttachError != nil || attachment.DeletionTimestamp != nil {
		return nil
	}
	attachment = attachment.DeepCopy()
	attachment.Status.Attached = true
	_, err := k.client.StorageV1().VolumeAttachments().UpdateStatus(ctx, attachment, metav1.UpdateOptions{})
	return err
}

// A plan is the settings that one step works with.
type plan struct {
	*podRecord
	readyAfter, stopAfter time.Duration
	faults                []*fault
}

func (k *Kubelet) planFor(pod *corev1.Pod) plan {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.seen[pod.UID] == nil {
		// Whatever dials a pod stays on loopback.
		n := len(k.seen)
		k.seen[pod.UID] = &podRecord{boundAt: time.Now(), ip: fmt.Sprintf("127.101.%d.%d", n/250%256, n%250+1)}
	}
	return plan{k.seen[pod.UID], k.readyAfter, k.stopAfter, slices.Clone(k.faults)}
}

// outcomeOf lets the newest fault that picks a pod decide.
func (p plan) outcomeOf(pod *corev1.Pod) outcome {
	for _, f := range slices.Backward(p.faults) {
		if f.picks(pod) {
			return f.outcome
		}
	}
	return outcome{ready: true}
}

func (k *Kubelet) runPod(ctx context.Context, t task, pod *corev1.Pod) error {
	if ended(pod) {
		return nil
	}
	p := k.planFor(pod)
	o := p.outcomeOf(pod)
	fresh := pod.Status.Phase == corev1.PodPending && pod.Status.StartTime == nil && len(pod.Status.ContainerStatuses) == 0
	if wait := time.Until(p.boundAt.Add(p.readyAfter)); fresh && wait > 0 {
		k.queue.AddAfter(t, wait)
		return nil
	}
	if !fresh && !p.managed && !o.overrides {
		return nil
	}
	return k.report(ctx, pod, p.podRecord, o)
}

func (k *Kubelet) report(ctx context.Context, pod *corev1.Pod, record *podRecord, o outcome) error {
	updated := pod.DeepCopy()
	o.apply(updated, record.ip)
	if !equality.Semantic.DeepEqual(pod.Status, updated.Status) {
		if _, err := k.client.CoreV1().Pods(pod.Namespace).UpdateStatus(ctx, updated, metav1.UpdateOptions{}); err != nil {
			return err
		}
	}
	record.managed = true
	return nil
}

func (k *Kubelet) finishDeletion(ctx context.Context, t task, pod *corev1.Pod) error {
	p := k.planFor(pod)
	if p.deletedAt.IsZero() {
		p.deletedAt = time.Now()
	}
	if wait := min(time.Until(p.deletedAt.Add(p.stopAfter)), time.Until(pod.DeletionTimestamp.Time)); wait > 0 {
		k.queue.AddAfter(t, wait)
		return nil
	}
	// A Job keeps its finalizer on a pod until the pod has ended.
	if len(pod.Finalizers) > 0 && !ended(pod) {
		return k.report(ctx, pod, p.podRecord, outcome{ended: corev1.PodFailed})
	}
	if grace := pod.DeletionGracePeriodSeconds; grace != nil && *grace == 0 {
		return nil
	}
	return k.client.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{
		GracePeriodSeconds: new(int64),
		Preconditions:      &metav1.Preconditions{UID: &pod.UID},
	})
}
