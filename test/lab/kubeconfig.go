package lab

import (
	"crypto/rand"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/kubectl-eks/kubectl-eks/test/lab/fakeaws"
)

// KubeconfigFor returns the path of a kubeconfig for another user, who may do only what RBAC grants.
func (l *Lab) KubeconfigFor(t testing.TB, user string, groups ...string) string {
	t.Helper()
	return l.kubeconfigWithToken(t, l.Token(authenticationv1.UserInfo{Username: user, Groups: groups}))
}

// RejectedKubeconfig returns the path of a kubeconfig whose token the API server answers with 401.
func (l *Lab) RejectedKubeconfig(t testing.TB) string {
	t.Helper()
	return l.kubeconfigWithToken(t, "rejected")
}

func (l *Lab) kubeconfigWithToken(t testing.TB, token string) string {
	t.Helper()
	return l.EditKubeconfig(t, func(config *api.Config) { config.AuthInfos[config.CurrentContext].Token = token })
}

// EditKubeconfig returns the path of a changed copy of the administrator's
// kubeconfig. Its cluster, user and context are all named config.CurrentContext.
func (l *Lab) EditKubeconfig(t testing.TB, edit func(config *api.Config)) string {
	t.Helper()
	path, err := l.writeKubeconfig(edit)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// writeKubeconfig names everything by the cluster's ARN, as `aws eks update-kubeconfig` does.
// With no such cluster in the scenario, the name is "lab".
func (l *Lab) writeKubeconfig(edit func(*api.Config)) (string, error) {
	name := "lab"
	l.AWS.Update(func(s *fakeaws.State) {
		if cluster := s.Cluster(); cluster != nil && cluster.Arn != nil {
			name = *cluster.Arn
		}
	})
	config := api.NewConfig()
	config.Clusters[name] = &api.Cluster{Server: l.Config.Host, CertificateAuthorityData: l.identity.cert}
	config.AuthInfos[name] = &api.AuthInfo{Token: l.identity.token}
	config.Contexts[name] = &api.Context{Cluster: name, AuthInfo: name}
	config.CurrentContext = name
	path := l.path("kubeconfig")
	if edit != nil {
		edit(config)
		path += "-" + rand.Text()
	}
	return path, clientcmd.WriteToFile(*config, path)
}
