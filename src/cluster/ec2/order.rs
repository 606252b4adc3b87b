//! What a spec comes to in its region: types, images, subnets and the addresses to admit.

use ipnet::Ipv4Net;

use crate::aws::ec2::{Ec2, Exit, Image, InstanceType, Subnet};
use crate::error::{Error, Result};
use crate::spec::ClusterSpec;
use crate::spec::ebs::Volumes;
use crate::spec::ec2::Disk;
use crate::spec::ssh::MAX_HOSTS;
use crate::trace::Storage;
use crate::units::Bytes;

const INSTANCE_STORE: &str = "/mnt/bakeoff";
const LARGEST_VOLUME: Bytes = Bytes::from_mib(16 << 20);

pub struct Order {
    pub master: Machine,
    pub worker: Machine,
    /// In the order in which they are tried; all of one VPC.
    pub subnets: Vec<Subnet>,
    pub ssh_from: Vec<Ipv4Net>,
}

/// One kind of node.
#[derive(Clone)]
pub struct Machine {
    pub instance_type: InstanceType,
    pub image: Image,
    /// The size of its one EBS volume, which holds the system too.
    pub volume: Bytes,
    /// That volume's MiB/s, where it holds Hadoop's data.
    pub throughput: Option<u32>,
    /// The size of its instance store, if Hadoop is to use that.
    pub store: Option<Bytes>,
}

impl Order {
    pub fn for_spec(spec: &ClusterSpec, ec2: &Ec2) -> Result<Self> {
        let [master, worker] = machines(spec, ec2)?;
        let subnets = subnets(spec, ec2, [&master, &worker])?;
        Ok(Self { master, worker, subnets, ssh_from: ssh_from(spec, ec2)? })
    }

    /// Where Hadoop goes on every node, if not into the user's home.
    pub fn directory(&self) -> Option<&'static str> {
        self.worker.store.map(|_| INSTANCE_STORE)
    }
}

/// Refuses a spec that serves `predict` but not a run. Returns its workers' instance type.
pub fn runnable(spec: &ClusterSpec) -> Result<&str> {
    if spec.storage != Storage::Hdfs {
        return Err(Error::input("the ec2 provider has only HDFS")
            .remedy("write `storage: hdfs`, or use the emr provider"));
    }
    if spec.workers as usize > MAX_HOSTS {
        return Err(Error::input(format!("bakeoff launches at most {MAX_HOSTS} workers"))
            .remedy("benchmark a small cluster, and predict the large one"));
    }
    spec.node.instance_type.as_deref().ok_or_else(|| {
        Error::input("the spec names no instance type").remedy("set node.instance_type")
    })
}

/// The master and a worker.
pub fn machines(spec: &ClusterSpec, ec2: &Ec2) -> Result<[Machine; 2]> {
    let name = runnable(spec)?;
    let mut worker = machine(spec, ec2, name, "node.instance_type")?;
    let master = match &spec.aws.master_instance_type {
        Some(name) => machine(spec, ec2, name, "aws.master_instance_type")?,
        None => worker.clone(),
    };
    if spec.aws.spot && !worker.instance_type.sold_as_spot {
        return Err(Error::input(format!("{name} is not sold as spot")).remedy("turn aws.spot off"));
    }
    worker.store = store(&worker.instance_type, spec.ec2.disk)?;
    if worker.store.is_none() {
        worker.throughput = Volumes::of(spec, name).and_then(|volume| volume.throughput);
    }
    Ok([master, worker])
}

