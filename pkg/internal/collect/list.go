package collect

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/encoding/protowire"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/kubectl-eks/kubectl-eks/pkg/internal/cluster"
)

const (
	pageSize = 1000
	restarts = 3
)

// page is part of a list, cut into items but not decoded, so that the next request can go out at once.
type page struct {
	meta      metav1.ListMeta
	items     [][]byte
	unmarshal func([]byte, cluster.Object) error
}

// list decodes and trims one page while it fetches the next, so a whole untrimmed list is never held.
func (r *run) list(ctx context.Context, kind cluster.Kind, resource schema.GroupVersionResource) error {
	group, ctx := errgroup.WithContext(ctx)
	pages := make(chan page, 1)
	group.Go(func() error {
		defer close(pages)
		return r.fetchPages(ctx, kind, resource, pages)
	})
	group.Go(func() error {
		for p := range pages {
			for _, item := range p.items {
				if err := r.add(kind, item, p.unmarshal); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return group.Wait()
}

func (r *run) add(kind cluster.Kind, data []byte, unmarshal func([]byte, cluster.Object) error) error {
	obj := kind.New()
	if err := unmarshal(data, obj); err != nil {
		return fmt.Errorf("decoding %s %s: %w", kind.GVK.Kind, obj.GetName(), err)
	}
	kind.Add(obj)
	r.progress.Objects.Add(1)
	return nil
}

func (r *run) fetchPages(ctx context.Context, kind cluster.Kind, resource schema.GroupVersionResource, pages chan<- page) error {
	for token, expired := "", 0; ; {
		body, err := fetch(ctx, func() *rest.Request { return r.pageRequest(kind, resource, token) })
		if status := new(apierrors.StatusError); (apierrors.IsResourceExpired(err) || apierrors.IsGone(err)) && errors.As(err, &status) && expired < restarts {
			// The server offers a token that goes on at the present version. Without one the list starts again.
			token, expired = status.ErrStatus.Continue, expired+1
			continue
		} else if err != nil {
			return err
		}
		p, err := splitPage(body)
		if err != nil {
			return err
		}
		select {
		case pages <- p:
		case <-ctx.Done():
			return ctx.Err()
		}
		if token = p.meta.Continue; token == "" {
			return nil
		}
	}
}

func (r *run) pageRequest(kind cluster.Kind, resource schema.GroupVersionResource, token string) *rest.Request {
	accept := runtime.ContentTypeJSON
	if !kind.Custom {
		accept = runtime.ContentTypeProtobuf + "," + accept
	}
	req := r.request(apiPath(resource.GroupVersion()), resource.Resource).SetHeader("Accept", accept).Param("limit", strconv.Itoa(pageSize))
	if kind.Reason != "" {
		req.Param("fieldSelector", "reason="+kind.Reason)
	}
	if token != "" {
		req.Param("continue", token)
	}
	return req
}

var errNotAList = errors.New("the reply is not a list")

func splitPage(body []byte) (page, error) {
	if envelope, ok := bytes.CutPrefix(body, []byte("k8s\x00")); ok {
		return splitProtobuf(envelope)
	}
	var list struct {
		Kind     string
		Metadata metav1.ListMeta
		Items    []json.RawMessage
	}
	if err := json.Unmarshal(body, &list); err != nil || list.Kind == "" {
		return page{}, errNotAList
	}
	p := page{meta: list.Metadata, unmarshal: unmarshalJSON}
	for _, item := range list.Items {
		p.items = append(p.items, item)
	}
	return p, nil
}

// Field 2 of the envelope is the list; field 1 of every list is its metadata, and field 2 its items.
func splitProtobuf(envelope []byte) (page, error) {
	outer, ok := protobufFields(envelope)
	if !ok || len(outer[2]) != 1 {
		return page{}, errNotAList
	}
	list, ok := protobufFields(outer[2][0])
	if !ok || len(list[1]) != 1 {
		return page{}, errNotAList
	}
	p := page{items: list[2], unmarshal: unmarshalProtobuf}
	err := p.meta.Unmarshal(list[1][0])
	return p, err
}

func protobufFields(message []byte) (map[protowire.Number][][]byte, bool) {
	fields := map[protowire.Number][][]byte{}
	for len(message) > 0 {
		number, wireType, size := protowire.ConsumeField(message)
		if size < 0 {
			return nil, false
		}
		if wireType == protowire.BytesType {
			value, _ := protowire.ConsumeBytes(message[protowire.SizeTag(number):size])
			fields[number] = append(fields[number], value)
		}
		message = message[size:]
	}
	return fields, true
}

func unmarshalJSON(data []byte, obj cluster.Object) error { return json.Unmarshal(data, obj) }

func unmarshalProtobuf(data []byte, obj cluster.Object) error {
	message, ok := obj.(interface{ Unmarshal([]byte) error })
	if !ok {
		return errors.New("the server sent protobuf for a custom kind")
	}
	return message.Unmarshal(data)
}
