package cluster

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Object is a Kubernetes object, built in or custom.
type Object interface {
	metav1.Object
	GetObjectKind() schema.ObjectKind
}

// Kind says where one kind of object is found and how it enters a snapshot.
// The live reader, the file reader, the writer and the permissions all follow it.
type Kind struct {
	Source        Source
	GVK           schema.GroupVersionKind
	Resource      string
	ClusterScoped bool
	// Custom kinds have no protobuf form and may not be installed.
	Custom bool
	// OlderVersions are tried when GVK's version is not served.
	OlderVersions []string
	// Namespace and Name, if set, narrow the kind to one object.
	Namespace, Name string
	// Reason, if set, narrows events to those with that reason.
	Reason string

	// New makes an empty object to decode into.
	New func() Object
	// Trim, Put and Delete are the parts of Add, for a reader that follows a watch.
	Trim, Put, Delete func(Object)

	items func() []Object
}

func kind[T any, P interface {
	*T
	Object
}](src Source, apiVersion, name, resource string, table *Table[T], trim func(P)) Kind {
	gvk := schema.FromAPIVersionAndKind(apiVersion, name)
	return Kind{
		Source: src, GVK: gvk, Resource: resource,
		New: func() Object { return P(new(T)) },
		Trim: func(obj Object) {
			item := obj.(P)
			if trim != nil {
				trim(item)
			}
			trimMeta(item)
			item.GetObjectKind().SetGroupVersionKind(gvk)
		},
		Put:    func(obj Object) { table.Put(obj.GetNamespace(), obj.GetName(), obj.(P)) },
		Delete: func(obj Object) { table.Delete(obj.GetNamespace(), obj.GetName()) },
		items: func() []Object {
			all := table.All()
			objects := make([]Object, len(all))
			for i, item := range all {
				objects[i] = P(item)
			}
			return objects
		},
	}
}

func (k Kind) clusterScoped() Kind {
	k.ClusterScoped = true
	return k
}

func (k Kind) custom(olderVersions ...string) Kind {
	k.Custom, k.OlderVersions = true, olderVersions
	return k
}

func (k Kind) named(namespace, name string) Kind {
	k.Namespace, k.Name = namespace, name
	return k
}

func (k Kind) withReason(reason string) Kind {
	k.Reason = reason
	return k
}

// GroupResource gives the name that kubectl and RBAC know the kind by.
func (k Kind) GroupResource() schema.GroupResource {
	return schema.GroupResource{Group: k.GVK.Group, Resource: k.Resource}
}

// Add trims an object and takes it into the snapshot, unless it is outside what the kind is narrowed to.
func (k Kind) Add(obj Object) bool {
	switch {
	case k.ClusterScoped:
		obj.SetNamespace("")
	case obj.GetNamespace() == "":
		obj.SetNamespace(metav1.NamespaceDefault)
	}
	if !k.covers(obj) {
		return false
	}
	k.Trim(obj)
	k.Put(obj)
	return true
}

// Items lists the kind's objects.
func (k Kind) Items() []Object {
	var objects []Object
	for _, obj := range k.items() {
		if k.covers(obj) {
			objects = append(objects, obj)
		}
	}
	return objects
}

func (k Kind) covers(obj Object) bool {
	if event, ok := obj.(*corev1.Event); ok {
		return event.Reason == k.Reason
	}
	return k.Name == "" || obj.GetNamespace() == k.Namespace && obj.GetName() == k.Name
}
