package capacity

import (
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/kubectl-eks/kubectl-eks/pkg/internal/cluster"
)

// attachGrace is how long a new ENI may wait to be attached.
const attachGrace = 5 * time.Minute

// isLeaked is true of an ENI that was made for a node and is attached to none.
func (m *Model) isLeaked(eni *ec2types.NetworkInterface) bool {
	description := aws.ToString(eni.Description)
	if eni.Status != ec2types.NetworkInterfaceStatusAvailable || !strings.HasPrefix(description, cniDescription) && description != trunkDescription {
		return false
	}
	value, _ := cluster.Tag(eni.TagSet, tagCreatedAt)
	created, err := time.Parse(time.RFC3339, value)
	return err != nil || m.snap.TakenAt.Sub(created) > attachGrace
}
