# A second line of defence: each cluster also ends itself at its deadline.

data "archive_file" "reaper" {
  type             = "zip"
  source_file      = "${path.module}/reaper/reaper.py"
  output_file_mode = "0644"
  output_path      = "${path.root}/.terraform/${local.prefix}-reaper.zip"
}

resource "aws_cloudwatch_log_group" "reaper" {
  name              = "/aws/lambda/${local.prefix}-reaper"
  retention_in_days = 30
}

resource "aws_iam_role" "reaper" {
  name               = "${local.prefix}-reaper"
  assume_role_policy = data.aws_iam_policy_document.trust["lambda"].json
}

resource "aws_iam_role_policy" "reaper" {
  name = "end-expired-leases"
  role = aws_iam_role.reaper.id
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      {
        Effect = "Allow"
        Action = [
          "ec2:DescribeInstances",
          "ec2:DescribeKeyPairs",
          "ec2:DescribeSecurityGroups",
          "elasticmapreduce:DescribeCluster",
          "elasticmapreduce:ListClusters",
        ]
        Resource = "*"
      },
      {
        Effect    = "Allow"
        Action    = ["ec2:DeleteSecurityGroup", "ec2:TerminateInstances", "elasticmapreduce:TerminateJobFlows"]
        Resource  = "*"
        Condition = local.tagged_with_a_lease
      },
      {
        Effect   = "Allow"
        Action   = "ec2:DeleteKeyPair"
        Resource = "${local.ec2_arn}:${local.account}:key-pair/bakeoff-*"
      },
      {
        Effect   = "Allow"
        Action   = ["logs:CreateLogStream", "logs:PutLogEvents"]
        Resource = "${aws_cloudwatch_log_group.reaper.arn}:*"
      },
    ]
  })
}

resource "aws_lambda_function" "reaper" {
  function_name    = "${local.prefix}-reaper"
  description      = "Ends the EMR clusters and EC2 instances of expired bakeoff leases"
  role             = aws_iam_role.reaper.arn
  runtime          = "python3.13"
  handler          = "reaper.handler"
  filename         = data.archive_file.reaper.output_path
  source_code_hash = data.archive_file.reaper.output_base64sha256
  memory_size      = 256
  timeout          = 240
  depends_on       = [aws_iam_role_policy.reaper]
}

resource "aws_cloudwatch_event_rule" "reaper" {
  name                = "${local.prefix}-reaper"
  schedule_expression = var.reaper_schedule
}

resource "aws_cloudwatch_event_target" "reaper" {
  rule = aws_cloudwatch_event_rule.reaper.name
  arn  = aws_lambda_function.reaper.arn
}

resource "aws_lambda_permission" "reaper" {
  action        = "lambda:InvokeFunction"
  function_name = aws_lambda_function.reaper.function_name
  principal     = "events.amazonaws.com"
  source_arn    = aws_cloudwatch_event_rule.reaper.arn
}
