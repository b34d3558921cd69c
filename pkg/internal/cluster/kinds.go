package cluster

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	storagev1 "k8s.io/api/storage/v1"
)

// Sources that are kinds of Kubernetes object. A new one takes a name here, a field in Kube and a row in Kinds.
const (
	Nodes               Source = "nodes"
	Pods                Source = "pods"
	Namespaces          Source = "namespaces"
	ServiceAccounts     Source = "serviceaccounts"
	Services            Source = "services"
	ResourceQuotas      Source = "resourcequotas"
	Volumes             Source = "persistentvolumes"
	Claims              Source = "persistentvolumeclaims"
	Deployments         Source = "deployments"
	ReplicaSets         Source = "replicasets"
	StatefulSets        Source = "statefulsets"
	DaemonSets          Source = "daemonsets"
	Jobs                Source = "jobs"
	CronJobs            Source = "cronjobs"
	PDBs                Source = "poddisruptionbudgets"
	HPAs                Source = "horizontalpodautoscalers"
	StorageClasses      Source = "storageclasses"
	CSINodes            Source = "csinodes"
	CSIDrivers          Source = "csidrivers"
	VolumeAttachments   Source = "volumeattachments"
	Ingresses           Source = "ingresses"
	IngressClasses      Source = "ingressclasses"
	MutatingWebhooks    Source = "mutatingwebhookconfigurations"
	ValidatingWebhooks  Source = "validatingwebhookconfigurations"
	Roles               Source = "roles"
	RoleBindings        Source = "rolebindings"
	ClusterRoles        Source = "clusterroles"
	ClusterRoleBindings Source = "clusterrolebindings"

	AWSAuth       Source = "aws-auth"
	CNIConfig     Source = "amazon-vpc-cni"
	ProxyConfig   Source = "kube-proxy-config"
	SandboxEvents Source = "sandbox-events"

	NodePools           Source = "nodepools"
	EC2NodeClasses      Source = "ec2nodeclasses"
	AutoNodeClasses     Source = "nodeclasses"
	ENIConfigs          Source = "eniconfigs"
	TargetGroupBindings Source = "targetgroupbindings"
	IdentityMappings    Source = "iamidentitymappings"
	AnywhereClusters    Source = "anywhere-clusters"
	AnywhereIAMConfigs  Source = "awsiamconfigs"
	VPAs                Source = "verticalpodautoscalers"
	ScaledObjects       Source = "scaledobjects"
	APIServices         Source = "apiservices"
)

// Kube is the Kubernetes half of a snapshot.
type Kube struct {
	// Version is the API server's gitVersion.
	Version string
	Caller  *authenticationv1.UserInfo

	Nodes               Table[corev1.Node]
	Pods                Table[corev1.Pod]
	Namespaces          Table[corev1.Namespace]
	ServiceAccounts     Table[corev1.ServiceAccount]
	Services            Table[corev1.Service]
	ResourceQuotas      Table[corev1.ResourceQuota]
	Volumes             Table[corev1.PersistentVolume]
	Claims              Table[corev1.PersistentVolumeClaim]
	Deployments         Table[appsv1.Deployment]
	ReplicaSets         Table[appsv1.ReplicaSet]
	StatefulSets        Table[appsv1.StatefulSet]
	DaemonSets          Table[appsv1.DaemonSet]
	Jobs                Table[batchv1.Job]
	CronJobs            Table[batchv1.CronJob]
	PDBs                Table[policyv1.PodDisruptionBudget]
	HPAs                Table[autoscalingv2.HorizontalPodAutoscaler]
	StorageClasses      Table[storagev1.StorageClass]
	CSINodes            Table[storagev1.CSINode]
	CSIDrivers          Table[storagev1.CSIDriver]
	VolumeAttachments   Table[storagev1.VolumeAttachment]
	Ingresses           Table[networkingv1.Ingress]
	IngressClasses      Table[networkingv1.IngressClass]
	MutatingWebhooks    Table[admissionv1.MutatingWebhookConfiguration]
	ValidatingWebhooks  Table[admissionv1.ValidatingWebhookConfiguration]
	Roles               Table[rbacv1.Role]
	RoleBindings        Table[rbacv1.RoleBinding]
	ClusterRoles        Table[rbacv1.ClusterRole]
	ClusterRoleBindings Table[rbacv1.ClusterRoleBinding]

	// ConfigMaps holds only those that Kinds names.
	ConfigMaps Table[corev1.ConfigMap]
	// SandboxEvents are the FailedCreatePodSandBox events.
	SandboxEvents Table[corev1.Event]

	NodePools           Table[NodePool]
	EC2NodeClasses      Table[EC2NodeClass]
	AutoNodeClasses     Table[AutoNodeClass]
	ENIConfigs          Table[ENIConfig]
	TargetGroupBindings Table[TargetGroupBinding]
	IdentityMappings    Table[IAMIdentityMapping]
	AnywhereClusters    Table[AnywhereCluster]
	AnywhereIAMConfigs  Table[AnywhereIAMConfig]
	VPAs                Table[VPA]
	ScaledObjects       Table[ScaledObject]
	APIServices         Table[APIService]
}

