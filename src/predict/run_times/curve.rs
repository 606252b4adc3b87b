//! One way in which a job's time could depend on its cluster's vCPUs and memory.

use std::sync::LazyLock;

use statrs::distribution::{ContinuousCDF, Normal};

use crate::speeds::calibration::{Calibration, Varying};

const DRAWS: usize = 2048;
/// A step is over within about a fifth more memory.
const STEP_STEEPNESS: f64 = 20.0;
const PRESSURE_STEEPNESS: f64 = 1.5;
/// A judgement, since few real jobs show a step: its size varies by this logarithm.
const STEP_SPREAD: f64 = 0.4;
/// From a bend that is rounder than Amdahl's law, to a corner.
const SHARPNESS: (f64, f64) = (-0.7, 3.0);

// These were chosen on the Scout and C3O runs, which `docs/methods/accuracy.md` names.
/// The part of a job's time that no nodes shorten is about this logarithm of seconds, at an input of
/// 10 GB. So the longer a run is, the further it is from its knee.
const UNDIVIDED: Varying = Varying { usual: 5.94, spread: 0.7 };
const USUAL_INPUT_BYTES: f64 = 10e9;
/// Of two runs that are equally long, the one with more input has more tasks to share out.
const ROOM_BY_INPUT: f64 = 0.3;
/// Some jobs are past their knee however long they take, as with one hot key.
const STALLED_CHANCE: f64 = 0.15;
const STALLED_ROOM: Varying = Varying { usual: -1.0, spread: 1.0 };
/// The power of the input with which the undivided part grows.
const UNDIVIDED_GROWTH: (f64, f64) = (0.1, 0.9);
/// A judgement: the logarithm of the time that a run's disks were busy, over the whole.
const DISK_LOAD: Varying = Varying { usual: -1.0, spread: 0.8 };
const DISK_STEEPNESS: f64 = 4.0;

/// Logarithms: a cluster's total vCPUs, GiB and disk bandwidth, each divided by its input, and that
/// input over the one that is asked about.
#[derive(Clone, Copy, Debug)]
pub struct Size {
    pub vcpus: f64,
    pub memory: f64,
    pub disks: Option<f64>,
    pub input: f64,
}

/// Logarithms of what is usual among a job's runs.
#[derive(Clone, Copy)]
pub struct Near {
    pub size: Size,
    pub time: f64,
    /// Of the input that `size` has.
    pub bytes: Option<f64>,
}

/// Its places are logarithms, like a `Size`. `scripts/derive_speeds.py` fits the same curve.
#[derive(Clone, Copy, Debug)]
pub struct Curve {
    /// The vCPUs at which the work that divides takes as long as the work that does not.
    knee: f64,
    /// 1 is Amdahl's law. A job that runs out of partitions has a sharper knee.
    sharpness: f64,
    /// Below this much memory, the job slows down more and more.
    pressure: f64,
    /// Below this much memory its cache does not fit, and its work is larger by `step`.
    step_at: f64,
    step: f64,
    undivided_growth: f64,
    /// The bandwidth for each vCPU below which disks take longer than processors.
    disk_need: Option<f64>,
}

/// `ln(1 + e^(steepness * x)) / steepness`: about 0 below 0, and about x above.
fn bend(x: f64, steepness: f64) -> f64 {
    x.max(0.0) + (-(steepness * x).abs()).exp().ln_1p() / steepness
}

impl Curve {
    /// The logarithm of the time, up to a constant.
    pub fn at(&self, size: Size) -> f64 {
        let mut divisible = self.knee - size.vcpus;
        if let Some((need, disks)) = self.disk_need.zip(size.disks) {
            divisible += bend(need - (disks - size.vcpus), DISK_STEEPNESS);
        }
        if self.step > 0.0 {
            divisible += self.step / (1.0 + (STEP_STEEPNESS * (size.memory - self.step_at)).exp());
        }
        let undivided = self.undivided_growth * size.input;
        undivided
            + bend(divisible - undivided, self.sharpness)
            + bend(self.pressure - size.memory, PRESSURE_STEEPNESS)
    }

