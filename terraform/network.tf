locals {
  new_network = length(var.subnet_ids) == 0
  private     = !local.new_network && var.subnets_are_private
  vpc_id      = local.new_network ? aws_vpc.own[0].id : data.aws_subnet.first[0].vpc_id
  subnet_ids  = local.new_network ? aws_subnet.own[*].id : var.subnet_ids
  zones       = local.new_network ? data.aws_availability_zones.usable.names : []

  # AWS's policy for EMR's service role acts only on what has this tag.
  emr_tag = "for-use-with-amazon-emr-managed-policies"
}

data "aws_availability_zones" "usable" {
  state = "available"
  # It sells no recent instance type.
  exclude_zone_ids = ["use1-az3"]

  filter {
    name   = "zone-type"
    values = ["availability-zone"]
  }
}

# The new network is public, because a NAT gateway is paid for by the hour even when it is idle.
# Security groups keep the nodes closed.
resource "aws_vpc" "own" {
  count                = local.new_network ? 1 : 0
  cidr_block           = var.network_range
  enable_dns_hostnames = true
  tags                 = { Name = var.name, (local.emr_tag) = "true" }
}

resource "aws_internet_gateway" "own" {
  count  = length(aws_vpc.own)
  vpc_id = local.vpc_id
}

resource "aws_route" "internet" {
  count                  = length(aws_vpc.own)
  route_table_id         = aws_vpc.own[0].main_route_table_id
  destination_cidr_block = "0.0.0.0/0"
  gateway_id             = aws_internet_gateway.own[0].id
}

resource "aws_subnet" "own" {
  count                   = min(3, length(local.zones))
  vpc_id                  = local.vpc_id
  availability_zone       = local.zones[count.index]
  cidr_block              = cidrsubnet(var.network_range, 2, count.index)
  map_public_ip_on_launch = true
  tags                    = { Name = "${var.name}-${local.zones[count.index]}", (local.emr_tag) = "true" }
}

data "aws_subnet" "first" {
  count = local.new_network ? 0 : 1
  id    = var.subnet_ids[0]
}

# In a private subnet EMR may create an endpoint, for which the VPC needs the tag too.
resource "aws_ec2_tag" "given" {
  count       = length(var.subnet_ids) + (local.private ? 1 : 0)
  resource_id = concat(var.subnet_ids, [local.vpc_id])[count.index]
  key         = local.emr_tag
  value       = "true"
}

# EMR adds the rules that its nodes need among themselves. None admits SSH.
resource "aws_security_group" "emr" {
  for_each               = toset(concat(["master", "worker"], local.private ? ["service"] : []))
  name                   = "${var.name}-emr-${each.key}"
  description            = "EMR clusters of bakeoff"
  vpc_id                 = local.vpc_id
  revoke_rules_on_delete = true
  tags                   = { (local.emr_tag) = "true" }
}

resource "aws_vpc_security_group_egress_rule" "emr" {
  for_each          = toset(["master", "worker"])
  security_group_id = aws_security_group.emr[each.key].id
  ip_protocol       = "-1"
  cidr_ipv4         = "0.0.0.0/0"
}

# EMR refuses to start in a private subnet without this rule.
resource "aws_vpc_security_group_ingress_rule" "emr_service" {
  count                        = local.private ? 1 : 0
  security_group_id            = aws_security_group.emr["service"].id
  referenced_security_group_id = aws_security_group.emr["master"].id
  ip_protocol                  = "tcp"
  from_port                    = 9443
  to_port                      = 9443
}
