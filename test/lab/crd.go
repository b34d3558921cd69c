package lab

import (
	"context"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/restmapper"
)

const crdKind = "CustomResourceDefinition"

// defineKinds writes the scenario's CRDs, makes one for every other custom kind in it, and returns the remaining objects.
func (ld *loader) defineKinds(ctx context.Context, objects []*object) ([]*object, error) {
	if err := ld.discover(); err != nil {
		return nil, err
	}
	crds := map[schema.GroupKind]*object{}
	var given, rest []*object
	for _, o := range objects {
		if o.GetKind() == crdKind {
			given = append(given, o)
			continue
		}
		rest = append(rest, o)
		if kind := o.GroupVersionKind(); ld.undefined(o) && !scheme.Scheme.IsGroupRegistered(kind.Group) {
			crds[kind.GroupKind()] = definitionFor(o)
		}
	}
	for _, crd := range given {
		group, _, _ := unstructured.NestedString(crd.Object, "spec", "group")
		kind, _, _ := unstructured.NestedString(crd.Object, "spec", "names", "kind")
		delete(crd.Object, "status")
		crds[schema.GroupKind{Group: group, Kind: kind}] = crd
	}
	if len(crds) == 0 {
		return rest, nil
	}
	if err := ld.writeAll(ctx, slices.Collect(maps.Values(crds))); err != nil {
		return nil, err
	}
	return rest, poll(ctx, func() error { return ld.serves(crds) })
}

func (ld *loader) discover() error {
	resources, err := restmapper.GetAPIGroupResources(ld.Client.Discovery())
	ld.mapper = restmapper.NewDiscoveryRESTMapper(resources)
	return err
}

func (ld *loader) undefined(o *object) bool {
	_, err := ld.mapper.RESTMapping(o.GroupVersionKind().GroupKind())
	return err != nil
}

func (ld *loader) serves(crds map[schema.GroupKind]*object) error {
	if err := ld.discover(); err != nil {
		return err
	}
	for kind := range crds {
		if _, err := ld.mapper.RESTMapping(kind); err != nil {
			return err
		}
	}
	return nil
}

// definitionFor makes a CRD with a status and no schema. It is namespaced if the example is in a namespace.
func definitionFor(example *object) *object {
	kind := example.GroupVersionKind()
	plural, _ := meta.UnsafeGuessKindToResource(kind)
	scope := "Cluster"
	if example.GetNamespace() != "" {
		scope = "Namespaced"
	}
	type fields = map[string]any
	return &object{Object: fields{
		"apiVersion": "apiextensions.k8s.io/v1",
		"kind":       crdKind,
		"metadata": fields{
			"name": plural.Resource + "." + kind.Group,
			// Groups under k8s.io are refused without this.
			"annotations": fields{"api-approved.kubernetes.io": "unapproved, for tests"},
		},
		"spec": fields{
			"group": kind.Group,
			"scope": scope,
			"names": fields{"kind": kind.Kind, "plural": plural.Resource, "singular": strings.ToLower(kind.Kind)},
			"versions": []any{fields{
				"name": kind.Version, "served": true, "storage": true,
				"subresources": fields{"status": fields{}},
				"schema":       fields{"openAPIV3Schema": fields{"type": "object", "x-kubernetes-preserve-unknown-fields": true}},
			}},
		},
	}}
}
