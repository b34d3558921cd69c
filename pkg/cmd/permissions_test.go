package cmd

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"
)

func TestEveryCommandThatReadsAClusterDeclaresItsNeeds(t *testing.T) {
	var reading []string
	for queue := []*cobra.Command{newRoot(&app{kube: genericclioptions.NewConfigFlags(false)})}; len(queue) > 0; queue = append(queue[1:], queue[0].Commands()...) {
		if queue[0].Flags().Lookup("demo") != nil {
			reading = append(reading, strings.TrimPrefix(queue[0].CommandPath(), "kubectl eks "))
		}
	}
	slices.Sort(reading)
	if diff := cmp.Diff(reading, slices.Sorted(maps.Keys(commandNeeds()))); diff != "" {
		t.Error(diff)
	}
}
