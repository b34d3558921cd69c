// Package cluster holds what was read of one cluster: Kubernetes objects, AWS
// replies, and the state of each source. Everything is trimmed and redacted as
// it is added, so live data and files end up alike and no secret is held.
package cluster

import (
	"cmp"
	"maps"
	"reflect"
	"strings"
	"sync"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
)

// APIVersion is that of every document that the tool writes.
const APIVersion = "kubectl-eks/v1"

// Snapshot is one cluster at one moment. It is filled, then sealed, then only read.
type Snapshot struct {
	// TakenAt is "now" for every evaluation.
	TakenAt time.Time
	Origin  Origin
	Kube    Kube
	AWS     AWS
	// UserData holds what was learnt from boot scripts, which are never kept.
	// See LaunchTemplateUserData and NodeClassUserData.
	UserData Table[UserData]
	// Notices tell the operator how the data was read.
	Notices []string

	index
	statuses Table[Status]
	derived  sync.Map
	sharing  sharing
}

// Origin says which cluster a snapshot is of. Unknown parts are empty.
type Origin struct {
	Context   string `json:"context,omitempty"`
	Name      string `json:"name,omitempty"`
	Region    string `json:"region,omitempty"`
	Account   string `json:"account,omitempty"`
	Partition string `json:"partition,omitempty"`
}

// Title names the cluster with its account and region, or is empty if it has no name.
func (o Origin) Title() string {
	name := cmp.Or(o.Name, o.Context)
	if where := strings.Trim(o.Account+", "+o.Region, ", "); name != "" && where != "" {
		return name + " (" + where + ")"
	}
	return name
}

// Status reports how reading a source went.
func (s *Snapshot) Status(src Source) Status {
	if status := s.statuses.Get(string(src)); status != nil {
		return *status
	}
	return Status{State: Absent, Reason: string(src) + " was not read"}
}

// SetStatus records how reading a source went.
func (s *Snapshot) SetStatus(src Source, status Status) {
	s.statuses.Put("", string(src), &status)
}

// Has reports whether every one of the sources was read.
func (s *Snapshot) Has(sources ...Source) bool {
	for _, src := range sources {
		if s.Status(src).State != Read {
			return false
		}
	}
	return true
}

// Gaps gives the distinct reasons why any of the sources is unknown.
func (s *Snapshot) Gaps(sources ...Source) []string {
	var reasons []string
	seen := map[string]bool{}
	for _, src := range sources {
		if status := s.Status(src); !status.Known() && !seen[status.Reason] {
			seen[status.Reason] = true
			reasons = append(reasons, status.Reason)
		}
	}
	return reasons
}

// Derived builds a model of a sealed snapshot once, so that a view, its rules
// and a plan all share it. The model's type is the key.
func Derived[M any](s *Snapshot, build func(*Snapshot) M) M {
	once, _ := s.derived.LoadOrStore(reflect.TypeFor[M](), sync.OnceValue(func() M { return build(s) }))
	return once.(func() M)()
}

// SetKubeCaller records who the API server takes the caller to be, without the access key id among its extras.
func (s *Snapshot) SetKubeCaller(user authenticationv1.UserInfo) {
	maps.DeleteFunc(user.Extra, func(key string, _ authenticationv1.ExtraValue) bool {
		return key != "arn" && key != "canonicalArn" && key != "sessionName"
	})
	s.Kube.Caller = &user
}