    /// Equally likely curves, for a job with such runs.
    pub fn draws(calibration: &Calibration, usual: Near, may_cache: bool) -> Vec<Self> {
        let at = |figure: Varying, z: f64| figure.usual + figure.spread * z;
        let step_chance = if may_cache { calibration.step_chance } else { 0.0 };
        let near = usual.size;
        let by_input = usual.bytes.map_or(0.0, |it| ROOM_BY_INPUT * (it - USUAL_INPUT_BYTES.ln()));
        let room = |stalling: f64, z: f64| match stalling < STALLED_CHANCE {
            true => at(STALLED_ROOM, z),
            false => usual.time - at(UNDIVIDED, -z) + by_input,
        };
        let growth =
            |part: f64| UNDIVIDED_GROWTH.0 + part * (UNDIVIDED_GROWTH.1 - UNDIVIDED_GROWTH.0);
        let curve = |([chance, stalling, part], z): &Draw| Self {
            knee: near.vcpus + growth(*part) * near.input + room(*stalling, z[0]),
            undivided_growth: growth(*part),
            disk_need: near.disks.map(|disks| disks - near.vcpus + at(DISK_LOAD, z[5])),
            sharpness: at(calibration.sharpness, z[1]).clamp(SHARPNESS.0, SHARPNESS.1).exp(),
            pressure: near.memory + at(calibration.pressure, z[2]),
            step_at: near.memory + at(calibration.step_at, z[3]),
            step: match *chance < step_chance {
                true => calibration.step * (STEP_SPREAD * z[4]).exp(),
                false => 0.0,
            },
        };
        EVEN_DRAWS.iter().map(curve).collect()
    }
}

/// Three uniform figures and six normal ones.
type Draw = ([f64; 3], [f64; 6]);

/// Halton's sequence covers them more evenly than chance would. In its own order every sixteenth
/// draw has the same knee, so they are sorted by that, for those who take one in so many.
static EVEN_DRAWS: LazyLock<Vec<Draw>> = LazyLock::new(|| {
    let normal = |index, base| Normal::standard().inverse_cdf(halton(index, base));
    let uniform = |index| [11, 17, 19].map(|base| halton(index, base));
    let draw = |index| (uniform(index), [2, 3, 5, 7, 13, 23].map(|base| normal(index, base)));
    let mut draws: Vec<Draw> = (1..=DRAWS).map(draw).collect();
    draws.sort_by(|one, other| one.1[0].total_cmp(&other.1[0]));
    draws
});

fn halton(mut index: usize, base: usize) -> f64 {
    let (mut value, mut place) = (0.0, 1.0);
    while index > 0 {
        place /= base as f64;
        value += place * (index % base) as f64;
        index /= base;
    }
    value
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_memory_to_spare_a_sharpness_of_1_is_amdahls_law() {
        let curve = Curve {
            knee: 64.0_f64.ln(),
            sharpness: 1.0,
            pressure: -20.0,
            step_at: 3.0,
            step: 0.0,
            undivided_growth: 0.5,
            disk_need: None,
        };
        let time = |curve: Curve, vcpus: f64, memory| {
            curve.at(Size { vcpus: vcpus.ln(), memory, disks: None, input: 0.0 }).exp()
        };
        assert!((time(curve, 16.0, 5.0) - 5.0).abs() < 1e-6);
        assert!((time(curve, 64.0, 5.0) - 2.0).abs() < 1e-6);
        let stepping = Curve { step: 3.0_f64.ln(), ..curve };
        assert!((time(stepping, 64.0, 5.0) - 2.0).abs() < 1e-6);
        assert!((time(stepping, 64.0, 1.0) - 4.0).abs() < 1e-6);
    }
}
