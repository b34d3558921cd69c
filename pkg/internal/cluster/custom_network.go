package cluster

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ENIConfig says which subnet the VPC CNI uses under custom networking.
type ENIConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		Subnet         string   `json:"subnet,omitempty"`
		SecurityGroups []string `json:"securityGroups,omitempty"`
	} `json:"spec"`
}

// TargetGroupBinding ties a Service to a load balancer's target group.
type TargetGroupBinding struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		// TargetType is "ip" or "instance".
		TargetType string `json:"targetType,omitempty"`
		ServiceRef struct {
			Name string `json:"name"`
		} `json:"serviceRef"`
	} `json:"spec"`
}