// Kinds lists the kinds of object that a snapshot holds.
func Kinds() []Kind { return new(Snapshot).Kinds() }

// Kinds lists the kinds of object that a snapshot holds, each bound to its table in s.
func (s *Snapshot) Kinds() []Kind {
	k := &s.Kube
	return []Kind{
		kind(Nodes, "v1", "Node", "nodes", &k.Nodes, trimNode).clusterScoped(),
		kind(Pods, "v1", "Pod", "pods", &k.Pods, s.trimAndSharePod),
		kind(Namespaces, "v1", "Namespace", "namespaces", &k.Namespaces, nil).clusterScoped(),
		kind(ServiceAccounts, "v1", "ServiceAccount", "serviceaccounts", &k.ServiceAccounts, trimServiceAccount),
		kind(Services, "v1", "Service", "services", &k.Services, nil),
		kind(ResourceQuotas, "v1", "ResourceQuota", "resourcequotas", &k.ResourceQuotas, nil),
		kind(Volumes, "v1", "PersistentVolume", "persistentvolumes", &k.Volumes, trimVolume).clusterScoped(),
		kind(Claims, "v1", "PersistentVolumeClaim", "persistentvolumeclaims", &k.Claims, nil),
		kind(Deployments, "apps/v1", "Deployment", "deployments", &k.Deployments, trimDeployment),
		kind(ReplicaSets, "apps/v1", "ReplicaSet", "replicasets", &k.ReplicaSets, trimReplicaSet),
		kind(StatefulSets, "apps/v1", "StatefulSet", "statefulsets", &k.StatefulSets, trimStatefulSet),
		kind(DaemonSets, "apps/v1", "DaemonSet", "daemonsets", &k.DaemonSets, trimDaemonSet),
		kind(Jobs, "batch/v1", "Job", "jobs", &k.Jobs, trimJob),
		kind(CronJobs, "batch/v1", "CronJob", "cronjobs", &k.CronJobs, trimCronJob),
		kind(PDBs, "policy/v1", "PodDisruptionBudget", "poddisruptionbudgets", &k.PDBs, nil),
		kind(HPAs, "autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers", &k.HPAs, nil),
		kind(StorageClasses, "storage.k8s.io/v1", "StorageClass", "storageclasses", &k.StorageClasses, trimStorageClass).clusterScoped(),
		kind(CSINodes, "storage.k8s.io/v1", "CSINode", "csinodes", &k.CSINodes, nil).clusterScoped(),
		kind(CSIDrivers, "storage.k8s.io/v1", "CSIDriver", "csidrivers", &k.CSIDrivers, nil).clusterScoped(),
		kind(VolumeAttachments, "storage.k8s.io/v1", "VolumeAttachment", "volumeattachments", &k.VolumeAttachments, trimAttachment).clusterScoped(),
		kind(Ingresses, "networking.k8s.io/v1", "Ingress", "ingresses", &k.Ingresses, nil),
		kind(IngressClasses, "networking.k8s.io/v1", "IngressClass", "ingressclasses", &k.IngressClasses, nil).clusterScoped(),
		kind(MutatingWebhooks, "admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "mutatingwebhookconfigurations", &k.MutatingWebhooks, trimMutatingWebhooks).clusterScoped(),
		kind(ValidatingWebhooks, "admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "validatingwebhookconfigurations", &k.ValidatingWebhooks, trimValidatingWebhooks).clusterScoped(),
		kind(Roles, "rbac.authorization.k8s.io/v1", "Role", "roles", &k.Roles, nil),
		kind(RoleBindings, "rbac.authorization.k8s.io/v1", "RoleBinding", "rolebindings", &k.RoleBindings, nil),
		kind(ClusterRoles, "rbac.authorization.k8s.io/v1", "ClusterRole", "clusterroles", &k.ClusterRoles, nil).clusterScoped(),
		kind(ClusterRoleBindings, "rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "clusterrolebindings", &k.ClusterRoleBindings, nil).clusterScoped(),

		kind(AWSAuth, "v1", "ConfigMap", "configmaps", &k.ConfigMaps, trimAWSAuth).named("kube-system", "aws-auth"),
		kind(CNIConfig, "v1", "ConfigMap", "configmaps", &k.ConfigMaps, nil).named("kube-system", "amazon-vpc-cni"),
		kind(ProxyConfig, "v1", "ConfigMap", "configmaps", &k.ConfigMaps, trimProxyConfig).named("kube-system", "kube-proxy-config"),
		kind(SandboxEvents, "v1", "Event", "events", &k.SandboxEvents, trimEvent).withReason("FailedCreatePodSandBox"),

		kind(NodePools, "karpenter.sh/v1", "NodePool", "nodepools", &k.NodePools, nil).custom("v1beta1").clusterScoped(),
		kind(EC2NodeClasses, "karpenter.k8s.aws/v1", "EC2NodeClass", "ec2nodeclasses", &k.EC2NodeClasses, s.trimEC2NodeClass).custom("v1beta1").clusterScoped(),
		kind(AutoNodeClasses, "eks.amazonaws.com/v1", "NodeClass", "nodeclasses", &k.AutoNodeClasses, nil).custom().clusterScoped(),
		kind(ENIConfigs, "crd.k8s.amazonaws.com/v1alpha1", "ENIConfig", "eniconfigs", &k.ENIConfigs, nil).custom().clusterScoped(),
		kind(TargetGroupBindings, "elbv2.k8s.aws/v1beta1", "TargetGroupBinding", "targetgroupbindings", &k.TargetGroupBindings, nil).custom(),
		kind(IdentityMappings, "iamauthenticator.k8s.aws/v1alpha1", "IAMIdentityMapping", "iamidentitymappings", &k.IdentityMappings, nil).custom().clusterScoped(),
		kind(AnywhereClusters, "anywhere.eks.amazonaws.com/v1alpha1", "Cluster", "clusters", &k.AnywhereClusters, nil).custom(),
		kind(AnywhereIAMConfigs, "anywhere.eks.amazonaws.com/v1alpha1", "AWSIamConfig", "awsiamconfigs", &k.AnywhereIAMConfigs, nil).custom(),
		kind(VPAs, "autoscaling.k8s.io/v1", "VerticalPodAutoscaler", "verticalpodautoscalers", &k.VPAs, nil).custom(),
		kind(ScaledObjects, "keda.sh/v1alpha1", "ScaledObject", "scaledobjects", &k.ScaledObjects, nil).custom(),
		kind(APIServices, "apiregistration.k8s.io/v1", "APIService", "apiservices", &k.APIServices, nil).custom().clusterScoped(),
	}
}
