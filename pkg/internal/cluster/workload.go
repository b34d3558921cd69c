package cluster

import (
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// LabelDetachedFrom marks a pod that drain-to has taken out of its ReplicaSet, whose UID is the value.
const LabelDetachedFrom = MarkPrefix + "detached-from"

// Workload is the top controller of some pods, or a pod that has none.
type Workload struct {
	Ref Ref
	// Pods includes finished ones. A CronJob or an idle Deployment may have none.
	Pods []*corev1.Pod
	// Template is nil if the controller is of a custom kind or was not read.
	Template *corev1.PodTemplateSpec
	// Replicas is nil where the kind has no such count or was not read.
	Replicas *int32
}

// WorkloadSources are the sources that Workloads draws on.
func WorkloadSources() []Source {
	return []Source{Pods, Deployments, ReplicaSets, StatefulSets, DaemonSets, Jobs, CronJobs}
}

// Owner names the top controller of a pod, or the pod itself if it has none.
func (s *Snapshot) Owner(pod *corev1.Pod) Ref {
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil && pod.Labels[LabelDetachedFrom] != "" {
		owner = ownerOfKind(pod, "Deployment")
	}
	if owner == nil || owner.Kind == "Node" {
		return RefTo("Pod", pod)
	}
	ref := Ref{Kind: owner.Kind, Namespace: pod.Namespace, Name: owner.Name}
	switch owner.Kind {
	case "ReplicaSet":
		if set := s.Kube.ReplicaSets.In(pod.Namespace, owner.Name); set != nil {
			return controllerOr(set, ref)
		}
		// A Deployment names each ReplicaSet after itself and the template's hash.
		if name, ok := strings.CutSuffix(owner.Name, "-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]); ok {
			return Ref{Kind: "Deployment", Namespace: pod.Namespace, Name: name}
		}
	case "Job":
		if job := s.Kube.Jobs.In(pod.Namespace, owner.Name); job != nil {
			return controllerOr(job, ref)
		}
	}
	return ref
}

func ownerOfKind(obj metav1.Object, kind string) *metav1.OwnerReference {
	for _, owner := range obj.GetOwnerReferences() {
		if owner.Kind == kind {
			return &owner
		}
	}
	return nil
}

func controllerOr(obj metav1.Object, self Ref) Ref {
	if owner := metav1.GetControllerOfNoCopy(obj); owner != nil {
		return Ref{Kind: owner.Kind, Namespace: obj.GetNamespace(), Name: owner.Name}
	}
	return self
}

func (s *Snapshot) indexWorkloads() {
	s.workloads = map[Ref]*Workload{}
	add := func(kind string, obj metav1.Object, template *corev1.PodTemplateSpec, replicas *int32) {
		ref := RefTo(kind, obj)
		s.workloads[ref] = &Workload{Ref: ref, Template: template, Replicas: replicas}
	}
	for _, d := range s.Kube.Deployments.All() {
		add("Deployment", d, &d.Spec.Template, replicasOf(d.Spec.Replicas))
	}
	for _, r := range s.Kube.ReplicaSets.All() {
		if metav1.GetControllerOfNoCopy(r) == nil {
			add("ReplicaSet", r, &r.Spec.Template, replicasOf(r.Spec.Replicas))
		}
	}
	for _, set := range s.Kube.StatefulSets.All() {
		add("StatefulSet", set, &set.Spec.Template, replicasOf(set.Spec.Replicas))
	}
	for _, d := range s.Kube.DaemonSets.All() {
		add("DaemonSet", d, &d.Spec.Template, nil)
	}
	for _, j := range s.Kube.Jobs.All() {
		if metav1.GetControllerOfNoCopy(j) == nil {
			add("Job", j, &j.Spec.Template, nil)
		}
	}
	for _, c := range s.Kube.CronJobs.All() {
		add("CronJob", c, &c.Spec.JobTemplate.Spec.Template, nil)
	}
	for _, pod := range s.Kube.Pods.All() {
		ref := s.Owner(pod)
		if s.workloads[ref] == nil {
			s.workloads[ref] = &Workload{Ref: ref}
		}
		s.workloads[ref].Pods = append(s.workloads[ref].Pods, pod)
	}
}

func replicasOf(replicas *int32) *int32 {
	if replicas == nil {
		return new(int32(1))
	}
	return replicas
}
