package cluster

import (
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// sharing lets like pods hold one copy of what they have in common, which is most of a trimmed pod.
// That is safe because a snapshot's objects are never changed.
type sharing struct {
	mu sync.Mutex
	// last has the latest pod with each set of containers and tolerations.
	last map[string]*corev1.Pod
}

func (s *Snapshot) trimAndSharePod(pod *corev1.Pod) {
	trimPod(pod)
	common := corev1.PodSpec{Containers: pod.Spec.Containers, InitContainers: pod.Spec.InitContainers, Tolerations: pod.Spec.Tolerations}
	// The protobuf form is a far cheaper test of equality than reflection.
	key, err := common.Marshal()
	if err != nil {
		return
	}
	s.sharing.mu.Lock()
	defer s.sharing.mu.Unlock()
	like := s.sharing.last[string(key)]
	if like == nil || !maps.Equal(pod.Labels, like.Labels) {
		if s.sharing.last == nil {
			s.sharing.last = map[string]*corev1.Pod{}
		}
		s.sharing.last[string(key)] = pod
	} else {
		pod.Labels = like.Labels
		if slices.EqualFunc(pod.OwnerReferences, like.OwnerReferences, sameOwner) {
			pod.OwnerReferences = like.OwnerReferences
		}
	}
	if like != nil {
		pod.Spec.Containers, pod.Spec.InitContainers = slices.Clip(like.Spec.Containers), slices.Clip(like.Spec.InitContainers)
		pod.Spec.Tolerations = slices.Clip(like.Spec.Tolerations)
	}
}

func sameOwner(a, b metav1.OwnerReference) bool {
	controls := func(owner metav1.OwnerReference) bool { return owner.Controller != nil && *owner.Controller }
	return a.UID == b.UID && a.Kind == b.Kind && a.Name == b.Name && controls(a) == controls(b)
}
