package lab

import (
	"cmp"
	"context"
	"encoding/json"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
)

// DaemonSet and StatefulSet controllers replace any pod whose revision label
// does not name the ControllerRevision of their template. No dump holds those,
// so the lab makes them.
const revisionLabel = appsv1.ControllerRevisionHashLabelKey

// labelRevisions returns the current revision of each such owner of pods, and gives it to the pods that have none.
func labelRevisions(objects map[key]*object) map[key]string {
	pods := map[key][]*object{}
	for _, o := range objects {
		if owner := metav1.GetControllerOf(o); owner != nil && o.GetKind() == "Pod" && (owner.Kind == "DaemonSet" || owner.Kind == "StatefulSet") {
			k := key{owner.Kind, o.GetNamespace(), owner.Name}
			pods[k] = append(pods[k], o)
		}
	}
	revisions := map[key]string{}
	for owner, owned := range pods {
		if objects[owner] == nil {
			continue
		}
		revision, _, _ := unstructured.NestedString(objects[owner].Object, "status", "updateRevision")
		greatest := ""
		for _, pod := range owned {
			greatest = max(greatest, pod.GetLabels()[revisionLabel])
		}
		revisions[owner] = cmp.Or(revision, greatest, owner.name+"-lab")
		for _, pod := range owned {
			pod.SetLabels(labels.Merge(labels.Set{revisionLabel: revisions[owner]}, pod.GetLabels()))
		}
	}
	return revisions
}

// createRevision records the stored template byte for byte as the controllers would.
func (ld *loader) createRevision(ctx context.Context, owner *object, revision string) error {
	template, _, err := unstructured.NestedMap(owner.Object, "spec", "template")
	if err != nil {
		return err
	}
	template["$patch"] = "replace"
	patch, err := json.Marshal(map[string]any{"spec": map[string]any{"template": template}})
	if err != nil {
		return err
	}
	// A StatefulSet's pods carry the revision's name, and a DaemonSet's its label.
	name := revision
	if owner.GetKind() == "DaemonSet" {
		name = owner.GetName() + "-" + revision
	}
	podLabels, _, _ := unstructured.NestedStringMap(template, "metadata", "labels")
	_, err = ld.Client.AppsV1().ControllerRevisions(owner.GetNamespace()).Create(ctx, &appsv1.ControllerRevision{
		ObjectMeta: metav1.ObjectMeta{
			Name:            name,
			Labels:          labels.Merge(podLabels, labels.Set{revisionLabel: revision}),
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GroupVersionKind())},
		},
		Data:     runtime.RawExtension{Raw: patch},
		Revision: 1,
	}, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}
