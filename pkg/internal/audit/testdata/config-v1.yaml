apiVersion: kubectl-eks/v1
kind: AuditConfig
only:
- nodes
- imds/v1-allowed:nodegroup/blue
- {rule: imds/node-role-exposed, object: nodegroup/*}
ignore:
- rule: nodes/al2
  object: nodegroup/blue
  cluster: prod
  reason: Moving to AL2023 in the second quarter
  expires: 2026-06-30
- rule: imds
  reason: The platform team tracks these
