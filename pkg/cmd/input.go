package cmd

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectl-eks/kubectl-eks/pkg/internal/cluster"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/demo"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/dump"
)

// input holds the flags that say what to read: the live cluster, files or the sample.
type input struct {
	files []string
	demo  bool
}

func (in *input) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVarP(&in.files, "filename", "f", nil, "Read a snapshot, or saved kubectl and AWS CLI output: a file, a folder or - (repeatable)")
	flags.BoolVar(&in.demo, "demo", false, "Read the built-in sample cluster")
}

func (in *input) isLive() bool { return len(in.files) == 0 && !in.demo }

// read gives a snapshot of the sources. Those that could not be read are unknown in it.
func (in *input) read(_ context.Context, a *app, sources []cluster.Source) (snap *cluster.Snapshot, err error) {
	opts := dump.Options{Sources: sources, Now: time.Now(), Stdin: a.In}
	switch {
	case in.demo && len(in.files) > 0:
		return nil, usagef("--demo and -f are two different clusters: give one of them")
	case in.demo:
		snap, err = dump.LoadFS(demo.Files(), opts)
	case len(in.files) > 0:
		snap, err = dump.Load(in.files, opts)
	default:
		err = errors.New("give -f or --demo")
	}
	if err != nil {
		return nil, err
	}
	for _, notice := range snap.Notices {
		a.notice(notice)
	}
	return snap, nil
}

// view is read for commands that have no list of unchecked rules: it says on stderr what is missing.
func (in *input) view(ctx context.Context, a *app, sources []cluster.Source) (*cluster.Snapshot, error) {
	snap, err := in.read(ctx, a, sources)
	if err != nil {
		return nil, err
	}
	for _, gap := range snap.Gaps(sources...) {
		a.notice("incomplete, as " + gap)
	}
	return snap, nil
}

// require fails if a source is unknown without which a command would print an empty, and so a wrong, answer.
func require(snap *cluster.Snapshot, sources ...cluster.Source) error {
	if gaps := snap.Gaps(sources...); len(gaps) > 0 {
		return errors.New(gaps[0])
	}
	return nil
}
