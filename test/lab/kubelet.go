package lab

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

// Kubelet stands in for the kubelet of every node, and for the CSI attacher. It runs no container.
//
// A bound pod turns Running after a delay, and Ready once its readiness gates
// are true as well. A pod that was loaded with a status keeps it, unless Crash
// or Complete names it.
type Kubelet struct {
	client      kubernetes.Interface
	pods        cache.Store
	attachments cache.Store
	queue       workqueue.TypedRateLimitingInterface[task]
	stop        func()
	// pause is held for reading by each step of work.
	pause sync.RWMutex

	mu                    sync.Mutex
	readyAfter, stopAfter time.Duration
	faults                []*fault
	seen                  map[types.UID]*podRecord
}

// A task names a pod or a VolumeAttachment to look at.
type task struct {
	key        string
	attachment bool
}

// A podRecord is what the kubelet remembers of a pod. Only the worker that has the pod's task uses it.
type podRecord struct {
	ip                 string
	boundAt, deletedAt time.Time
	// managed is set once the kubelet has written the pod's status.
	managed bool
}

// A Predicate picks pods. It must not change them.
type Predicate func(*corev1.Pod) bool

// OnNodes picks the pods that are bound to these nodes.
func OnNodes(names ...string) Predicate {
	return func(pod *corev1.Pod) bool { return slices.Contains(names, pod.Spec.NodeName) }
}

// Labelled picks the pods that have this label.
func Labelled(key, value string) Predicate {
	return func(pod *corev1.Pod) bool { return pod.Labels[key] == value }
}

// A fault gives the pods that it picks another outcome than running well.
type fault struct {
	picks Predicate
	outcome
}

// SetReadyAfter sets the time from a pod's binding until it is Ready.
func (k *Kubelet) SetReadyAfter(delay time.Duration) { k.change(func() { k.readyAfter = delay }) }

// SetStopAfter sets how long a deleted pod takes to go, within its grace period. The default is no time.
func (k *Kubelet) SetStopAfter(delay time.Duration) { k.change(func() { k.stopAfter = delay }) }

// NeverReady keeps the picked pods that have not started yet from turning Ready, until release.
// Their containers wait with a reason such as "ImagePullBackOff". With no reason they run, and fail their probes.
func (k *Kubelet) NeverReady(picks Predicate, reason string) (release func()) {
	return k.add(func(pod *corev1.Pod) bool { return !holds(pod, corev1.ContainersReady) && !Ready(pod) && picks(pod) }, outcome{waiting: reason})
}

// Crash puts the picked pods in CrashLoopBackOff, Ready ones too, until release.
func (k *Kubelet) Crash(picks Predicate) (release func()) {
	return k.add(picks, outcome{waiting: crashLoop, overrides: true})
}

// Complete has the picked pods succeed, now and until release, if they are of a kind that ends, as a Job's are.
func (k *Kubelet) Complete(picks Predicate) (release func()) {
	ends := func(pod *corev1.Pod) bool { return pod.Spec.RestartPolicy != corev1.RestartPolicyAlways && picks(pod) }
	return k.add(ends, outcome{ended: corev1.PodSucceeded, overrides: true})
}

func (k *Kubelet) add(picks Predicate, o outcome) (release func()) {
	f := &fault{picks: picks, outcome: o}
	k.change(func() { k.faults = append(k.faults, f) })
	return func() {
		k.change(func() { k.faults = slices.DeleteFunc(k.faults, func(other *fault) bool { return other == f }) })
	}
}

// change alters a setting and has every pod looked at again.
func (k *Kubelet) change(f func()) {
	k.mu.Lock()
	f()
	k.mu.Unlock()
	for _, key := range k.pods.ListKeys() {
		k.queue.Add(task{key: key})
	}
}

func startKubelet(ctx context.Context, client kubernetes.Interface, readyAfter time.Duration) (*Kubelet, error) {
	factory := informers.NewSharedInformerFactory(client, 0)
	pods, attachments := factory.Core().V1().Pods().Informer(), factory.Storage().V1().VolumeAttachments().Informer()
	k := &Kubelet{
		client: client, pods: pods.GetStore(), attachments: attachments.GetStore(),
		queue:      workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[task](5*time.Millisecond, time.Second)),
		readyAfter: cmp.Or(readyAfter, 100*time.Millisecond),
		seen:       map[types.UID]*podRecord{},
	}
	if err := errors.Join(k.follow(pods, false), k.follow(attachments, true)); err != nil {
		return nil, err
	}
	running, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var workers sync.WaitGroup
	for range 16 {
		workers.Go(func() { k.work(running) })
	}
	factory.Start(running.Done())
	k.stop = func() {
		cancel()
		k.queue.ShutDown()
		workers.Wait()
		factory.Shutdown()
	}
	return k, nil
}

func (k *Kubelet) follow(informer cache.SharedIndexInformer, attachment bool) error {
	enqueue := func(obj any) {
		if key, err := cache.MetaNamespaceKeyFunc(obj); err == nil {
			k.queue.Add(task{key: key, attachment: attachment})
		}
	}
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: enqueue, UpdateFunc: func(_, obj any) { enqueue(obj) }})
	return err
}

func (k *Kubelet) work(ctx context.Context) {
	for {
		t, closed := k.queue.Get()
		if closed {
			return
		}
		k.pause.RLock()
		err := k.step(ctx, t)
		k.pause.RUnlock()
		if err != nil {
			k.queue.AddRateLimited(t)
		} else {
			k.queue.Forget(t)
		}
		k.queue.Done(t)
	}
}