fn machine(spec: &ClusterSpec, ec2: &Ec2, name: &str, key: &str) -> Result<Machine> {
    let instance_type = ec2.instance_type(&name.trim().to_lowercase())?.ok_or_else(|| {
        Error::input(format!("this region has no instance type {name}")).remedy(format!(
            "correct {key} or aws.region; bakeoff takes no other type in its place"
        ))
    })?;
    let architecture = &instance_type.architecture;
    let image = match &spec.ec2.image {
        Some(id) => ec2.image(id)?,
        None => ec2.amazon_linux(architecture)?,
    };
    let image = image.filter(|image| image.architecture == *architecture).ok_or_else(|| {
        let wanted = spec.ec2.image.as_deref().unwrap_or("of Amazon Linux 2023");
        Error::input(format!(
            "this region has no image {wanted} for {name}, which is {architecture}"
        ))
        .remedy("name one of this region and architecture in ec2.image")
    })?;
    let volume = spec.aws.ebs.map_or(image.root_size, |size| size.0);
    if !(image.root_size..=LARGEST_VOLUME).contains(&volume) {
        return Err(Error::input(format!("aws.ebs is {volume}")).remedy(format!(
            "write from {}, the image's size, to {LARGEST_VOLUME}",
            image.root_size
        )));
    }
    Ok(Machine { instance_type, image, volume, throughput: None, store: None })
}

fn store(instance_type: &InstanceType, wanted: Option<Disk>) -> Result<Option<Bytes>> {
    match (wanted, instance_type.instance_store) {
        (Some(Disk::Ebs), _) | (None, None) => Ok(None),
        (_, Some(size)) if instance_type.store_is_nvme => Ok(Some(size)),
        _ => Err(Error::input(format!("{} has no NVMe instance store", instance_type.name))
            .remedy("set ec2.disk to ebs, or take a type such as m6id or i4i")),
    }
}

/// The spec's subnets, less those in which this cluster cannot work.
pub fn subnets(spec: &ClusterSpec, ec2: &Ec2, machines: [&Machine; 2]) -> Result<Vec<Subnet>> {
    let all = ec2.subnets(&spec.aws.subnets)?;
    let vpc = &all[0].vpc;
    if let Some(other) = all.iter().find(|subnet| subnet.vpc != *vpc) {
        return Err(Error::input(format!("{} and {} are in different VPCs", all[0].id, other.id))
            .remedy("list subnets of one VPC in aws.subnets"));
    }
    let mut offers = Vec::new();
    for name in machines.map(|machine| &machine.instance_type.name) {
        offers.push((name, ec2.zones_offering(name)?));
    }
    let objection = |subnet: &Subnet, exits: Option<Vec<Exit>>| {
        // A default VPC is taken to have the gateway that it came with, unless a route says not.
        let exits = exits.filter(|exits| !exits.is_empty() || !spec.aws.subnets.is_empty());
        let lacks = |exit| exits.as_ref().is_some_and(|exits| !exits.contains(&exit));
        if let Some((name, _)) = offers.iter().find(|(_, zones)| !zones.contains(&subnet.zone)) {
            Some(format!("is in {}, where {name} is not offered", subnet.zone))
        } else if subnet.free_addresses <= spec.workers {
            Some(format!("has only {} free addresses", subnet.free_addresses))
        } else if !spec.ec2.private && lacks(Exit::InternetGateway) {
            Some("has no route to an internet gateway, so it needs ec2.private".to_owned())
        } else if spec.ec2.private && spec.ec2.image.is_none() && lacks(Exit::Private) {
            Some("has neither a NAT nor an S3 endpoint, through which Java is installed".to_owned())
        } else {
            None
        }
    };
    let (mut usable, mut objections) = (Vec::new(), Vec::new());
    for (subnet, exits) in all.iter().zip(ec2.exits(vpc, &all)?) {
        match objection(subnet, exits) {
            Some(objection) => objections.push(format!("{} {objection}", subnet.id)),
            None => usable.push(subnet.clone()),
        }
    }
    if usable.is_empty() {
        return Err(Error::input(objections.join("; ")).remedy("list others in aws.subnets"));
    }
    Ok(usable)
}

pub fn ssh_from(spec: &ClusterSpec, ec2: &Ec2) -> Result<Vec<Ipv4Net>> {
    match spec.ec2.ssh_ranges() {
        stated if stated.is_empty() => Ok(vec![ec2.own_address()?.into()]),
        stated => Ok(stated),
    }
}
