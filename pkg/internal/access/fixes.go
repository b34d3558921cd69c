package access

import (
	"cmp"
	"fmt"

	"github.com/kubectl-eks/kubectl-eks/pkg/internal/cluster"
	"github.com/kubectl-eks/kubectl-eks/pkg/internal/words"
)

func migrateCommand(args ...string) string {
	return words.Command(append([]string{"kubectl", "eks", "access", "migrate"}, args...)...)
}

// editHint says where mappings are changed. EKS Anywhere overwrites edits to aws-auth.
func (m *model) editHint() string {
	if m.snap.IsAnywhere() {
		return "in the cluster's AWSIamConfig or the IAMIdentityMapping"
	}
	return "with " + words.Command("kubectl", "edit", "-n", "kube-system", "configmap/aws-auth")
}

func (m *model) createCommand(p *principal, entryType string) string {
	return m.snap.EKSCommand("create-access-entry", "--principal-arn", p.id.ARN(), "--type", entryType)
}

func (m *model) deleteCommand(entry *Entry) string {
	return m.snap.EKSCommand("delete-access-entry", "--principal-arn", entry.PrincipalARN)
}

func (m *model) attachCommand(p *principal, policyName string) string {
	return m.snap.EKSCommand("associate-access-policy", "--principal-arn", p.id.ARN(), "--policy-arn", m.policy(policyName).ARN, "--access-scope", "type=cluster")
}

func (m *model) enableEntriesCommand() string {
	return m.snap.AWSCommand("eks", "update-cluster-config", "--name", cmp.Or(m.snap.Origin.Name, "CLUSTER"), "--access-config", "authenticationMode="+string(ModeBoth))
}

// admitFix says how to let a role's nodes in.
func (m *model) admitFix(p *principal, n need) string {
	fix := "Create its entry: " + m.createCommand(p, n.entryType())
	switch {
	case p.existence == cluster.Deleted:
		return "Move the nodes to a role that exists, or create this one again and give it a new access entry."
	case m.mode == ModeConfigMap && n != needAuto:
		username, groups := nodeIdentity(n.entryType())
		return fmt.Sprintf("Map %s in mapRoles to the username %s and the groups %s, %s.", p.id.canonical(), username, words.List(groups), m.editHint())
	case m.mode == ModeConfigMap:
		fix = "Turn access entries on with " + migrateCommand() + ". " + fix
	case p.entry != nil:
		fix = "Replace the entry: " + m.deleteCommand(p.entry) + " then " + m.createCommand(p, n.entryType())
	}
	if n == needAuto {
		fix += " then " + m.attachCommand(p, autoNodePolicy)
	}
	return fix
}
