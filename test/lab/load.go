package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes/scheme"
)

// A loader writes one batch of objects.
type loader struct {
	*Lab
	mapper meta.RESTMapper
	// revisions holds the revision label of the pods of each DaemonSet and StatefulSet.
	revisions map[key]string

	mu   sync.Mutex
	uids map[key]types.UID
}

func (l *Lab) load(ctx context.Context, docs []string) error {
	objects, replies, err := split(docs)
	if err != nil {
		return err
	}
	if err := l.AWS.Load(replies...); err != nil || len(objects) == 0 {
		return err
	}
	ld := &loader{Lab: l, uids: map[key]types.UID{}}
	if objects, err = ld.defineKinds(ctx, objects); err != nil {
		return err
	}
	for _, o := range objects {
		if err := errors.Join(ld.scope(o), staysOnLoopback(o)); err != nil {
			return fmt.Errorf("%s: %w", keyOf(o), err)
		}
	}
	pending := withNamespaces(objects)
	ld.revisions = labelRevisions(pending)
	for len(pending) > 0 {
		wave := nextWave(pending)
		if len(wave) == 0 {
			return errors.New("the ownerReferences form a circle")
		}
		if err := ld.writeAll(ctx, wave); err != nil {
			return err
		}
	}
	return nil
}

// scope gives a namespace to an object that needs one, and takes it from one that has none.
func (ld *loader) scope(o *object) error {
	kind := o.GroupVersionKind()
	mapping, err := ld.mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return err
	}
	o.SetNamespace(namespaceFor(mapping, o.GetNamespace()))
	return nil
}

func namespaceFor(mapping *meta.RESTMapping, namespace string) string {
	if mapping.Scope.Name() == meta.RESTScopeNameRoot {
		return ""
	}
	return cmp.Or(namespace, metav1.NamespaceDefault)
}

func (ld *loader) resource(kind schema.GroupVersionKind, namespace string) (dynamic.ResourceInterface, error) {
	mapping, err := ld.mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return nil, err
	}
	return ld.Dynamic.Resource(mapping.Resource).Namespace(namespaceFor(mapping, namespace)), nil
}

func (ld *loader) writeAll(ctx context.Context, objects []*object) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(16)
	for _, o := range objects {
		group.Go(func() error {
			if err := ld.write(ctx, o); err != nil {
				return fmt.Errorf("%s: %w", keyOf(o), err)
			}
			return nil
		})
	}
	return group.Wait()
}

func (ld *loader) write(ctx context.Context, o *object) error {
	stripServerFields(o)
	for _, ref := range references(o) {
		if err := ld.resolve(ctx, o, ref); err != nil {
			return err
		}
	}
	client, err := ld.resource(o.GroupVersionKind(), o.GetNamespace())
	if err != nil {
		return err
	}
	stored, err := upsert(ctx, client, o)
	if err != nil {
		return err
	}
	ld.mu.Lock()
	ld.uids[keyOf(o)] = stored.GetUID()
	ld.mu.Unlock()
	if revision, ok := ld.revisions[keyOf(o)]; ok {
		if err := ld.createRevision(ctx, stored, revision); err != nil {
			return err
		}
	}
	if status := mapsAt(o.Object, "status"); len(status) > 0 && len(status[0]) > 0 {
		_, err = merge(ctx, client, o.GetName(), map[string]any{"status": status[0]}, "status")
	}
	return err
}

// Writes are strict, so that a mistyped field fails the test rather than vanishing.
func upsert(ctx context.Context, client dynamic.ResourceInterface, o *object) (*object, error) {
	if scheme.Scheme.Recognizes(o.GroupVersionKind()) {
		stored, err := client.Create(ctx, o, metav1.CreateOptions{FieldValidation: metav1.FieldValidationStrict})
		if err == nil {
			return stored, nil
		}
		// A partial object is refused as invalid before it is found to exist.
		merged, mergeErr := merge(ctx, client, o.GetName(), o.Object)
		if apierrors.IsNotFound(mergeErr) {
			return nil, err
		}
		return merged, mergeErr
	}
	stored, err := merge(ctx, client, o.GetName(), o.Object)
	if apierrors.IsNotFound(err) {
		// The server holds a create for 2 s when the kind is new, but not an apply.
		return client.Apply(ctx, o.GetName(), o, metav1.ApplyOptions{FieldManager: "lab"})
	}
	return stored, err
}

func merge(ctx context.Context, client dynamic.ResourceInterface, name string, fields map[string]any, subresource ...string) (*object, error) {
	patch, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	return client.Patch(ctx, name, types.MergePatchType, patch, metav1.PatchOptions{FieldValidation: metav1.FieldValidationStrict}, subresource...)
}

// resolve gives a reference the uid that its object has in this cluster.
func (ld *loader) resolve(ctx context.Context, from *object, ref reference) error {
	keys := ref.keys(from)
	ld.mu.Lock()
	uid := cmp.Or(ld.uids[keys[0]], ld.uids[keys[1]])
	ld.mu.Unlock()
	if uid == "" {
		var err error
		if uid, err = ld.lookUp(ctx, ref, keys[0]); err != nil {
			return err
		}
	}
	if uid == "" && ref.owner && ref.text("uid") == "" {
		uid = uuid.NewUUID()
	}
	if uid != "" {
		ref.fields["uid"] = string(uid)
	}
	return nil
}

// lookUp finds an object of an earlier batch. The uid is empty where it does no harm that there is none.
func (ld *loader) lookUp(ctx context.Context, ref reference, target key) (types.UID, error) {
	client, err := ld.resource(schema.FromAPIVersionAndKind(cmp.Or(ref.text("apiVersion"), "v1"), target.kind), target.namespace)
	if meta.IsNoMatchError(err) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	stored, err := client.Get(ctx, target.name, metav1.GetOptions{})
	switch {
	case err == nil:
		return stored.GetUID(), nil
	case !apierrors.IsNotFound(err):
		return "", err
	case ref.owner && !ld.options.NoControllerManager:
		return "", fmt.Errorf("its owner, %s, is missing, so it would be collected as garbage: add the owner, or set NoControllerManager", target)
	default:
		return "", nil
	}
}
