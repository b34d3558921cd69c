package cmd

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/kubectl-eks/kubectl-eks/pkg/internal/render"
)

// version is set by the linker in builds that make runs.
var version string

type buildInfo struct {
	Version  string `json:"version"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func currentBuild() buildInfo {
	build := buildInfo{Version: version, Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		build.Version = info.Main.Version
	}
	return build
}

func newVersion(a *app) *cobra.Command {
	var format format
	cmd := &cobra.Command{
		Use:     "version",
		Short:   "Print the plugin's version",
		Example: "  kubectl eks version -o json",
		Args:    arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			build := currentBuild()
			return a.print(format, "Version", build, func(p *render.Printer) {
				p.Line(render.Plain, "kubectl eks %s (%s, %s)", build.Version, build.Go, build.Platform)
			})
		},
	}
	format.addFlag(cmd)
	return cmd
}
