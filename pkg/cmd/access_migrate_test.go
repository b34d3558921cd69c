package cmd

import (
	"slices"
	"testing"

	"github.com/spf13/cobra"
)

func TestOnlyGivenFlagsAreRepeated(t *testing.T) {
	cmd := &cobra.Command{}
	cmd.Flags().String("context", "", "")
	cmd.Flags().String("region", "eu-west-1", "")
	if err := cmd.ParseFlags([]string{"--context", "prod"}); err != nil {
		t.Fatal(err)
	}
	if got, want := givenFlags(cmd, "context", "region", "profile"), []string{"--context=prod"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
