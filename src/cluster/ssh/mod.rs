//! Hosts that are reached over SSH: a Hadoop that is there already, or one that bakeoff installs.

mod claim;
mod configuration;
mod connection;
mod courier;
mod gateway;
mod host;
mod host_key;
mod installation;
mod login;
mod payload;
mod probe;
mod script;

use super::Provider;
use crate::error::{Error, Result};
use crate::spec::ClusterSpec;
pub use claim::Claim;
pub use host::Host;
pub use installation::Installation;
pub use payload::Payload;

pub fn provider(spec: &ClusterSpec) -> Result<Box<dyn Provider>> {
    let ssh = spec.ssh.clone();
    match (ssh.gateway, ssh.master) {
        (Some(host), _) => Ok(Box::new(gateway::Gateway::new(spec, host))),
        (None, Some(master)) => {
            let (config, workers, directory) = (ssh.config, ssh.workers, ssh.directory);
            let hosts = Installation { config, master, workers, directory };
            Ok(Box::new(installation::BareHosts { spec: spec.clone(), hosts }))
        }
        (None, None) => Err(Error::input("it names no hosts").at(&spec.name).remedy(
            "give ssh.gateway to use a Hadoop that is there, or ssh.master and ssh.workers",
        )),
    }
}

/// Works on all hosts at once, and waits for every one of them even if some fail.
fn on_each<H: Send, T: Send>(
    hosts: impl IntoIterator<Item = H>,
    work: impl Fn(H) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    // What the threads log belongs to the same run.
    let run = tracing::Span::current();
    let outcomes: Vec<Result<T>> = std::thread::scope(|scope| {
        let (work, run) = (&work, &run);
        let threads: Vec<_> = hosts
            .into_iter()
            .map(|host| scope.spawn(move || run.in_scope(|| work(host))))
            .collect();
        let joined = threads.into_iter().map(|thread| thread.join());
        joined.map(|ended| ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    });
    let others = outcomes.iter().filter_map(|outcome| outcome.as_ref().err()).skip(1);
    let others: Vec<String> = others.filter_map(|error| error.place.clone()).collect();
    outcomes.into_iter().collect::<Result<_>>().map_err(|mut error| {
        if !others.is_empty() {
            error.cause += &format!(" (also failed: {})", others.join("; "));
        }
        error
    })
}
