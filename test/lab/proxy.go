package lab

import (
	"context"
	"crypto/tls"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd/api"
)

// Proxy stands between a client and the API server, records requests and injects faults.
// The lab's own clients and controllers do not go through it.
type Proxy struct {
	// Shell, Config and Kubeconfig are the lab's, through the proxy. The CA is the same.
	Shell
	Config     *rest.Config
	Kubeconfig string

	server   *httptest.Server
	upstream *httputil.ReverseProxy

	mu       sync.Mutex
	rules    []*proxyRule
	requests []Request
	watches  []context.CancelFunc
}

// Proxy starts a proxy that closes with the test.
func (l *Lab) Proxy(t testing.TB) *Proxy {
	t.Helper()
	p, err := l.newProxy()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		p.Cut()
		p.server.Close()
	})
	p.Config = rest.CopyConfig(l.Config)
	p.Config.Host = p.server.URL
	p.Kubeconfig = l.EditKubeconfig(t, func(config *api.Config) { config.Clusters[config.CurrentContext].Server = p.server.URL })
	p.Shell = l.With("KUBECONFIG=" + p.Kubeconfig)
	return p
}

func (l *Lab) newProxy() (*Proxy, error) {
	target, err := url.Parse(l.Config.Host)
	if err != nil {
		return nil, err
	}
	// The client's own token passes through.
	transport, err := rest.TransportFor(rest.AnonymousClientConfig(l.Config))
	if err != nil {
		return nil, err
	}
	cert, err := tls.X509KeyPair(l.identity.cert, l.identity.key)
	if err != nil {
		return nil, err
	}
	quiet := log.New(io.Discard, "", 0) // Broken connections are its purpose.
	p := &Proxy{upstream: &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }, Transport: transport, FlushInterval: -1, ErrorLog: quiet,
	}}
	p.server = httptest.NewUnstartedServer(http.HandlerFunc(p.serve))
	p.server.EnableHTTP2, p.server.Config.ErrorLog = true, quiet
	p.server.TLS = &tls.Config{Certificates: []tls.Certificate{cert}, MinVersion: tls.VersionTLS12}
	p.server.StartTLS()
	return p, nil
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	request := parseRequest(r)
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	r = r.WithContext(ctx)

	p.mu.Lock()
	p.requests = append(p.requests, request)
	if request.Verb == "watch" {
		p.watches = append(p.watches, cancel)
	}
	rules := slices.Clone(p.rules)
	p.mu.Unlock()

	for _, rule := range rules {
		if rule.match(request) && rule.take() && rule.answer(w, r, request) {
			return
		}
	}
	p.upstream.ServeHTTP(w, r)
}

// Requests returns the requests that pass every match, oldest first. Refused ones count.
func (p *Proxy) Requests(matches ...Match) []Request {
	p.mu.Lock()
	requests := slices.Clone(p.requests)
	p.mu.Unlock()
	for _, match := range matches {
		requests = slices.DeleteFunc(requests, func(r Request) bool { return !match(r) })
	}
	return requests
}
