package lab

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Always is the number of times that lasts until the fault is removed.
const Always = -1

type proxyRule struct {
	match Match
	times int
	taken atomic.Int64
	// answer reports whether it has dealt with the request.
	answer func(http.ResponseWriter, *http.Request, Request) bool
}

func (r *proxyRule) take() bool { return r.times == Always || r.taken.Add(1) <= int64(r.times) }

func (p *Proxy) add(rule *proxyRule) (remove func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rules = append(p.rules, rule)
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.rules = slices.DeleteFunc(p.rules, func(other *proxyRule) bool { return other == rule })
	}
}

// Fail answers the next matching requests with a status such as 429, 500 or 410.
// It sends no Retry-After, so client-go hands the error to its caller at once.
func (p *Proxy) Fail(match Match, status, times int) (remove func()) {
	return p.add(&proxyRule{match: match, times: times, answer: func(w http.ResponseWriter, _ *http.Request, r Request) bool {
		writeStatus(w, r, status)
		return true
	}})
}

// Intercept runs f before each matching request, which waits for it. A status from f becomes the answer, and 0 lets the request through.
func (p *Proxy) Intercept(match Match, f func(Request) (status int)) (remove func()) {
	return p.add(&proxyRule{match: match, times: Always, answer: func(w http.ResponseWriter, _ *http.Request, r Request) bool {
		status := f(r)
		if status != 0 {
			writeStatus(w, r, status)
		}
		return status != 0
	}})
}

// LoseReply lets the next matching requests take effect, and breaks off before the client hears so. It is not for watches.
func (p *Proxy) LoseReply(match Match, times int) (remove func()) {
	return p.add(&proxyRule{match: match, times: times, answer: func(_ http.ResponseWriter, r *http.Request, _ Request) bool {
		p.upstream.ServeHTTP(httptest.NewRecorder(), r)
		panic(http.ErrAbortHandler)
	}})
}

// DropWatches breaks off the watches that are open. New ones work.
func (p *Proxy) DropWatches() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, cancel := range p.watches {
		cancel()
	}
	p.watches = nil
}

// Cut closes every connection and breaks off every request, until restore.
func (p *Proxy) Cut() (restore func()) {
	restore = p.add(&proxyRule{match: Requests("*", "*"), times: Always, answer: func(http.ResponseWriter, *http.Request, Request) bool {
		panic(http.ErrAbortHandler)
	}})
	p.server.CloseClientConnections()
	return restore
}

func writeStatus(w http.ResponseWriter, r Request, code int) {
	resource := schema.GroupResource{Group: r.Group, Resource: r.Resource}
	status := apierrors.NewGenericServerResponse(code, r.Verb, resource, r.Name, "injected by the lab", 0, false).Status()
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	if code == http.StatusGone {
		status.Reason = metav1.StatusReasonExpired // As for a stale resource version or continue token.
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(status) // A client that has left needs no reply.
}
