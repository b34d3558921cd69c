// Command release packs the binaries that `make dist` built, and renders the krew manifest from the archives.
// It runs at the top of the repository.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

// release is one version's archives. The manifest's template reads its exported fields.
type release struct {
	Version, Homepage, URL string
	Archives               []archive

	dist string
}

// krew upgrades by comparing versions, and refuses any of another form.
var semver = regexp.MustCompile(`^v\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?$`)

func run(args []string) error {
	if len(args) == 0 || args[0] != "pack" && args[0] != "manifest" {
		return errors.New("usage: release pack|manifest [FLAGS] OS/ARCH [OS/ARCH]")
	}
	var r release
	flags := flag.NewFlagSet(args[0], flag.ContinueOnError)
	flags.StringVar(&r.Version, "version", "", "the version, such as v1.2.3")
	flags.StringVar(&r.dist, "dist", "dist", "the folder of the binaries and archives")
	flags.StringVar(&r.Homepage, "homepage", "", "the project's address")
	flags.StringVar(&r.URL, "url", "", "the address of the folder that serves the archives")
	out := flags.String("o", "", "the manifest to write")
	if err := flags.Parse(args[1:]); err != nil {
		return err
	}
	if !semver.MatchString(r.Version) {
		return fmt.Errorf("krew takes no version %q: set VERSION to one such as v1.2.3", r.Version)
	}
	if err := r.addArchives(flags.Args()); err != nil {
		return err
	}
	if args[0] == "pack" {
		return r.pack()
	}
	return r.writeManifest(*out)
}

func (r *release) addArchives(platforms []string) error {
	if len(platforms) == 0 {
		return errors.New("no platform is named: set PLATFORMS to host, or to pairs such as linux/amd64")
	}
	for _, platform := range platforms {
		goos, arch, ok := strings.Cut(platform, "/")
		if !ok {
			return fmt.Errorf("%q is not a platform such as linux/amd64", platform)
		}
		r.Archives = append(r.Archives, newArchive(r.Version, goos, arch))
	}
	return nil
}
