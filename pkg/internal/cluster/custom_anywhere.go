package cluster

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// AnywhereCluster describes an EKS Anywhere cluster. Its licence token is a secret and has no field here.
type AnywhereCluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		KubernetesVersion string `json:"kubernetesVersion,omitempty"`
		EKSAVersion       string `json:"eksaVersion,omitempty"`
		ManagementCluster struct {
			Name string `json:"name,omitempty"`
		} `json:"managementCluster,omitzero"`
		IdentityProviderRefs []struct {
			Kind string `json:"kind,omitempty"`
			Name string `json:"name,omitempty"`
		} `json:"identityProviderRefs,omitempty"`
	} `json:"spec"`
}

// AnywhereIAMConfig turns on IAM login in EKS Anywhere.
type AnywhereIAMConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		BackendMode []string `json:"backendMode,omitempty"`
	} `json:"spec"`
}

// IAMIdentityMapping is one mapping of the authenticator's CRD backend.
type IAMIdentityMapping struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		ARN      string   `json:"arn"`
		Username string   `json:"username"`
		Groups   []string `json:"groups,omitempty"`
	} `json:"spec"`
}
