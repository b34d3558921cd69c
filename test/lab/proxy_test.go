package lab_test

import (
	"net/http"
	"testing"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/kubectl-eks/kubectl-eks/test/lab"
)

func proxies(t *testing.T, l *lab.Lab) {
	p, ctx := l.Proxy(t), t.Context()
	core := must(kubernetes.NewForConfig(p.Config)).CoreV1()
	list := func() error {
		_, err := core.Nodes().List(ctx, metav1.ListOptions{})
		return err
	}
	equal(t, "kubectl", succeeds(t, p.Kubectl("get", "nodes", "-o", "name")), "node/a\n")
	equal(t, "recorded lists", len(p.Requests(lab.Requests("list", "nodes"))), 1)

	for status, is := range map[int]func(error) bool{
		http.StatusTooManyRequests: apierrors.IsTooManyRequests, http.StatusInternalServerError: apierrors.IsInternalError, http.StatusGone: apierrors.IsResourceExpired,
	} {
		p.Fail(lab.Requests("list", "nodes"), status, 1)
		if first, second := list(), list(); !is(first) || second != nil {
			t.Errorf("one %d gave %v and then %v", status, first, second)
		}
	}

	p.Intercept(lab.Requests("create", "pods/eviction"), func(lab.Request) int { return http.StatusForbidden })
	err := core.Pods("shop").EvictV1(ctx, &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Name: "web", Namespace: "shop"}})
	equal(t, "intercepted", apierrors.IsForbidden(err), true)
	writes := p.Requests(lab.Writes)
	equal(t, "writes", []any{len(writes), writes[0].Namespace, writes[0].Name}, []any{1, "shop", "web"})

	p.LoseReply(lab.Writes, 1)
	if _, err := core.Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "unheard"}}, metav1.CreateOptions{}); err == nil {
		t.Error("a lost reply was heard")
	}
	must(core.Namespaces().Get(ctx, "unheard", metav1.GetOptions{}))

	watch := must(core.Nodes().Watch(ctx, metav1.ListOptions{ResourceVersion: "0"}))
	equal(t, "first event", string((<-watch.ResultChan()).Type), "ADDED")
	p.DropWatches()
	for range watch.ResultChan() {
		continue // The loop ends only if the watch does.
	}

	restore := p.Cut()
	if _, err := core.RESTClient().Get().Resource("nodes").MaxRetries(0).DoRaw(ctx); err == nil {
		t.Error("a request passed a cut connection")
	}
	restore()
	lab.Eventually(t, list)
}
