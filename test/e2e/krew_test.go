package e2e_test

import (
	"bytes"
	"debug/buildinfo"
	"debug/elf"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/kubectl-eks/kubectl-eks/test/lab"
)

// desk is a user's machine, outside the checkout: kubectl, krew and git, and no kubeconfig or credentials.
type desk struct {
	t                    *testing.T
	home, root, checkout string
	path                 string
}

func newDesk(t *testing.T) *desk {
	checkout, err := lab.Root()
	if err != nil {
		t.Fatal(err)
	}
	kubectl, err := lab.Binaries(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	d := &desk{t: t, home: t.TempDir(), checkout: checkout, path: os.Getenv("PATH")}
	d.root = filepath.Join(d.home, "krew")
	tools := strings.TrimSpace(d.make(0, "krew-tools").Stdout)
	d.path = strings.Join([]string{filepath.Join(d.root, "bin"), filepath.Join(d.home, ".local", "bin"), tools, kubectl, d.path}, string(filepath.ListSeparator))
	return d
}

func (d *desk) run(code int, cmd *exec.Cmd, phrases []string) lab.Result {
	d.t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.Env = append(cmd.Env, "PATH="+d.path, "KREW_ROOT="+d.root, "KREW_NO_UPGRADE_CHECK=1")
	if err := cmd.Run(); cmd.ProcessState == nil {
		d.t.Fatal(err)
	}
	result := lab.Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
	expect(d.t, result, code, phrases...)
	return result
}

func (d *desk) sh(code int, script string, phrases ...string) lab.Result {
	d.t.Helper()
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir = d.home
	cmd.Env = []string{
		"HOME=" + d.home, "AWS_EC2_METADATA_DISABLED=true", "AWS_ENDPOINT_URL=http://127.0.0.1:1",
		"GIT_AUTHOR_NAME=ci-bot", "GIT_COMMITTER_NAME=ci-bot", "EMAIL=ci-bot@example.com",
	}
	return d.run(code, cmd, phrases)
}

// make keeps the environment, for Go's caches.
func (d *desk) make(code int, args ...string) lab.Result {
	d.t.Helper()
	cmd := exec.Command("make", append([]string{"--silent", "--no-print-directory", "-C", d.checkout}, args...)...)
	cmd.Env = append(os.Environ(), "MAKEFLAGS=", "GOBIN="+filepath.Join(d.home, ".local", "bin"))
	return d.run(code, cmd, nil)
}

// publish releases a version into the folder that is served, and commits its manifest to the index.
func (d *desk) publish(version, url string) {
	d.t.Helper()
	d.make(0, "dist", "manifest", "PLATFORMS=host", "VERSION="+version, "DOWNLOAD_URL="+url,
		"DIST="+filepath.Join(d.home, "served"), "MANIFEST="+filepath.Join(d.home, "index", "plugins", "eks.yaml"))
	d.sh(0, "cd index && git init -q && git add plugins && git commit -qm "+version)
}

func (d *desk) read(name string) []byte {
	d.t.Helper()
	data, err := os.ReadFile(filepath.Join(d.home, name))
	if err != nil {
		d.t.Fatal(err)
	}
	return data
}

// TestKrew is not parallel, as its builds would starve the control planes of other tests.
func TestKrew(t *testing.T) {
	d := newDesk(t)
	server := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(d.home, "served"))))
	defer server.Close()

	expect(t, d.make(2, "krew-install"), 2, "kubectl krew update")
	// krew wants a default index, and would fetch its own from GitHub.
	d.sh(0, `git init -q default && git -C default commit -q --allow-empty -m Start && kubectl krew index add default "file://$HOME/default"`)

	d.publish("v0.0.1", server.URL)
	d.sh(0, "validate-krew-manifest -manifest index/plugins/eks.yaml")
	d.sh(0, `kubectl krew index add team "file://$HOME/index"`)
	installed := d.sh(0, "kubectl krew install team/eks", "Installed plugin: eks")
	d.sh(0, "kubectl eks version && kubectl eks --help", "kubectl eks v0.0.1", "drain-to")
	d.sh(3, "kubectl eks audit --demo", "nodes/al2")
	d.sh(0, "cat krew/store/eks/v0.0.1/LICENSE", "Apache License")
	wantPortable(t, d.read("krew/bin/kubectl-eks"), d.checkout)

	// The link is made with the very command that krew showed.
	_, link, _ := strings.Cut(installed.Stderr, "mkdir -p ")
	link, _, _ = strings.Cut(link, "\n")
	d.sh(0, "mkdir -p "+link+" && kubectl __complete eks dra", "drain-to")

	d.publish("v0.0.2", server.URL)
	d.sh(0, "kubectl krew upgrade && kubectl eks version && kubectl __complete eks dra", "kubectl eks v0.0.2", "drain-to")
	local := []string{"krew-install", "DIST=" + filepath.Join(d.home, "dist")}
	expect(t, d.make(2, local...), 2, "kubectl krew uninstall eks")
	d.sh(0, "kubectl eks version && kubectl krew uninstall eks", "kubectl eks v0.0.2")
	d.sh(1, "kubectl eks version", `unknown command "eks"`)

	d.sh(0, "echo >> served/kubectl-eks_v0.0.2_"+runtime.GOOS+"_"+runtime.GOARCH+".tar.gz")
	d.sh(1, "kubectl krew install team/eks", "checksum does not match")

	// A second build of one version gives the same bytes, and a later install replaces an earlier one.
	d.make(0, append(local, "VERSION=v0.0.2")...)
	if first, second := d.read("served/checksums.txt"), d.read("dist/local/checksums.txt"); !bytes.Equal(first, second) {
		t.Errorf("two builds differ:\n%s%s", first, second)
	}
	d.make(0, append(local, "VERSION=v0.0.3")...)
	d.sh(0, "kubectl eks version && kubectl __complete eks dra", "kubectl eks v0.0.3", "drain-to")
}

// wantPortable checks that a binary needs no C library, has no symbols, and holds no path of the machine that built it.
func wantPortable(t *testing.T, binary []byte, checkout string) {
	t.Helper()
	info, err := buildinfo.Read(bytes.NewReader(binary))
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(info.String(), "CGO_ENABLED=0") || bytes.Contains(binary, []byte(checkout+"/pkg/cmd")) {
		t.Errorf("the binary is tied to this machine: %v", info.Settings)
	}
	if file, err := elf.NewFile(bytes.NewReader(binary)); err == nil && (file.Section(".interp") != nil || file.Section(".symtab") != nil) {
		t.Error("the binary is not static and stripped")
	}
}

func TestMakeInstall(t *testing.T) {
	d := newDesk(t)
	d.make(0, "install")
	version := strings.TrimSpace(d.make(0, "version").Stdout)
	d.sh(0, "kubectl eks version && kubectl __complete eks dra", "kubectl eks "+version, "drain-to")
}
