package cluster

import (
	"fmt"
	"regexp"

	"github.com/aws/aws-sdk-go-v2/aws"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"
)

// Minor is a Kubernetes version without its patch: 34 for v1.34.4-eks-f69f56f. Zero is unknown.
type Minor int

// ParseMinor reads a Kubernetes version, and gives zero for anything else.
func ParseMinor(text string) Minor {
	v, _ := version.ParseGeneric(text)
	return MinorOf(v)
}

// MinorOf gives the minor of a 1.x version, which may be nil.
func MinorOf(v *version.Version) Minor {
	if v == nil || v.Major() != 1 || v.Minor() > 999 {
		return 0
	}
	return Minor(v.Minor())
}

// String gives "1.34".
func (m Minor) String() string { return fmt.Sprintf("1.%d", int(m)) }

// Minor gives the control plane's version: by EKS, else by the API server, else by EKS Anywhere's Cluster.
func (s *Snapshot) Minor() Minor {
	if s.AWS.Cluster != nil {
		if minor := ParseMinor(aws.ToString(s.AWS.Cluster.Version)); minor != 0 {
			return minor
		}
	}
	minor := ParseMinor(s.Kube.Version)
	if own := s.AnywhereCluster(); minor == 0 && own != nil {
		return ParseMinor(own.Spec.KubernetesVersion)
	}
	return minor
}

// Minor gives the kubelet's version.
func (n *Node) Minor() Minor { return ParseMinor(n.Status.NodeInfo.KubeletVersion) }

// AnywhereCluster gives the object that describes this EKS Anywhere cluster, or nil.
// A management cluster also holds those of its workload clusters.
func (s *Snapshot) AnywhereCluster() *AnywhereCluster {
	all := s.Kube.AnywhereClusters.All()
	for _, c := range all {
		if manager := c.Spec.ManagementCluster.Name; manager == "" || manager == c.Name || len(all) == 1 {
			return c
		}
	}
	return nil
}

var proxyMode = regexp.MustCompile(`(?m)^mode: *["']?([a-z]+)`)

// Of kube-proxy's configuration only the mode is kept.
func trimProxyConfig(config *corev1.ConfigMap) {
	match := proxyMode.FindStringSubmatch(config.Data["config"])
	config.Data, config.BinaryData = nil, nil
	if match != nil {
		config.Data = map[string]string{"config": "mode: " + match[1]}
	}
}

// ProxyMode gives the mode in kube-proxy's ConfigMap, such as "ipvs", or "".
func (s *Snapshot) ProxyMode() string {
	if config := s.Kube.ConfigMaps.In("kube-system", "kube-proxy-config"); config != nil {
		if match := proxyMode.FindStringSubmatch(config.Data["config"]); match != nil {
			return match[1]
		}
	}
	return ""
}
