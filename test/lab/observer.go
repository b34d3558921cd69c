package lab

import (
	"context"
	"maps"
	"slices"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/tools/cache"
)

// Observer records, from a watch, the fewest Ready pods that each app has had at any moment.
type Observer struct {
	mu     sync.Mutex
	ready  map[string]map[types.UID]bool
	lowest map[string]int
}

// Observe watches the pods of a namespace, by their label "app", until the test ends.
func (l *Lab) Observe(t testing.TB, namespace string) *Observer {
	t.Helper()
	o := &Observer{ready: map[string]map[types.UID]bool{}, lowest: map[string]int{}}
	informer := coreinformers.NewPodInformer(l.Client, namespace, 0, nil)
	registration, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: func(obj any) { o.see(obj, true) }, UpdateFunc: func(_, obj any) { o.see(obj, true) }, DeleteFunc: func(obj any) { o.see(obj, false) },
	})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	go informer.RunWithContext(ctx)
	if !cache.WaitForCacheSync(ctx.Done(), registration.HasSynced) {
		t.Fatal("the observer's watch did not start")
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	for app, pods := range o.ready {
		o.lowest[app] = len(pods)
	}
	return o
}

func (o *Observer) see(obj any, exists bool) {
	pod, ok := obj.(*corev1.Pod)
	if !ok {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	app := pod.Labels["app"]
	if o.ready[app] == nil {
		o.ready[app] = map[types.UID]bool{}
	}
	if delete(o.ready[app], pod.UID); exists && Ready(pod) {
		o.ready[app][pod.UID] = true
	}
	if lowest, watched := o.lowest[app]; watched {
		o.lowest[app] = min(lowest, len(o.ready[app]))
	}
}

// Lowest gives the fewest Ready pods that an app has had.
func (o *Observer) Lowest(app string) int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.lowest[app]
}

// Outages lists the apps that have had no Ready pod.
func (o *Observer) Outages() []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(o.lowest)), func(app string) bool { return o.lowest[app] > 0 })
}
