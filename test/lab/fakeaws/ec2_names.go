package fakeaws

import "strings"

// ec2WireName gives the XML element of a field of one of the SDK's types.
// TestEveryFieldSurvivesTheWire fails when a newer SDK adds an irregular one.
func ec2WireName(owner, field string) string {
	switch owner + "." + field {
	case "Image.BlockDeviceMappings", "Instance.BlockDeviceMappings":
		return "blockDeviceMapping"
	case "Image.OwnerId":
		return "imageOwnerId"
	case "Image.Public":
		return "isPublic"
	case "Image.State":
		return "imageState"
	case "Instance.PublicDnsName":
		return "dnsName"
	case "Instance.PublicIpAddress":
		return "ipAddress"
	case "Instance.SecurityGroups":
		return "groupSet"
	case "Instance.State":
		return "instanceState"
	case "Instance.StateTransitionReason":
		return "reason"
	case "InstanceSecondaryInterface.PrivateIpAddresses":
		return "privateIpAddressSet"
	case "ProductCode.ProductCodeId":
		return "productCode"
	case "ProductCode.ProductCodeType":
		return "type"
	default:
		return ec2ListName(field)
	}
}

func ec2ListName(field string) string {
	name := lowerFirst(field)
	switch field {
	case "Instances", "Ipv6Addresses", "PrivateIpAddresses":
		return name + "Set"
	case "Ipv4Prefixes", "Ipv6Prefixes":
		return strings.TrimSuffix(name, "es") + "Set"
	case "LicenseSpecifications":
		return "licenseSet"
	case "AcceleratorManufacturers", "AcceleratorNames", "AcceleratorTypes", "AllowedInstanceTypes",
		"AssociatedSubnets", "BlockDeviceMappings", "CpuManufacturers", "EbsCards", "ElasticGpuAssociations",
		"ElasticGpuSpecifications", "ElasticInferenceAcceleratorAssociations", "ElasticInferenceAccelerators",
		"ExcludedInstanceTypes", "Groups", "ImageWatermarks", "InstanceGenerations", "InterfaceTypes", "Licenses",
		"LocalStorageTypes", "MetricCategoryIds", "NetworkInterfaces", "References", "SecondaryInterfaces",
		"SecurityGroupIds", "SecurityGroups", "SupportedInstanceTypes", "TagSpecifications", "Tags",
		"UnsupportedInstanceTypes", "Workloads":
		return strings.TrimSuffix(name, "s") + "Set"
	default:
		return name
	}
}
