output "region" {
  description = "For aws.region."
  value       = var.region
}

output "bucket" {
  description = "For emr.staging, as s3://BUCKET/bakeoff."
  value       = aws_s3_bucket.staging.bucket
}

output "subnet_ids" {
  description = "For aws.subnets."
  value       = local.subnet_ids
}

output "emr_service_role" {
  description = "For emr.service_role."
  value       = aws_iam_role.emr_service.name
}

output "emr_instance_profile" {
  description = "For emr.instance_profile."
  value       = aws_iam_instance_profile.emr_node.name
}

output "emr_master_security_group" {
  description = "For emr.master_security_group."
  value       = aws_security_group.emr["master"].id
}

output "emr_worker_security_group" {
  description = "For emr.worker_security_group."
  value       = aws_security_group.emr["worker"].id
}

output "emr_service_security_group" {
  description = "For emr.service_security_group, in private subnets only."
  value       = local.private ? aws_security_group.emr["service"].id : null
}

output "operator_policy_arn" {
  description = "The policy to attach to whoever runs bakeoff."
  value       = aws_iam_policy.operator.arn
}
