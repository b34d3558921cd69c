package cluster

import (
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	asgtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"
)

// AWS is the AWS half of a snapshot, in the SDK's types. Tables are keyed by
// name or id. An object that a table lacks is unknown even when its source was
// read: files may cover only some nodes, and an instance may be in another account.
type AWS struct {
	Caller  *Caller
	Cluster *ekstypes.Cluster

	Nodegroups      Table[ekstypes.Nodegroup]
	FargateProfiles Table[ekstypes.FargateProfile]
	Addons          Table[ekstypes.Addon]
	AddonVersions   Table[ekstypes.AddonInfo]
	ClusterVersions Table[ekstypes.ClusterVersionInformation]
	Insights        Table[ekstypes.Insight]
	// AccessEntries and AccessPolicies are keyed by principal ARN.
	AccessEntries  Table[ekstypes.AccessEntry]
	AccessPolicies Table[EntryPolicies]
	// PodIdentities are found with In(namespace, serviceAccount). A listing alone gives no RoleArn.
	PodIdentities Table[ekstypes.PodIdentityAssociation]

	Instances     Table[ec2types.Instance]
	InstanceTypes Table[ec2types.InstanceTypeInfo]
	// Subnets and Interfaces are all those of the cluster's VPC.
	Subnets      Table[ec2types.Subnet]
	Interfaces   Table[ec2types.NetworkInterface]
	Reservations Table[ec2types.SubnetCidrReservation]
	// LaunchTemplates holds the pinned, default and latest versions; see LaunchTemplate.
	LaunchTemplates Table[ec2types.LaunchTemplateVersion]
	Images          Table[ec2types.Image]
	IMDSDefaults    *ec2types.InstanceMetadataDefaultsResponse
	ScalingGroups   Table[asgtypes.AutoScalingGroup]

	// Roles, Users and InstanceProfiles are keyed by lower-case name; see Snapshot.Role.
	Roles            Table[iamtypes.Role]
	Users            Table[iamtypes.User]
	InstanceProfiles Table[iamtypes.InstanceProfile]
	RolePolicies     Table[RolePolicies]
	// OIDCProviders are keyed by ARN.
	OIDCProviders Table[iamtypes.OpenIDConnectProviderListEntry]
	// Deleted holds what IAM said does not exist, as "role/name" or "user/name" in lower case.
	Deleted Table[string]
}

// Caller is the reply of sts:GetCallerIdentity.
type Caller struct {
	Account string
	Arn     string
	UserID  string `json:"UserId"`
}

// EntryPolicies are the access policies of one access entry.
type EntryPolicies struct {
	PrincipalArn             string
	AssociatedAccessPolicies []ekstypes.AssociatedAccessPolicy
}

// RolePolicies are the managed policies attached to one role.
type RolePolicies struct {
	// RoleName is empty in a reply of the AWS CLI, which is then taken to be the cluster role's.
	RoleName         string
	AttachedPolicies []iamtypes.AttachedPolicy
}

// AddAWS trims an object, given as a pointer to one of the types in AWS, and takes it into the snapshot.
func (s *Snapshot) AddAWS(obj any) {
	if !s.addEKS(obj) && !s.addEC2(obj) && !s.addIAM(obj) {
		panic("cluster: no table for this AWS type")
	}
}

func (s *Snapshot) addEKS(obj any) bool {
	a := &s.AWS
	switch v := obj.(type) {
	case *ekstypes.Cluster:
		v.ClientRequestToken, v.ConnectorConfig, v.Tags = nil, nil, keptTags(v.Tags)
		a.Cluster = v
	case *ekstypes.Nodegroup:
		v.Tags = keptTags(v.Tags)
		put(&a.Nodegroups, v.NodegroupName, v)
	case *ekstypes.FargateProfile:
		v.Tags = nil
		put(&a.FargateProfiles, v.FargateProfileName, v)
	case *ekstypes.Addon:
		v.ConfigurationValues, v.Tags = nil, nil
		put(&a.Addons, v.AddonName, v)
	case *ekstypes.AddonInfo:
		s.addAddonVersions(v)
	case *ekstypes.ClusterVersionInformation:
		v.ControlPlaneComponentConfig, v.ControlPlaneScalingTiers = nil, nil
		put(&a.ClusterVersions, v.ClusterVersion, v)
	case *ekstypes.Insight:
		// A listing's summary must not replace the full description.
		if v.Recommendation != nil || a.Insights.Get(aws.ToString(v.Id)) == nil {
			put(&a.Insights, v.Id, v)
		}
	case *ekstypes.AccessEntry:
		v.Tags = keptTags(v.Tags)
		put(&a.AccessEntries, v.PrincipalArn, v)
	case *EntryPolicies:
		put(&a.AccessPolicies, &v.PrincipalArn, v)
	case *ekstypes.PodIdentityAssociation:
		v.ExternalId, v.Policy, v.Tags = nil, nil, nil
		namespace, account := aws.ToString(v.Namespace), aws.ToString(v.ServiceAccount)
		if v.RoleArn != nil || a.PodIdentities.In(namespace, account) == nil {
			a.PodIdentities.Put(namespace, account, v)
		}
	default:
		return false
	}
	return true
}

