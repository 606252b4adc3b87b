//! The phases that the agent, Spark or Tez timed.

use crate::history::tally::Tally;
use crate::trace::{AgentOverhead, Attempt, Engine, Phase, PhaseOrigin, Work};
use crate::units::{EpochMillis, Seconds};

/// What the history itself says. Time that nobody attributed is left in the map phase, for
/// `estimate` to divide.
pub fn recorded(
    engine: Engine,
    attempt: &Attempt,
    tally: &Tally,
    inputs_ready: Option<EpochMillis>,
) -> Work {
    let wall = attempt.duration().unwrap_or_default().max(Seconds::ZERO);
    let mut work = Work { phases: tally.timed, ..Work::idle(PhaseOrigin::Mapped) };
    match engine {
        Engine::Spark if work.phases.total() > wall => {
            // Executors and the driver keep separate clocks.
            let fit = wall / work.phases.total();
            Phase::ALL.into_iter().for_each(|phase| work.phases[phase] = work.phases[phase] * fit);
        }
        Engine::Spark => {}
        Engine::Tez => {
            let early = inputs_ready.zip(attempt.started).map(|(ready, started)| ready - started);
            let shuffle = work.phases[Phase::Shuffle].min(wall);
            // A task that timed no shuffle may still have waited for a broadcast.
            let could_wait = if shuffle > Seconds::ZERO { shuffle } else { wall };
            work.waited = early.unwrap_or_default().max(Seconds::ZERO).min(could_wait);
            work.first_wave = work.waited > Seconds::ZERO;
            work.phases[Phase::Shuffle] = (shuffle - work.waited).max(Seconds::ZERO);
            work.phases[Phase::Map] = wall - work.waited - work.phases[Phase::Shuffle];
        }
        _ if tally.jvm_startup.is_some() => {
            work.origin = PhaseOrigin::Measured;
            set_wait_apart(&mut work, attempt.sorted, inputs_ready);
            work.phases[Phase::Shuffle] += tally.merged_read;
        }
        _ => {
            work = Work::idle(PhaseOrigin::Estimated);
            work.phases[Phase::Map] = wall;
        }
    }
    work.overhead = (wall - work.phases.total() - work.waited).max(Seconds::ZERO);
    work
}

/// Moves the part of a shuffle that came before the last map's end into `waited`.
pub(super) fn set_wait_apart(
    work: &mut Work,
    shuffle_ended: Option<EpochMillis>,
    maps_ended: Option<EpochMillis>,
) {
    let Some((shuffle_ended, maps_ended)) = shuffle_ended.zip(maps_ended) else { return };
    let after_maps = (shuffle_ended - maps_ended).max(Seconds::ZERO);
    if work.phases[Phase::Shuffle] > after_maps {
        work.first_wave = true;
        work.waited = work.phases[Phase::Shuffle] - after_maps;
        work.phases[Phase::Shuffle] = after_maps;
    }
}

pub fn agent_overhead(attempt: &Attempt, tally: &Tally) -> Option<Box<AgentOverhead>> {
    let launch = tally.jvm_started.zip(attempt.started).map(|(jvm, attempt)| jvm - attempt);
    Some(Box::new(AgentOverhead {
        launch: launch.unwrap_or_default(),
        jvm_startup: tally.jvm_startup?,
        setup_and_commit: tally.setup_and_commit,
    }))
}
