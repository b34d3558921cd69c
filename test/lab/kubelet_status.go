package lab

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const crashLoop = "CrashLoopBackOff"

// An outcome is the state of a pod's containers. The zero value runs but fails its probes.
type outcome struct {
	ready bool
	// waiting is the reason why the containers do not run.
	waiting string
	// ended is the last phase, once they have stopped for good.
	ended corev1.PodPhase
	// overrides is set where it applies to a pod that was loaded with a status, too.
	overrides bool
}

// Ready is true of a pod that is Ready and not being deleted.
func Ready(pod *corev1.Pod) bool { return pod.DeletionTimestamp == nil && holds(pod, corev1.PodReady) }

func holds(pod *corev1.Pod, condition corev1.PodConditionType) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == condition && c.Status == corev1.ConditionTrue
	})
}

func ended(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// apply writes the outcome into a pod's status. Doing so twice changes nothing.
func (o outcome) apply(pod *corev1.Pod, ip string) {
	status := &pod.Status
	if status.StartTime == nil {
		status.StartTime = new(metav1.Now())
	}
	if status.PodIP == "" {
		status.PodIP, status.PodIPs = ip, []corev1.PodIP{{IP: ip}}
	}
	status.Phase = o.phase()
	status.ContainerStatuses = nil
	for _, container := range pod.Spec.Containers {
		state := o.containerState(*status.StartTime)
		status.ContainerStatuses = append(status.ContainerStatuses, corev1.ContainerStatus{
			Name: container.Name, Image: container.Image, Ready: o.ready, Started: new(state.Running != nil), State: state,
		})
	}
	gated := slices.ContainsFunc(pod.Spec.ReadinessGates, func(gate corev1.PodReadinessGate) bool { return !holds(pod, gate.ConditionType) })
	reason := "ContainersNotReady"
	if o.ready {
		reason = "ReadinessGatesNotReady"
	}
	setCondition(status, corev1.PodScheduled, true, "")
	setCondition(status, corev1.PodInitialized, true, "")
	setCondition(status, corev1.ContainersReady, o.ready, reason)
	setCondition(status, corev1.PodReady, o.ready && !gated, reason)
}

func (o outcome) phase() corev1.PodPhase {
	switch {
	case o.ended != "":
		return o.ended
	case o.waiting != "" && o.waiting != crashLoop:
		return corev1.PodPending
	default:
		return corev1.PodRunning
	}
}

func (o outcome) containerState(started metav1.Time) corev1.ContainerState {
	switch {
	case o.ended == corev1.PodSucceeded:
		return corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "Completed", StartedAt: started}}
	case o.ended == corev1.PodFailed:
		return corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "Error", ExitCode: 143, StartedAt: started}}
	case o.waiting != "":
		return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: o.waiting, Message: "held by the lab"}}
	default:
		return corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: started}}
	}
}

func setCondition(status *corev1.PodStatus, kind corev1.PodConditionType, value bool, whyNot string) {
	want := corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now()}
	if !value {
		want.Status, want.Reason = corev1.ConditionFalse, whyNot
	}
	i := slices.IndexFunc(status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind })
	switch {
	case i < 0:
		status.Conditions = append(status.Conditions, want)
	case status.Conditions[i].Status != want.Status:
		status.Conditions[i] = want
	default:
		status.Conditions[i].Reason = want.Reason
	}
}