// One add-on's versions can come in several pages or files.
func (s *Snapshot) addAddonVersions(info *ekstypes.AddonInfo) {
	if known := s.AWS.AddonVersions.Get(aws.ToString(info.AddonName)); known != nil {
		info.AddonVersions = append(known.AddonVersions, info.AddonVersions...)
	}
	put(&s.AWS.AddonVersions, info.AddonName, info)
}

func (s *Snapshot) addEC2(obj any) bool {
	a := &s.AWS
	switch v := obj.(type) {
	case *ec2types.Instance:
		trimInstance(v)
		put(&a.Instances, v.InstanceId, v)
	case *ec2types.InstanceTypeInfo:
		a.InstanceTypes.Put("", string(v.InstanceType), v)
	case *ec2types.Subnet:
		// NodeClasses select subnets by any tag, so the tags wait for trimSubnetTags.
		put(&a.Subnets, v.SubnetId, v)
	case *ec2types.NetworkInterface:
		trimInterface(v)
		put(&a.Interfaces, v.NetworkInterfaceId, v)
	case *ec2types.SubnetCidrReservation:
		v.Tags = nil
		a.Reservations.Put(aws.ToString(v.SubnetId), aws.ToString(v.Cidr), v)
	case *ec2types.LaunchTemplateVersion:
		if data := v.LaunchTemplateData; data != nil {
			s.noteUserData(templateKey(v), aws.ToString(data.UserData))
			data.UserData, data.TagSpecifications = nil, nil
		}
		a.LaunchTemplates.Put("", templateKey(v), v)
	case *ec2types.Image:
		put(&a.Images, v.ImageId, &ec2types.Image{ImageId: v.ImageId, Name: v.Name, ImdsSupport: v.ImdsSupport, Architecture: v.Architecture})
	case *ec2types.InstanceMetadataDefaultsResponse:
		a.IMDSDefaults = v
	case *asgtypes.AutoScalingGroup:
		v.Tags = slices.DeleteFunc(v.Tags, func(t asgtypes.TagDescription) bool { return !keepsTag(aws.ToString(t.Key)) })
		put(&a.ScalingGroups, v.AutoScalingGroupName, v)
	default:
		return false
	}
	return true
}

func put[T any](table *Table[T], name *string, item *T) { table.Put("", aws.ToString(name), item) }

func trimInstance(instance *ec2types.Instance) {
	instance.Tags = keptEC2Tags(instance.Tags)
	instance.ClientToken, instance.BlockDeviceMappings = nil, nil
	for i := range instance.NetworkInterfaces {
		addresses := instance.NetworkInterfaces[i].PrivateIpAddresses
		for j := range addresses {
			addresses[j].PrivateDnsName, addresses[j].Association = nil, nil
		}
	}
}

func trimInterface(eni *ec2types.NetworkInterface) {
	eni.TagSet = keptEC2Tags(eni.TagSet)
	for i := range eni.PrivateIpAddresses {
		eni.PrivateIpAddresses[i].PrivateDnsName, eni.PrivateIpAddresses[i].Association = nil, nil
	}
}

// trimSubnetTags runs once everything is read, when it is known which tags the NodeClasses select by.
func (s *Snapshot) trimSubnetTags() {
	var terms []SelectorTerm
	for _, class := range s.Kube.EC2NodeClasses.All() {
		terms = append(terms, class.Spec.SubnetSelectorTerms...)
	}
	for _, class := range s.Kube.AutoNodeClasses.All() {
		terms = slices.Concat(terms, class.Spec.SubnetSelectorTerms, class.Spec.PodSubnetSelectorTerms)
	}
	selected := map[string]string{"Name": ""}
	for _, term := range terms {
		maps.Copy(selected, term.Tags)
	}
	for _, subnet := range s.AWS.Subnets.All() {
		subnet.Tags = slices.DeleteFunc(subnet.Tags, func(t ec2types.Tag) bool {
			_, isSelected := selected[aws.ToString(t.Key)]
			return !isSelected && !keepsTag(aws.ToString(t.Key))
		})
	}
}

// keepsTag is true for the tags that AWS, Kubernetes controllers and this tool give a meaning.
func keepsTag(key string) bool {
	return hasAnyPrefix(key, "aws:", "eks:", MarkPrefix) ||
		containsAny(key, "kubernetes.io/", "k8s.", "karpenter.", "eksctl.io/", "eks.amazonaws.com/")
}

func keptTags(tags map[string]string) map[string]string {
	maps.DeleteFunc(tags, func(key, _ string) bool { return !keepsTag(key) })
	return tags
}

func keptEC2Tags(tags []ec2types.Tag) []ec2types.Tag {
	return slices.DeleteFunc(tags, func(t ec2types.Tag) bool { return !keepsTag(aws.ToString(t.Key)) })
}

// Tag gives the value of an EC2 tag and whether it is there.
func Tag(tags []ec2types.Tag, key string) (string, bool) {
	for _, tag := range tags {
		if aws.ToString(tag.Key) == key {
			return aws.ToString(tag.Value), true
		}
	}
	return "", false
}
