package cluster

// Sources in the AWS APIs.
const (
	AWSCaller       Source = "aws-caller"
	EKSCluster      Source = "eks-cluster"
	Nodegroups      Source = "nodegroups"
	FargateProfiles Source = "fargate-profiles"
	Addons          Source = "addons"
	AddonVersions   Source = "addon-versions"
	ClusterVersions Source = "cluster-versions"
	Insights        Source = "insights"
	// AccessEntries counts as read, and empty, in CONFIG_MAP mode. So does AccessPolicies.
	AccessEntries   Source = "access-entries"
	AccessPolicies  Source = "access-policies"
	PodIdentities   Source = "pod-identity-associations"
	Instances       Source = "instances"
	InstanceTypes   Source = "instance-types"
	Subnets         Source = "subnets"
	Interfaces      Source = "network-interfaces"
	Reservations    Source = "subnet-reservations"
	LaunchTemplates Source = "launch-templates"
	Images          Source = "images"
	IMDSDefaults    Source = "imds-defaults"
	ScalingGroups   Source = "auto-scaling-groups"
	// InstanceProfiles are those of the nodes, NodeClasses and launch templates.
	InstanceProfiles Source = "instance-profiles"
	// Principals are the IAM roles and users that the cluster, its nodes, aws-auth or an access entry name.
	Principals Source = "iam-principals"
	// WorkloadRoles are the IAM roles that service accounts and Pod Identity associations name.
	WorkloadRoles       Source = "iam-workload-roles"
	ClusterRolePolicies Source = "cluster-role-policies"
	OIDCProviders       Source = "oidc-providers"
)

// AWSSource describes how one AWS source is read.
type AWSSource struct {
	Source Source
	// Actions are the IAM permissions that reading it takes.
	Actions []string
	// CLI is the `aws` subcommand whose output supplies it as a file.
	CLI string
	// After are the sources that name what to ask for.
	After []Source
}

// AWSSources lists the AWS sources.
func AWSSources() []AWSSource {
	type actions = []string
	type after = []Source
	return []AWSSource{
		{Source: AWSCaller, CLI: "sts get-caller-identity"},
		{Source: EKSCluster, CLI: "eks describe-cluster", Actions: actions{"eks:DescribeCluster"}},
		{Source: Nodegroups, CLI: "eks describe-nodegroup", Actions: actions{"eks:ListNodegroups", "eks:DescribeNodegroup"}},
		{Source: FargateProfiles, CLI: "eks describe-fargate-profile", Actions: actions{"eks:ListFargateProfiles", "eks:DescribeFargateProfile"}},
		{Source: Addons, CLI: "eks describe-addon", Actions: actions{"eks:ListAddons", "eks:DescribeAddon"}},
		{Source: AddonVersions, CLI: "eks describe-addon-versions", Actions: actions{"eks:DescribeAddonVersions"}, After: after{Addons}},
		{Source: ClusterVersions, CLI: "eks describe-cluster-versions", Actions: actions{"eks:DescribeClusterVersions"}},
		{Source: Insights, CLI: "eks describe-insight", Actions: actions{"eks:ListInsights", "eks:DescribeInsight"}},
		{Source: AccessEntries, CLI: "eks describe-access-entry", Actions: actions{"eks:ListAccessEntries", "eks:DescribeAccessEntry"}},
		{Source: AccessPolicies, CLI: "eks list-associated-access-policies", Actions: actions{"eks:ListAssociatedAccessPolicies"}, After: after{AccessEntries}},
		{Source: PodIdentities, CLI: "eks list-pod-identity-associations", Actions: actions{"eks:ListPodIdentityAssociations", "eks:DescribePodIdentityAssociation"}},
		{Source: Instances, CLI: "ec2 describe-instances", Actions: actions{"ec2:DescribeInstances"}},
		{Source: InstanceTypes, CLI: "ec2 describe-instance-types", Actions: actions{"ec2:DescribeInstanceTypes"}, After: after{Instances, Nodegroups}},
		{Source: Subnets, CLI: "ec2 describe-subnets", Actions: actions{"ec2:DescribeSubnets"}, After: after{Instances}},
		{Source: Interfaces, CLI: "ec2 describe-network-interfaces", Actions: actions{"ec2:DescribeNetworkInterfaces"}, After: after{Instances}},
		{Source: Reservations, CLI: "ec2 get-subnet-cidr-reservations", Actions: actions{"ec2:GetSubnetCidrReservations"}, After: after{Subnets}},
		{Source: ScalingGroups, CLI: "autoscaling describe-auto-scaling-groups", Actions: actions{"autoscaling:DescribeAutoScalingGroups"}, After: after{Instances, Nodegroups}},
		{Source: LaunchTemplates, CLI: "ec2 describe-launch-template-versions", Actions: actions{"ec2:DescribeLaunchTemplateVersions"}, After: after{Nodegroups, ScalingGroups}},
		{Source: Images, CLI: "ec2 describe-images", Actions: actions{"ec2:DescribeImages"}, After: after{LaunchTemplates}},
		{Source: IMDSDefaults, CLI: "ec2 get-instance-metadata-defaults", Actions: actions{"ec2:GetInstanceMetadataDefaults"}},
		{Source: InstanceProfiles, CLI: "iam get-instance-profile", Actions: actions{"iam:GetInstanceProfile"}, After: after{Instances, LaunchTemplates, EC2NodeClasses, AutoNodeClasses}},
		{
			Source: Principals, CLI: "iam get-role", Actions: actions{"iam:GetRole", "iam:GetUser"},
			After: after{AWSAuth, AccessEntries, Nodegroups, FargateProfiles, EC2NodeClasses, AutoNodeClasses},
		},
		{Source: WorkloadRoles, CLI: "iam get-role", Actions: actions{"iam:GetRole"}, After: after{ServiceAccounts, PodIdentities}},
		{Source: ClusterRolePolicies, CLI: "iam list-attached-role-policies", Actions: actions{"iam:ListAttachedRolePolicies"}},
		{Source: OIDCProviders, CLI: "iam list-open-id-connect-providers", Actions: actions{"iam:ListOpenIDConnectProviders"}},
	}
}
