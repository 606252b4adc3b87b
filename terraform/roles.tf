locals {
  ec2_arn = "arn:${local.partition}:ec2:${var.region}"
  emr_arn = "arn:${local.partition}:elasticmapreduce:${var.region}:${local.account}"
  bucket  = aws_s3_bucket.staging.arn

  tagged_with_a_lease = { Null = { "aws:ResourceTag/bakeoff:lease" = "false" } }
}

data "aws_iam_policy_document" "trust" {
  for_each = toset(["ec2", "elasticmapreduce", "lambda"])

  statement {
    actions = ["sts:AssumeRole"]

    principals {
      type        = "Service"
      identifiers = ["${each.key}.amazonaws.com"]
    }

    dynamic "condition" {
      for_each = each.key == "elasticmapreduce" ? [local.account] : []

      content {
        test     = "StringEquals"
        variable = "aws:SourceAccount"
        values   = [condition.value]
      }
    }
  }
}

# The role in which EMR starts and ends a cluster's instances.
resource "aws_iam_role" "emr_service" {
  name               = "${local.prefix}-emr-service"
  assume_role_policy = data.aws_iam_policy_document.trust["elasticmapreduce"].json
}

resource "aws_iam_role_policy_attachment" "emr_service" {
  role       = aws_iam_role.emr_service.name
  policy_arn = "arn:${local.partition}:iam::aws:policy/service-role/AmazonEMRServicePolicy_v2"
}

# AWS's policy passes only a role named EMR_EC2_DefaultRole.
resource "aws_iam_role_policy" "emr_service" {
  name = "pass-the-node-role"
  role = aws_iam_role.emr_service.id
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "iam:PassRole"
      Resource  = aws_iam_role.emr_node.arn
      Condition = { StringLike = { "iam:PassedToService" = "ec2.amazonaws.com*" } }
    }]
  })
}

# The first spot instance of an account needs a role of AWS's own, which that policy cannot create.
# The module does not create it, since that would fail in an account that has it already.
resource "aws_iam_role_policy" "emr_service_spot" {
  name = "create-the-role-for-spot"
  role = aws_iam_role.emr_service.id
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "iam:CreateServiceLinkedRole"
      Resource  = "arn:${local.partition}:iam::${local.account}:role/aws-service-role/spot.amazonaws.com/AWSServiceRoleForEC2Spot*"
      Condition = { StringLike = { "iam:AWSServiceName" = "spot.amazonaws.com" } }
    }]
  })
}

# The role of an EMR cluster's nodes. The instances of the ec2 provider have none.
resource "aws_iam_role" "emr_node" {
  name               = "${local.prefix}-emr-node"
  assume_role_policy = data.aws_iam_policy_document.trust["ec2"].json
}

resource "aws_iam_instance_profile" "emr_node" {
  name = aws_iam_role.emr_node.name
  role = aws_iam_role.emr_node.name
}

resource "aws_iam_role_policy" "emr_node" {
  name = "use-the-staging-directory"
  role = aws_iam_role.emr_node.id
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      {
        Effect   = "Allow"
        Action   = ["s3:GetBucketLocation", "s3:ListBucket", "s3:ListBucketMultipartUploads"]
        Resource = local.bucket
      },
      {
        Effect = "Allow"
        Action = [
          "s3:AbortMultipartUpload",
          "s3:DeleteObject",
          "s3:GetObject",
          "s3:ListMultipartUploadParts",
          "s3:PutObject",
        ]
        # EMRFS marks a directory with an object beside it, such as bakeoff_$folder$.
        Resource = ["${local.bucket}/bakeoff/*", "${local.bucket}/bakeoff_$folder$"]
      },
    ]
  })
}
