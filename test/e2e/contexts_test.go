package e2e_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/kubectl-eks/kubectl-eks/test/lab"
	"github.com/kubectl-eks/kubectl-eks/test/lab/fakeaws"
)

type fleetOutput struct {
	Kind     string
	Clusters []struct {
		Context string
		Error   string
		Audit   *struct {
			Cluster  struct{ Name string }
			Findings []struct{ Rule string }
		}
	}
}

// fleetShell has four contexts: two that reach the lab, each with an AWS profile and a region of its own, and two that fail.
func fleetShell(t *testing.T, l *lab.Lab) lab.Shell {
	t.Helper()
	kubeconfig := l.EditKubeconfig(t, func(config *api.Config) {
		current := config.CurrentContext
		server, token := config.Clusters[current], config.AuthInfos[current].Token
		config.Contexts, config.CurrentContext = map[string]*api.Context{}, ""
		for name, region := range map[string]string{"ireland": "eu-west-1", "ohio": "us-east-2"} {
			entry := "arn:aws:eks:" + region + ":111122223333:cluster/shop-prod"
			config.Clusters[entry] = server
			config.AuthInfos[name] = &api.AuthInfo{Exec: &api.ExecConfig{
				APIVersion: "client.authentication.k8s.io/v1", Command: "echo", InteractiveMode: api.NeverExecInteractiveMode,
				Args: []string{`{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "` + token + `"}}`},
				Env:  []api.ExecEnvVar{{Name: "AWS_PROFILE", Value: name}},
			}}
			config.Contexts[name] = &api.Context{Cluster: entry, AuthInfo: name}
		}
		config.Clusters["dead"] = &api.Cluster{Server: "https://127.0.0.1:1"}
		config.AuthInfos["rejected"] = &api.AuthInfo{Token: "rejected"}
		config.Contexts["dead"] = &api.Context{Cluster: "dead", AuthInfo: current}
		config.Contexts["rejected"] = &api.Context{Cluster: current, AuthInfo: "rejected"}
	})
	credentials := filepath.Join(t.TempDir(), "credentials")
	profiles := "[ireland]\naws_access_key_id = IRELAND\naws_secret_access_key = x\n[ohio]\naws_access_key_id = OHIO\naws_secret_access_key = x\n"
	if err := os.WriteFile(credentials, []byte(profiles), 0o600); err != nil {
		t.Fatal(err)
	}
	return l.With("KUBECONFIG="+kubeconfig, "AWS_SHARED_CREDENTIALS_FILE="+credentials, "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
}

func TestAuditOfSeveralContexts(t *testing.T) {
	t.Parallel()
	l := lab.Start(t, lab.Options{Scenario: lab.Sample(), NoScheduler: true, NoControllerManager: true, NoKubelet: true})
	shell := fleetShell(t, l)
	audit := func(t *testing.T, code int, args string, phrases ...string) lab.Result {
		t.Helper()
		result := shell.Run(append([]string{"audit"}, strings.Fields(args)...)...)
		text := strings.Join(strings.Fields(result.Stdout+result.Stderr), " ")
		if result.Code != code || slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(text, phrase) }) {
			t.Errorf("audit %s: want exit %d and %q, got %s", args, code, phrases, result)
		}
		return result
	}

	t.Run("dead clusters do not sink the rest", func(t *testing.T) {
		var fleet fleetOutput
		result := audit(t, 3, "--all-contexts -o json", "error: dead: cannot reach", "Unauthorized")
		if err := json.Unmarshal([]byte(result.Stdout), &fleet); err != nil || fleet.Kind != "AuditList" || len(fleet.Clusters) != 4 {
			t.Fatal(err, result)
		}
		dead, live := fleet.Clusters[0], fleet.Clusters[1]
		if dead.Context != "dead" || dead.Audit != nil || dead.Error == "" || live.Audit.Cluster.Name != "shop-prod" || len(live.Audit.Findings) == 0 {
			t.Error(result)
		}
	})

	t.Run("each context has its own profile and region, and they run at once", func(t *testing.T) {
		l.AWS.Reset()
		var both sync.WaitGroup
		both.Add(2)
		met := make(chan struct{})
		go func() { both.Wait(); close(met) }()
		var arrived sync.Map
		defer l.AWS.Intercept("sts:GetCallerIdentity", func(call fakeaws.Call) *fakeaws.Error {
			if _, again := arrived.LoadOrStore(call.AccessKey, true); !again {
				both.Done()
			}
			select {
			case <-met:
			case <-time.After(25 * time.Second):
				t.Error("one context waited for the other to end")
			}
			return nil
		})()
		audit(t, 3, "--contexts ireland,ohio", "Audit of 2 contexts CONTEXT", "== ohio")
		var seen []string
		for _, call := range l.AWS.Calls("eks:*") {
			seen = append(seen, call.AccessKey+" "+call.Region)
		}
		if seen = slices.Compact(slices.Sorted(slices.Values(seen))); !slices.Equal(seen, []string{"IRELAND eu-west-1", "OHIO us-east-2"}) {
			t.Errorf("EKS was called as %q", seen)
		}
	})

	t.Run("a dead cluster is never a pass", func(t *testing.T) {
		audit(t, 0, "--contexts ireland --only nodes/al2")
		audit(t, 4, "--contexts ireland,dead --only nodes/al2", "1 could NOT be audited")
		audit(t, 4, "--contexts ireland,misspelt --only nodes/al2 --fail-on never -o markdown", `no context "misspelt"`)
		audit(t, 1, "--contexts dead,rejected --fail-on never -o sarif", `"executionSuccessful": false`)
		audit(t, 3, "--contexts ireland,dead -o html", "NOT AUDITED", "Who can get in")
	})

	t.Run("one baseline serves them all", func(t *testing.T) {
		const gate = " --only nodes/al2 --fail-on warning"
		baseline := filepath.Join(t.TempDir(), "baseline.json")
		if err := os.WriteFile(baseline, []byte(audit(t, 3, "--all-contexts -o json"+gate).Stdout), 0o600); err != nil {
			t.Fatal(err)
		}
		audit(t, 0, "--contexts ireland,ohio --baseline "+baseline+gate, "nothing new")
		audit(t, 0, "--context ireland --baseline "+baseline+gate, "0 new, 1 known")
	})
}
