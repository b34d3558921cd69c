package cmd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"
)

// enum is a flag that takes one of a list of values.
type enum[S ~string] struct {
	value   *S
	allowed []string
}

// enumFlag adds a flag that is validated and completed from one list, whose first value is the default.
func enumFlag[S ~string](cmd *cobra.Command, value *S, name, shorthand, usage string, allowed ...S) {
	e := enum[S]{value: value}
	for _, option := range allowed {
		e.allowed = append(e.allowed, string(option))
	}
	*value = allowed[0]
	cmd.Flags().VarP(e, name, shorthand, usage+": "+strings.Join(e.allowed, "|"))
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(e.allowed, cobra.ShellCompDirectiveNoFileComp))
}

func (e enum[S]) String() string { return string(*e.value) }
func (e enum[S]) Type() string   { return "string" }

func (e enum[S]) Set(text string) error {
	if !slices.Contains(e.allowed, text) {
		return fmt.Errorf("use one of %s", strings.Join(e.allowed, ", "))
	}
	*e.value = S(text)
	return nil
}

// selector is the value of -l. It selects everything until it is set.
type selector struct{ labels.Selector }

func (s *selector) addFlag(cmd *cobra.Command, usage string) {
	s.Selector = labels.Everything()
	cmd.Flags().VarP(s, "selector", "l", usage)
}

func (s *selector) Type() string { return "string" }

func (s *selector) Set(text string) error {
	parsed, err := labels.Parse(text)
	if err != nil {
		return fmt.Errorf("it is not a label selector such as key=value: %w", err)
	}
	s.Selector = parsed
	return nil
}
