//! Stretches of time on hosts, and how many of them overlap.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::units::Seconds;

/// Room for this many spares most hosts a list that grows.
const USUAL_CHANGES: usize = 48;
/// A span usually ends within this many steps of its start.
const NEARBY_STEPS: usize = 32;

/// A stretch of time on one host of the workload.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub host: u32,
    pub from: Seconds,
    pub to: Seconds,
}

impl Span {
    /// How long after the next start in its place a container's end may be recorded, as the real
    /// histories at hand show. For a short task it is taken to be at most a fifth of its time.
    pub const LATEST_RECORD: Seconds = Seconds(0.3);
    const LATEST_PART: f64 = 0.2;

    pub fn length(self) -> Seconds {
        self.to - self.from
    }

    pub fn since(self, time: Seconds) -> Self {
        Self { from: time.max(self.from).min(self.to), ..self }
    }

    pub fn until(self, time: Seconds) -> Self {
        Self { to: time.max(self.from).min(self.to), ..self }
    }

    /// Ends are recorded late, so that one container seems to overlap the next in its place.
    pub fn trimmed(self) -> Self {
        self.until(self.to - (self.length() * Self::LATEST_PART).min(Self::LATEST_RECORD))
    }
}

/// An integer that sorts as the time does, and faster.
pub fn sort_key(time: Seconds) -> i64 {
    let bits = time.0.to_bits() as i64;
    if bits < 0 { -(bits & i64::MAX) } else { bits }
}

/// For each host, a step function of time, kept as its integral at each step.
pub struct Levels(Vec<Vec<(Seconds, f64)>>);

impl Levels {
    /// The function is `value` of the sum of the weights of the spans that are running.
    /// `counts` says how many spans each host is expected to have.
    pub fn new(
        counts: &[usize],
        spans: impl Iterator<Item = (Span, f64)>,
        value: impl Fn(f64) -> f64 + Sync,
    ) -> Self {
        let mut by_host: Vec<_> =
            counts.iter().map(|count| Vec::with_capacity(2 * count)).collect();
        spans.filter(|(span, _)| span.from < span.to).for_each(|(span, weight)| {
            by_host[span.host as usize].extend([(span.from, weight), (span.to, -weight)]);
        });
        by_host.par_iter_mut().for_each(|steps| {
            steps.sort_unstable_by_key(|step| sort_key(step.0));
            let (mut sum, mut area, mut before) = (0.0, 0.0, None);
            for (time, slot) in steps {
                area += before.map_or(0.0, |before| value(sum) * (*time - before).0);
                sum += std::mem::replace(slot, area);
                before = Some(*time);
            }
        });
        Self(by_host)
    }

    /// The mean value over a span that lies among the spans given; 1 for an empty one.
    pub fn mean(&self, span: Span) -> f64 {
        if span.from >= span.to {
            return 1.0;
        }
        let steps = &self.0[span.host as usize];
        let area = |time: Seconds, next: usize| match (
            next.checked_sub(1).map(|last| steps[last]),
            steps.get(next),
        ) {
            (Some((from, low)), Some(&(to, high))) if time > from => {
                low + (high - low) * ((time - from) / (to - from))
            }
            (last, _) => last.map_or(0.0, |(_, area)| area),
        };
        let first = steps.partition_point(|step| step.0 <= span.from);
        // The end lies a few steps on, in memory that is already at hand.
        let near = &steps[first..steps.len().min(first + NEARBY_STEPS)];
        let later =
            if near.last().is_some_and(|it| it.0 > span.to) { near } else { &steps[first..] };
        let last = first + later.partition_point(|step| step.0 <= span.to);
        (area(span.to, last) - area(span.from, first)) / span.length().0
    }
}

/// On each host that has a span, the highest sum of each kind of weight.
pub fn peaks<const N: usize>(spans: impl Iterator<Item = (Span, [f32; N])>) -> Vec<[f64; N]> {
    let mut by_host = FxHashMap::<u32, Vec<(i64, [f32; N])>>::default();
    spans.filter(|(span, _)| span.from < span.to).for_each(|(span, weight)| {
        // An end comes before a start of the same instant.
        let changes =
            [(sort_key(span.from), weight), (sort_key(span.to) - 1, weight.map(|it| -it))];
        by_host
            .entry(span.host)
            .or_insert_with(|| Vec::with_capacity(USUAL_CHANGES))
            .extend(changes);
    });
    let peak = |mut changes: Vec<(i64, [f32; N])>| {
        changes.sort_unstable_by_key(|change| change.0);
        let (mut sums, mut peaks) = ([0.0; N], [0.0_f64; N]);
        for (_, weights) in changes {
            for kind in 0..N {
                sums[kind] += f64::from(weights[kind]);
                peaks[kind] = peaks[kind].max(sums[kind]);
            }
        }
        peaks
    };
    by_host.into_values().map(peak).collect()
}

/// The most spans at once on all hosts together.
pub fn most_at_once(spans: impl Iterator<Item = Span>) -> u32 {
    let lasting = spans.filter(|span| span.from < span.to);
    let (mut starts, mut ends): (Vec<i64>, Vec<i64>) =
        lasting.map(|span| (sort_key(span.from), sort_key(span.to))).unzip();
    starts.sort_unstable();
    ends.sort_unstable();
    // Each start takes the place of the earliest end that it can, or else a new place.
    let reused =
        starts.iter().fold(0, |reused, &start| reused + usize::from(ends[reused] <= start));
    (starts.len() - reused) as u32
}
