//! Reads a resource environment.

use super::node::Node;
use crate::error::Result;
use crate::lqn::architecture::{Architecture, CPU, Container, DELAY, Link, Policy, Resource};

/// The ids of the resource types that ship with Palladio.
const BUILT_IN_TYPES: [(&str, &str); 3] = [
    ("#_oro4gG3fEdy4YaaT-RYrLQ", CPU),
    ("#_BIjHoQ3KEdyouMqirZIhzQ", "HDD"),
    ("#_nvHX4KkREdyEA_b89s7q9w", DELAY),
];

pub fn resource_type(node: Node, feature: &'static str) -> Result<String> {
    let address = node.address(feature)?;
    match BUILT_IN_TYPES.iter().find(|(id, _)| address.ends_with(id)) {
        Some((_, name)) => Ok((*name).to_owned()),
        None => Ok(node.follow(address)?.name()),
    }
}

pub fn read(environment: Node, architecture: &mut Architecture) -> Result<()> {
    for node in
        environment.only(&["resourceContainer", "linkingResources"])?.all("resourceContainer")
    {
        let resources =
            node.only(&["activeResourceSpecifications"])?.all("activeResourceSpecifications");
        let resources = resources.map(resource).collect::<Result<_>>()?;
        architecture.containers.insert(node.id(), Container { name: node.name(), resources });
    }
    for node in environment.all("linkingResources") {
        let (ends, specification) =
            ("connectedResourceContainers", "communicationLinkResourceSpecifications");
        let specification = node.only(&[ends, specification])?.one(specification)?;
        specification.only(&["communicationLinkResourceType", "latency", "throughput"])?;
        let ends = node.addresses(ends).into_iter().map(|address| Ok(node.follow(address)?.id()));
        architecture.links.push(Link {
            name: node.name(),
            containers: ends.collect::<Result<_>>()?,
            latency: specification.expression("latency")?,
            throughput: specification.expression("throughput")?,
        });
    }
    Ok(())
}

fn resource(node: Node) -> Result<(String, Resource)> {
    node.only(&["schedulingPolicy", "activeResourceType", "processingRate"])?;
    // Early releases left out their default.
    let stated = node.address("schedulingPolicy").unwrap_or("DELAY");
    let stated = stated.rsplit('#').next().unwrap_or_default();
    let policy = match &*stated.to_lowercase().replace('_', "") {
        "fcfs" => Policy::Fcfs,
        "processorsharing" => Policy::ProcessorSharing,
        "delay" => Policy::Delay,
        _ => {
            let error = node.error(format!("the scheduling policy `{stated}` is not supported"));
            return Err(error.remedy("use FCFS, ProcessorSharing or Delay"));
        }
    };
    let (rate, replicas) = (node.expression("processingRate")?, node.count("numberOfReplicas", 1)?);
    Ok((resource_type(node, "activeResourceType")?, Resource { rate, replicas, policy }))
}
