package audit

import (
	"slices"
	"time"

	"github.com/kubectl-eks/kubectl-eks/pkg/internal/cluster"
)

// Ignore sets findings aside. Without an object it also excuses its rules from being checked.
type Ignore struct {
	Selector

	// Cluster, if set, limits it to the cluster or context of that name.
	Cluster string `json:"cluster,omitempty"`
	Reason  string `json:"reason,omitempty"`
	// Expires is the last day, in UTC, on which it applies.
	Expires string `json:"expires,omitempty"`
	// Place is its line in a config file, or empty for a flag.
	Place string `json:"place,omitempty"`
}

// IgnoreState is what became of an ignore in one audit.
type IgnoreState string

// The states of an ignore.
const (
	Applied   IgnoreState = "applied"
	Unmatched IgnoreState = "unmatched"
	// Untested matched nothing, but its rule was not fully checked.
	Untested IgnoreState = "untested"
	Expired  IgnoreState = "expired"
)

// IgnoreUse is an ignore with its outcome.
type IgnoreUse struct {
	Ignore

	State IgnoreState `json:"state"`
}

// IgnoredFinding is a finding that no longer counts, and why.
type IgnoredFinding struct {
	Finding

	Reason string `json:"reason,omitempty"`
}

func (ig Ignore) hasExpired(now time.Time) bool {
	return ig.Expires != "" && now.UTC().Format(time.DateOnly) > ig.Expires
}

// concerns is false of a config file's ignores for other clusters and other audits: one file serves them all.
func (ig Ignore) concerns(origin cluster.Origin, rules []Rule) bool {
	if ig.Cluster != "" && ig.Cluster != origin.Name && ig.Cluster != origin.Context {
		return false
	}
	return ig.Place == "" || slices.ContainsFunc(rules, func(r Rule) bool { return ig.covers(r.ID) })
}

func (r *Report) applyIgnores(ignores []Ignore, rules []Rule, now time.Time) {
	var live []Ignore
	for _, ig := range ignores {
		if !ig.concerns(r.Cluster, rules) {
			continue
		}
		use := IgnoreUse{Ignore: ig, State: Unmatched}
		switch {
		case ig.hasExpired(now):
			use.State = Expired
		case slices.ContainsFunc(r.Findings, ig.matches) || slices.ContainsFunc(r.NotChecked, ig.excuses):
			use.State, live = Applied, append(live, ig)
		case slices.ContainsFunc(r.NotChecked, func(s Skipped) bool { return ig.covers(s.Rule) }):
			use.State = Untested
		}
		r.Ignores = append(r.Ignores, use)
	}
	for _, ig := range live {
		r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) bool {
			if ig.matches(f) {
				r.Ignored = append(r.Ignored, IgnoredFinding{Finding: f, Reason: ig.Reason})
			}
			return ig.matches(f)
		})
		r.NotChecked = slices.DeleteFunc(r.NotChecked, func(s Skipped) bool {
			if ig.excuses(s) {
				r.Excused = append(r.Excused, s)
			}
			return ig.excuses(s)
		})
	}
}

func (ig Ignore) excuses(s Skipped) bool { return ig.Object == "" && ig.covers(s.Rule) }

// Remarks says what needs tidying among the ignores. One that applied in any of the reports has matched.
func Remarks(reports ...*Report) []string {
	var uses []IgnoreUse
	for _, r := range reports {
		uses = append(uses, r.Ignores...)
	}
	var remarks []string
	for _, use := range uses {
		applied := slices.Contains(uses, IgnoreUse{Ignore: use.Ignore, State: Applied})
		if remark := use.remark(); !applied && !slices.Contains(remarks, remark) {
			remarks = append(remarks, remark)
		}
	}
	return remarks
}

func (use IgnoreUse) remark() string {
	name := "--ignore " + use.String()
	if use.Place != "" {
		name = "the ignore of " + use.String() + " (" + use.Place + ")"
	}
	switch use.State {
	case Expired:
		return name + " expired on " + use.Expires + " and no longer applies: fix what it covered, or renew or remove it"
	case Untested:
		return name + " matches nothing, though its rule was not fully checked"
	default:
		return name + " matches nothing: check its object, or remove it if the fault is gone"
	}
}
