package cluster

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func trimPod(pod *corev1.Pod) {
	trimPodSpec(&pod.Spec)
	status := pod.Status
	pod.Status = corev1.PodStatus{
		Phase:                 status.Phase,
		PodIP:                 status.PodIP,
		StartTime:             status.StartTime,
		InitContainerStatuses: trimContainerStatuses(status.InitContainerStatuses, pod.Spec.InitContainers),
		ContainerStatuses:     trimContainerStatuses(status.ContainerStatuses, pod.Spec.Containers),
	}
	for _, c := range status.Conditions {
		if c.Type == corev1.PodReady || c.Type == corev1.PodResizePending || c.Status != corev1.ConditionTrue {
			pod.Status.Conditions = append(pod.Status.Conditions,
				corev1.PodCondition{Type: c.Type, Status: c.Status, Reason: c.Reason, LastTransitionTime: c.LastTransitionTime})
		}
	}
}

// trimContainerStatuses keeps only containers that wait, have ended or are being resized.
func trimContainerStatuses(statuses []corev1.ContainerStatus, containers []corev1.Container) []corev1.ContainerStatus {
	var kept []corev1.ContainerStatus
	for _, status := range statuses {
		trimmed := corev1.ContainerStatus{Name: status.Name}
		if waiting := status.State.Waiting; waiting != nil {
			trimmed.State.Waiting = &corev1.ContainerStateWaiting{Reason: waiting.Reason}
		}
		if ended := status.State.Terminated; ended != nil {
			trimmed.State.Terminated = &corev1.ContainerStateTerminated{Reason: ended.Reason, FinishedAt: ended.FinishedAt}
		}
		if isResizing(&status, containers) {
			trimmed.Resources, trimmed.AllocatedResources = status.Resources, status.AllocatedResources
		}
		if trimmed.State != (corev1.ContainerState{}) || trimmed.Resources != nil {
			kept = append(kept, trimmed)
		}
	}
	return kept
}

func isResizing(status *corev1.ContainerStatus, containers []corev1.Container) bool {
	for i := range containers {
		if containers[i].Name == status.Name && status.Resources != nil {
			return !equality.Semantic.DeepEqual(status.Resources.Requests, containers[i].Resources.Requests)
		}
	}
	return false
}

func trimTemplate(template *corev1.PodTemplateSpec) {
	template.ObjectMeta = metav1.ObjectMeta{Labels: template.Labels, Annotations: redactAnnotations(template.Annotations)}
	trimPodSpec(&template.Spec)
}

func trimPodSpec(spec *corev1.PodSpec) {
	spec.EphemeralContainers, spec.ImagePullSecrets, spec.HostAliases = nil, nil, nil
	spec.SecurityContext, spec.DNSConfig = nil, nil
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			containers[i] = trimContainer(&containers[i], spec.HostNetwork)
		}
	}
	volumes := spec.Volumes
	spec.Volumes = nil
	for i := range volumes {
		if source := trimVolumeSource(&volumes[i].VolumeSource); source != (corev1.VolumeSource{}) {
			spec.Volumes = append(spec.Volumes, corev1.Volume{Name: volumes[i].Name, VolumeSource: source})
		}
	}
}

func trimContainer(c *corev1.Container, hostNetwork bool) corev1.Container {
	kept := corev1.Container{
		Name: c.Name, Image: c.Image, RestartPolicy: c.RestartPolicy,
		Args: redactArgs(c.Command, c.Args), Env: redactEnv(c.Env), EnvFrom: c.EnvFrom,
		Resources: requestsOf(c.Resources),
	}
	for _, port := range c.Ports {
		if hostNetwork && port.HostPort == 0 {
			port.HostPort = port.ContainerPort
		}
		if port.HostPort != 0 {
			kept.Ports = append(kept.Ports, port)
		}
	}
	for _, mount := range c.VolumeMounts {
		if strings.Contains(mount.MountPath, "aws") {
			kept.VolumeMounts = append(kept.VolumeMounts, corev1.VolumeMount{Name: mount.Name, MountPath: mount.MountPath})
		}
	}
	// A probe's headers and command can hold secrets; only its presence matters.
	if c.ReadinessProbe != nil {
		kept.ReadinessProbe = &corev1.Probe{}
	}
	if sc := c.SecurityContext; sc != nil && sc.Privileged != nil && *sc.Privileged {
		kept.SecurityContext = &corev1.SecurityContext{Privileged: sc.Privileged}
	}
	return kept
}

// requestsOf drops limits, which scheduling ignores, after letting each stand
// for a missing request, as the API server does when it makes a pod.
func requestsOf(resources corev1.ResourceRequirements) corev1.ResourceRequirements {
	requests := resources.Requests
	for name, limit := range resources.Limits {
		if _, ok := requests[name]; !ok {
			if requests == nil {
				requests = corev1.ResourceList{}
			}
			requests[name] = limit
		}
	}
	return corev1.ResourceRequirements{Requests: requests, Claims: resources.Claims}
}

// trimVolumeSource keeps the sources that hold data or tie a pod to a node.
func trimVolumeSource(v *corev1.VolumeSource) corev1.VolumeSource {
	kept := corev1.VolumeSource{
		PersistentVolumeClaim: v.PersistentVolumeClaim, EmptyDir: v.EmptyDir, HostPath: v.HostPath,
		AWSElasticBlockStore: v.AWSElasticBlockStore,
	}
	if v.Ephemeral != nil && v.Ephemeral.VolumeClaimTemplate != nil {
		kept.Ephemeral = &corev1.EphemeralVolumeSource{
			VolumeClaimTemplate: &corev1.PersistentVolumeClaimTemplate{Spec: v.Ephemeral.VolumeClaimTemplate.Spec},
		}
	}
	if v.CSI != nil {
		kept.CSI = &corev1.CSIVolumeSource{Driver: v.CSI.Driver}
	}
	if v.GitRepo != nil {
		kept.GitRepo = &corev1.GitRepoVolumeSource{Repository: Redacted}
	}
	return kept
}
