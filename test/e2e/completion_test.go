package e2e_test

import (
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/kubectl-eks/kubectl-eks/test/lab"
)

// tab asks the real kubectl for the candidates of a line's last word, as a shell does.
func tab(t *testing.T, shell lab.Shell, line string) []string {
	t.Helper()
	result := shell.Kubectl(strings.Split("__completeNoDesc eks "+line, " ")...)
	lines := strings.Split(strings.TrimSpace(result.Stdout), "\n")
	// These lines are kubectl's own, and its shell scripts discard them. The plugin must add none.
	quiet := regexp.MustCompile(`^(\[Debug\] .*\n)*Completion ended with directive: \w+NoFileComp\n$`)
	if result.Code != 0 || !quiet.MatchString(result.Stderr) {
		t.Errorf("%q: %s", line, result)
	}
	return lines[:len(lines)-1]
}

func wantTab(t *testing.T, shell lab.Shell, line, want string) {
	t.Helper()
	if got := strings.Join(tab(t, shell, line), " "); got != want {
		t.Errorf("%q: got %q, want %q", line, got, want)
	}
}

func TestCompletion(t *testing.T) {
	t.Parallel()
	l := lab.Start(t, quietSample())
	if err := l.Apply("nodegroup: {clusterName: shop-prod, nodegroupName: empty}"); err != nil {
		t.Fatal(err)
	}
	bin := t.TempDir()
	for _, name := range []string{"kubectl-eks", "kubectl_complete-eks"} {
		if err := os.Symlink(lab.Binary(t), filepath.Join(bin, name)); err != nil {
			t.Fatal(err)
		}
	}
	shell := l.With("PATH=" + bin + string(filepath.ListSeparator) + os.Getenv("PATH"))
	// A busy machine must not make a live answer late.
	const patient = " --request-timeout 1m "

	t.Run("commands, flags and rules", func(t *testing.T) {
		if got := tab(t, shell, ""); !slices.Contains(got, "audit") || !slices.Contains(got, "drain-to") {
			t.Errorf("got %q", got)
		}
		wantTab(t, shell, "access mi", "migrate")
		wantTab(t, shell, "audit --fai", "--fail-on")
		wantTab(t, shell, "audit --for ", "access-entries al2023 auto-mode next")
		wantTab(t, shell, "explain nodes/al", "nodes/al2")
	})

	t.Run("live names", func(t *testing.T) {
		wantTab(t, shell, "capacity"+patient+"ip-10-0-32", "ip-10-0-32-25 ip-10-0-32-5 ip-10-0-32-55")
		wantTab(t, shell, "drain-to"+patient, "nodegroup/empty nodegroup/general-al2 nodegroup/general-al2023 nodepool/batch")
		wantTab(t, shell, "drain-to batch"+patient+"--from node/ip-10-0-16-4", "node/ip-10-0-16-45")
		wantTab(t, shell, "imds"+patient+"-n sh", "shop")
		wantTab(t, shell.With("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"), "access"+patient+"--without-nodegroup ", "general-al2 general-al2023")
	})

	t.Run("contexts", func(t *testing.T) {
		several := shell.With("KUBECONFIG=" + l.EditKubeconfig(t, func(config *api.Config) {
			for _, name := range []string{"stage-a", "stage-b", "stage-$(id)"} {
				config.Contexts[name] = config.Contexts[config.CurrentContext]
			}
			config.CurrentContext = ""
		}))
		wantTab(t, several, "nodes --context st", "stage-a stage-b")
		wantTab(t, several, "audit --contexts stage-a,stage-b", "stage-a,stage-b")
		wantTab(t, several, "drain-to --context stage-b"+patient+"ba", "batch")
	})

	t.Run("a cluster that does not answer", func(t *testing.T) { completeUnreachable(t, l, shell) })
}

func completeUnreachable(t *testing.T, l *lab.Lab, shell lab.Shell) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	wantTab(t, shell, "drain-to --server https://"+silent.Addr().String()+" ", "")
	wantTab(t, shell.With("KUBECONFIG="+os.DevNull), "drain-to ", "")
	wantTab(t, shell.With("KUBECONFIG="+l.RejectedKubeconfig(t)), "drain-to ", "")

	// The login lasts for as long as its script exists, so the completion ends only if it does not wait for it.
	login := writeFile(t, "login", "#!/bin/sh\necho 'Enter the MFA code:' >&2\nwhile [ -e \"$0\" ]; do sleep 1; done\n")
	wantTab(t, shell.With("KUBECONFIG="+l.EditKubeconfig(t, func(config *api.Config) {
		config.AuthInfos[config.CurrentContext] = &api.AuthInfo{
			Exec: &api.ExecConfig{APIVersion: "client.authentication.k8s.io/v1beta1", Command: login},
		}
	})), "drain-to ", "")

	defer l.AWS.Delay("*", time.Hour)()
	wantTab(t, shell, "drain-to --request-timeout 10s nodeg", "nodegroup/general-al2 nodegroup/general-al2023")
}
