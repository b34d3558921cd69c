package lab

import (
	"net/http"
	"net/url"
	"strings"
)

// Request is one request that reached a Proxy, in the terms of RBAC.
type Request struct {
	// Verb is get, list, watch, create, update, patch, delete or deletecollection.
	Verb string
	// Resource includes any subresource, as in "pods/eviction". It is empty for discovery and the like.
	Resource               string
	Group, Namespace, Name string

	Path  string
	Query url.Values
	// Accept tells protobuf from JSON.
	Accept string
}

// A Match picks requests.
type Match func(Request) bool

// Requests picks by verb and resource, as in Requests("create", "pods/eviction"). "*" stands for any.
func Requests(verb, resource string) Match {
	return func(r Request) bool {
		return (verb == "*" || verb == r.Verb) && (resource == "*" || resource == r.Resource)
	}
}

// Writes picks the requests that can change the cluster: not dry runs, nor reviews of who may do what.
func Writes(r Request) bool {
	return r.Verb != "get" && r.Verb != "list" && r.Verb != "watch" && !r.Query.Has("dryRun") && !strings.HasSuffix(r.Resource, "reviews")
}

func parseRequest(r *http.Request) Request {
	request := Request{Path: r.URL.Path, Query: r.URL.Query(), Accept: r.Header.Get("Accept")}
	parts := strings.Split(strings.Trim(r.URL.Path, "/"), "/")
	switch {
	case parts[0] == "api" && len(parts) > 2:
		request.setResource(parts[2:])
	case parts[0] == "apis" && len(parts) > 3:
		request.Group = parts[1]
		request.setResource(parts[3:])
	}
	request.Verb = request.verb(r.Method)
	return request
}

// setResource reads [namespaces/NAMESPACE/]RESOURCE[/NAME[/SUBRESOURCE]].
func (r *Request) setResource(parts []string) {
	if parts[0] == "namespaces" && len(parts) > 2 && parts[2] != "status" && parts[2] != "finalize" {
		r.Namespace, parts = parts[1], parts[2:]
	}
	r.Resource = parts[0]
	if len(parts) > 1 {
		r.Name = parts[1]
	}
	if len(parts) > 2 {
		r.Resource += "/" + parts[2]
	}
}

func (r *Request) verb(method string) string {
	collection := r.Resource != "" && r.Name == ""
	switch {
	case method == http.MethodPost:
		return "create"
	case method == http.MethodPut:
		return "update"
	case method == http.MethodDelete && collection:
		return "deletecollection"
	case r.Query.Get("watch") == "true" || r.Query.Get("watch") == "1":
		return "watch"
	case method == http.MethodGet && collection:
		return "list"
	default:
		return strings.ToLower(method)
	}
}
