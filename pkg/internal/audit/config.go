package audit

import (
	"io"
	"time"

	"go.yaml.in/yaml/v3"
)

// ReadConfig reads a config file, which is UTF-8 by now.
func ReadConfig(name string, r io.Reader, rules []Rule) (Config, error) {
	s, root, _ := openStored(name, r, "docs/ci.md shows a config file", "AuditConfig", "")
	top := s.mapping(root, "apiVersion", "kind", "only", "ignore")
	var config Config
	for _, node := range s.list(top.values["only"]) {
		config.Only = append(config.Only, s.only(node, rules))
	}
	for _, node := range s.list(top.values["ignore"]) {
		config.Ignore = append(config.Ignore, s.ignore(node, rules))
	}
	return config, s.err
}

// only takes an entry written as the flag's value, or with the keys of an ignore.
func (s *stored) only(node *yaml.Node, rules []Rule) Selector {
	if node.Kind == yaml.MappingNode {
		return s.selector(s.mapping(node, "rule", "object"), rules)
	}
	selector, err := ParseSelector(s.text(node), rules)
	if err != nil {
		s.fail(node, "%v", err)
	}
	return selector
}

func (s *stored) selector(m mapping, rules []Rule) Selector {
	selector, err := newSelector(s.required(m, "rule"), s.optional(m, "object"), rules)
	if err != nil {
		s.fail(m.node, "%v", err)
	}
	return selector
}

func (s *stored) ignore(node *yaml.Node, rules []Rule) Ignore {
	if node.Kind == yaml.ScalarNode {
		s.fail(node, "an ignore has a rule and a reason, as in `- {rule: nodes/al2, reason: moving in March}`")
	}
	m := s.mapping(node, "rule", "object", "cluster", "reason", "expires")
	ig := Ignore{
		Selector: s.selector(m, rules), Cluster: s.optional(m, "cluster"),
		Reason: s.required(m, "reason"), Expires: s.optional(m, "expires"), Place: s.place(node),
	}
	// Tools that rewrite YAML turn a date into its midnight.
	for _, layout := range []string{time.DateOnly, "2006-01-02T00:00:00Z"} {
		if day, err := time.Parse(layout, ig.Expires); err == nil {
			ig.Expires = day.Format(time.DateOnly)
			return ig
		}
	}
	if ig.Expires != "" {
		s.fail(m.values["expires"], "expires is %q: write a date as YYYY-MM-DD", ig.Expires)
	}
	return ig
}
