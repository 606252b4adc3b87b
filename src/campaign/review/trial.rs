//! The bake-off that would measure a type of node before a job moves to it.

use serde_json::{Value, json};

use super::brief::Brief;
use super::samples::Replayed;
use crate::advise::forecast::Forecast;
use crate::review::Target;
use crate::service::{self, File, placeholder};
use crate::spec::{of_platform::without_blanks, yaml};
use crate::store::workload::{self, Header, PackedJob};
use crate::trace::{Cloud, Platform, ServiceKind};
use crate::units::{Seconds, Written};

/// Benchmarks need no more than this.
const WORKERS: u32 = 2;
const BUDGET: &str = "$20";

pub struct TrialRuns {
    jobs: Vec<PackedJob>,
    deadline: Seconds,
}

impl TrialRuns {
    /// `None` if the type of node stays, so that only a run of the job itself can tell.
    pub fn of(sample: &Replayed, new: &Forecast, brief: &Brief) -> Option<Self> {
        (sample.today.platform.hardware.instance_type != new.platform.hardware.instance_type)
            .then_some(())?;
        let stated =
            sample.jobs().iter().filter_map(|job| brief.deadlines.of(&job.recurring()).copied());
        let slowest =
            sample.today.jobs.iter().map(|job| Seconds((job.time.high.0 / 60.0).ceil() * 60.0));
        let deadline = stated.reduce(Seconds::max).or(slowest.reduce(Seconds::max))?;
        Some(Self { jobs: sample.jobs().iter().cloned().map(PackedJob::new).collect(), deadline })
    }

    pub fn files(&self, target: &Target, release: Option<&str>) -> Option<Vec<File>> {
        let mut runs = Vec::new();
        workload::write(&mut runs, Header::default(), &self.jobs).ok()?;
        let bakeoff = json!({
            "version": 1,
            "baseline": "today.yaml",
            "candidates": ["candidate.yaml"],
            "workload": "workload.jsonl",
            "deadline": Written(self.deadline),
            "each_job": true,
            "budget": BUDGET,
        });
        let written = |name, keys: Value| {
            Some(File { name, text: yaml::to_text(&without_blanks(keys)).ok()? })
        };
        Some(vec![
            written("bakeoff.yaml", bakeoff)?,
            written("today.yaml", small_spec(&target.today, "today", release))?,
            written("candidate.yaml", small_spec(&target.platform, "candidate", release))?,
            File { name: "workload.jsonl", text: String::from_utf8(runs).ok()? },
        ])
    }
}

/// bakeoff rents only on AWS. Machines of other clouds are the user's to start.
fn small_spec(platform: &Platform, role: &str, release: Option<&str>) -> Value {
    let region = platform.rental.as_ref().and_then(|rental| rental.region.as_ref());
    let mut spec = match (service::of(platform).kind(), platform.cloud()) {
        (Some(ServiceKind::Emr), _) => {
            let staging = format!("s3://{}/bakeoff", placeholder("BUCKET"));
            json!({"provider": "emr", "aws": {"region": region}, "emr": {"release": release, "staging": staging}})
        }
        (_, Some(Cloud::Aws)) => json!({"provider": "ec2", "aws": {"region": region}}),
        _ => {
            let hosts = Vec::from_iter(
                (1..=WORKERS)
                    .map(|nth| placeholder(&format!("{}_HOST_{nth}", role.to_uppercase()))),
            );
            json!({"provider": "ssh", "ssh": {"master": hosts[0], "workers": hosts}})
        }
    };
    spec["name"] = json!(platform.hardware.instance_type);
    spec["workers"] = json!(WORKERS);
    spec["node"] = json!({"instance_type": platform.hardware.instance_type});
    spec
}
