//! Checks the roles and subnets of a new cluster, as far as the credentials may look at them.

use super::order::MANAGED_POLICY_TAG;
use crate::aws::client::Aws;
use crate::aws::ec2::Ec2;
use crate::aws::failure::Failure;
use crate::aws::query::Query;
use crate::error::{Error, Result};
use crate::spec::ClusterSpec;

const CREATE_ROLES: &str = "apply terraform/, or run `aws emr create-default-roles`";

fn last_part(name_or_arn: &str) -> &str {
    name_or_arn.rsplit('/').next().unwrap_or(name_or_arn)
}

/// Many who may start a cluster may not read IAM.
fn unseen(name: &str, failure: Failure) -> Result<String> {
    match failure.code.as_str() {
        "NoSuchEntity" => Err(Error::input(format!("there is no {name}")).remedy(CREATE_ROLES)),
        _ if failure.denied() => {
            Ok(format!("{name} is not checked, for want of {}", failure.action))
        }
        _ => Err(failure.into()),
    }
}

pub fn service_role(aws: &'static Aws, name: &str) -> Result<String> {
    let role = match Query::iam(aws).call("iam:GetRole", &[("RoleName", last_part(name))]) {
        Ok(role) => role,
        Err(failure) => return unseen(name, failure),
    };
    let field = |field: &str| role.text(&format!("GetRoleResult/Role/{field}")).to_owned();
    let arn = field("Arn");
    if field("Path") != "/" && !name.contains('/') {
        return Err(Error::input(format!("{name} has a path, without which EMR does not find it"))
            .remedy(format!("write {arn} in emr.service_role")));
    }
    if !field("AssumeRolePolicyDocument").contains("elasticmapreduce.amazonaws.com") {
        return Err(Error::input(format!("{name} does not trust elasticmapreduce.amazonaws.com"))
            .remedy(format!("name EMR's service role, not the nodes'; {CREATE_ROLES}")));
    }
    Ok(arn)
}

pub fn instance_profile(aws: &'static Aws, name: &str) -> Result<String> {
    let parameters = [("InstanceProfileName", last_part(name))];
    let profile = match Query::iam(aws).call("iam:GetInstanceProfile", &parameters) {
        Ok(profile) => profile,
        Err(failure) => return unseen(name, failure),
    };
    match profile.text("GetInstanceProfileResult/InstanceProfile/Roles/member/RoleName") {
        "" => Err(Error::input(format!("{name} holds no role")).remedy(CREATE_ROLES)),
        role => Ok(format!("{name}, with the role {role}")),
    }
}

pub fn subnets(aws: &'static Aws, spec: &ClusterSpec) -> Result<String> {
    let subnets = Ec2::new(aws).subnets(&spec.aws.subnets)?;
    let nodes = u64::from(spec.workers) + 1;
    if !subnets.iter().any(|subnet| u64::from(subnet.free_addresses) >= nodes) {
        return Err(Error::input(format!("no subnet has {nodes} free addresses"))
            .remedy("name a larger one in aws.subnets"));
    }
    if spec.emr.master_security_group.is_some() && subnets.iter().any(|it| it.vpc != subnets[0].vpc)
    {
        return Err(Error::input("they are in several VPCs, and a security group is in one")
            .remedy("keep the subnets of the groups' VPC"));
    }
    let described = subnets.iter().map(|subnet| format!("{} ({})", subnet.id, subnet.zone));
    let mut found = described.collect::<Vec<_>>().join(", ");
    if subnets.iter().any(|subnet| !subnet.tags.contains_key(MANAGED_POLICY_TAG)) {
        found += &format!("; AmazonEMRServicePolicy_v2 would need the tag {MANAGED_POLICY_TAG}");
    }
    Ok(found)
}
