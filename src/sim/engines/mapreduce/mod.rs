//! MapReduce: a container for each task, and reduces that start while maps still run.

mod policy;

pub(super) use policy::Master;

use crate::sim::JobPlan;
use crate::sim::learn::{
    JobRecord, JobTraits, LearntStage, Span, StageRecord, most_at_once, stagger,
};
use crate::trace::TaskKind;

/// Hadoop's defaults.
const SLOW_START: f64 = 0.05;
const RAMP_UP_LIMIT: f64 = 0.5;
/// A job was kept from a part of its cluster if it had this many waves of maps or more,
const WAVES_THAT_SHOW_A_SHARE: f64 = 1.5;
/// and yet less than this part of the room. Both are judgements that leave room for launch gaps.
const LARGEST_SHARE: f64 = 0.9;

/// When a job's reduces are asked for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reduces {
    /// The fraction of the maps that must finish first.
    pub slow_start: f64,
    /// The largest part of the job's room that reduces may hold while maps wait.
    pub ramp_up_limit: f64,
}

pub(super) fn learn(traits: &JobTraits, learnt: &[LearntStage], plan: &mut JobPlan) -> Reduces {
    let (record, job) = (traits.record, traits.record.job);
    for (place, (stage, learnt)) in plan.stages.iter_mut().zip(learnt).enumerate() {
        let recorded = &record.stages[learnt.place];
        let limit = job.setting(match stage.kind {
            TaskKind::Reduce => "mapreduce.job.running.reduce.limit",
            _ => "mapreduce.job.running.map.limit",
        });
        stage.limit = limit.map(|limit| limit as u32);
        stage.allowance = limit.is_none().then(|| allowance(traits, recorded)).flatten();
        stage.stagger = stagger(recorded, traits.pace.heartbeat);
        stage.starts_early = stage.kind == TaskKind::Reduce && place > 0;
    }
    Reduces {
        slow_start: job.slow_start.unwrap_or_else(|| slow_start_shown(record)),
        ramp_up_limit: job
            .setting("yarn.app.mapreduce.am.job.reduce.rampup.limit")
            .unwrap_or(RAMP_UP_LIMIT),
    }
}

/// Without a configuration: Hadoop's default, unless no reduce began before the last map.
fn slow_start_shown(record: &JobRecord) -> f64 {
    let reduces = record.stages.iter().filter(|it| it.stage.kind == TaskKind::Reduce);
    let early = reduces.flat_map(|it| &it.spans).any(|span| Some(span.from) < record.last_map);
    if early { SLOW_START } else { 1.0 }
}

/// The maps for each node that a job got, where unseen jobs or its queue kept it from the rest.
fn allowance(traits: &JobTraits, StageRecord { stage, spans, .. }: &StageRecord) -> Option<f64> {
    let record = traits.record;
    let cluster = traits.cluster.filter(|_| !record.shared && stage.kind == TaskKind::Map)?;
    let gap = traits.pace.gap?;
    let had = f64::from(most_at_once(spans.iter().map(|&it| Span { to: it.to + gap, ..it })));
    let waited = stage.tasks.len() as f64 > WAVES_THAT_SHOW_A_SHARE * had;
    (waited && had < LARGEST_SHARE * cluster.room_for(record, stage))
        .then(|| had / f64::from(cluster.nodes))
}
