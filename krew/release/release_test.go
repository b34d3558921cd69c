package main

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, path, text string, mode fs.FileMode) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), mode); err != nil {
		t.Fatal(err)
	}
}

// packed gives a folder of archives, made from stand-in binaries with this mode and time.
func packed(t *testing.T, mode fs.FileMode, at time.Time) string {
	t.Helper()
	dist := t.TempDir()
	for _, name := range []string{"linux/arm64/kubectl-eks", "windows/amd64/kubectl-eks.exe"} {
		write(t, filepath.Join(dist, name), name, mode)
		if err := os.Chtimes(filepath.Join(dist, name), at, at); err != nil {
			t.Fatal(err)
		}
	}
	if err := run([]string{"pack", "-version", "v1.2.3", "-dist", dist, "linux/arm64", "windows/amd64"}); err != nil {
		t.Fatal(err)
	}
	return dist
}

func render(dist, version string, platforms ...string) (string, error) {
	path := filepath.Join(dist, "eks.yaml")
	err := run(append([]string{"manifest", "-version", version, "-dist", dist, "-url", "https://example.com/v1/", "-o", path}, platforms...))
	text, _ := os.ReadFile(path)
	return string(text), err
}

func TestArchivesTakeNothingFromTheDisk(t *testing.T) {
	t.Chdir("../..")
	first, second := packed(t, 0o700, time.Now()), packed(t, 0o644, time.Unix(1e9, 0))
	if a, b := must(os.ReadFile(filepath.Join(first, checksumsName))), must(os.ReadFile(filepath.Join(second, checksumsName))); string(a) != string(b) {
		t.Errorf("the checksums differ:\n%s\n%s", a, b)
	}
	zipped := must(zip.OpenReader(filepath.Join(second, "kubectl-eks_v1.2.3_windows_amd64.zip")))
	defer zipped.Close()
	var members []string
	for _, file := range zipped.File {
		members = append(members, fmt.Sprint(file.Mode(), " ", file.Name))
	}
	if got := strings.Join(members, ", "); got != "-rw-r--r-- LICENSE, -rwxr-xr-x kubectl-eks.exe" {
		t.Errorf("the zip holds %s", got)
	}
}

func TestManifestHoldsTheArchivesChecksums(t *testing.T) {
	t.Chdir("../..")
	dist := packed(t, 0o700, time.Now())
	manifest := strings.Join(strings.Fields(must(render(dist, "v1.2.3", "linux/arm64", "windows/amd64"))), " ")
	for name, binary := range map[string]string{"kubectl-eks_v1.2.3_linux_arm64.tar.gz": "kubectl-eks", "kubectl-eks_v1.2.3_windows_amd64.zip": "kubectl-eks.exe"} {
		want := fmt.Sprintf("uri: https://example.com/v1/%s sha256: %q bin: %s", name, checksum(must(os.ReadFile(filepath.Join(dist, name)))), binary)
		if !strings.Contains(manifest, want) {
			t.Errorf("want %s in %s", want, manifest)
		}
	}
}

func TestManifestNeedsEveryArchiveAsItWasPacked(t *testing.T) {
	t.Chdir("../..")
	dist := packed(t, 0o700, time.Now())
	before := must(render(dist, "v1.2.3", "linux/arm64"))
	write(t, filepath.Join(dist, "kubectl-eks_v1.2.3_windows_amd64.zip"), "changed", 0o600)
	for _, c := range []struct{ name, version, platforms, want string }{
		{"a platform that was not built", "v1.2.3", "linux/arm64 darwin/arm64", "run `make dist`"},
		{"another version", "v1.2.4", "linux/arm64", "run `make dist`"},
		{"a changed archive", "v1.2.3", "windows/amd64", "does not match checksums.txt"},
		{"no v", "1.2.3", "linux/arm64", "such as v1.2.3"},
		{"no architecture", "v1.2.3", "linux", "not a platform"},
		{"no platform", "v1.2.3", "", "set PLATFORMS"},
	} {
		after, err := render(dist, c.version, strings.Fields(c.platforms)...)
		if err == nil || !strings.Contains(err.Error(), c.want) || after != before {
			t.Errorf("%s: want %q and the manifest kept, got %v and\n%s", c.name, c.want, err, after)
		}
	}
}
