//! Real HDFS and YARN on this machine's loopback.

mod checks;
mod daemon;
mod host;
mod jdk;
mod settings;

use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::jvm_build::{DEFAULT_HADOOP, JvmBuild};
use super::lease::{Lease, Resources};
use super::settings::sharing;
use super::{Check, Cluster, Provider, hadoop_xml, trial};
use crate::error::{Error, Result};
use crate::spec::ClusterSpec;
use crate::store::file;
use crate::trace::{Hardware, Platform};
use crate::units::Bytes;
use daemon::Daemon;
pub use host::allowed_cpus;
use jdk::Jdk;

const RELEASE_ROUNDS: u32 = 100;
const RELEASE_PAUSE: Duration = Duration::from_millis(100);

pub struct Local {
    spec: ClusterSpec,
}

impl Local {
    pub fn new(spec: &ClusterSpec) -> Self {
        Self { spec: spec.clone() }
    }

    fn hadoop(&self) -> &str {
        self.spec.hadoop.version.as_deref().unwrap_or(DEFAULT_HADOOP)
    }

    fn parent_directory(&self) -> PathBuf {
        self.spec.local.directory.clone().unwrap_or_else(std::env::temp_dir)
    }

    fn task_jdk(&self) -> Result<Jdk> {
        self.spec.jvm.home.as_deref().map_or_else(Jdk::standard, Jdk::at)
    }

    /// The spec's platform, with what can be seen here in place of what it says.
    fn platform(&self, jdk: &Jdk) -> Platform {
        let mut platform = self.spec.platform();
        let Hardware { instance_type, disk, disk_rate, network_rate, .. } = platform.hardware;
        let found = host::hardware(&self.spec.local.cpus, self.spec.workers);
        platform.hardware = Hardware { instance_type, disk, disk_rate, network_rate, ..found };
        platform.software.jdk = Some(jdk.description.clone());
        platform.software.compression.get_or_insert_with(|| "none".to_owned());
        platform.software.file_system =
            host::disk(&self.parent_directory()).map(|disk| disk.file_system);
        platform.replication.get_or_insert(1);
        platform.sharing = sharing(platform.sharing, platform.hardware.vcpus);
        platform
    }
}

impl Provider for Local {
    fn examine(&self, data: Bytes) -> Vec<Check> {
        checks::all(self, data)
    }

    fn machines(&self) -> Vec<String> {
        vec!["localhost".to_owned()]
    }

    fn claim(&self, lease_id: &str) -> Resources {
        Resources::Local { directory: self.parent_directory().join(directory_name(lease_id)) }
    }

    fn provision(
        &self,
        lease: &Lease,
        logs: &Path,
        say: &dyn Fn(&str),
    ) -> Result<Box<dyn Cluster>> {
        let directory = &self.parent_directory().join(directory_name(&lease.id));
        let build = JvmBuild::locate(self.hadoop())?;
        build.ensure(say)?;
        let jdk = self.task_jdk()?;
        let platform = self.platform(&jdk);
        let unwritable = |error| Error::unwritable(directory, error);
        DirBuilder::new().mode(0o700).create(directory).map_err(unwritable)?;
        // HDFS will not start without directories for its web pages, which its jar leaves out.
        for pages in ["hdfs", "datanode", "static"] {
            fs::create_dir_all(directory.join("webapps").join(pages)).map_err(unwritable)?;
        }
        let properties = settings::properties(&self.spec, &platform, &jdk, &build, &lease.id);
        file::write(&directory.join("cluster.xml"), hadoop_xml::text(&properties))?;
        say("starting HDFS and YARN");
        let mut daemon = Daemon::start(&self.spec, platform, lease, directory, &build, logs)?;
        say(trial::STATUS);
        daemon.run_trial(logs)?;
        Ok(Box::new(daemon))
    }
}

fn directory_name(lease_id: &str) -> String {
    format!("bakeoff-{lease_id}")
}

/// Ends the lease's processes and deletes its directory, and nothing else.
pub fn release(lease_id: &str, directory: &Path) -> Result<()> {
    if !directory.ends_with(directory_name(lease_id)) {
        return Err(Error::input("it is not this lease's own directory").in_file(directory));
    }
    for _ in 0..RELEASE_ROUNDS {
        if host::kill_marked(lease_id) == 0 {
            return match fs::remove_dir_all(directory) {
                Err(error) if directory.exists() => Err(Error::unwritable(directory, error)),
                _ => Ok(()),
            };
        }
        std::thread::sleep(RELEASE_PAUSE);
    }
    Err(Error::infrastructure("some of its processes do not end"))
}
