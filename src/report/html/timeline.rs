//! Tasks running over time: as recorded, and as simulated.

use maud::{Markup, html};

use super::chart::Basis::{self, Measured, Predicted};
use super::chart::{Axis, Chart, FLAT, Ink, Key, PARTS, Unit};
use crate::campaign::contents::{Contents, Timeline};
use crate::sim::Span;
use crate::trace::TaskKind;

/// A timeline has this many steps, however many tasks it shows.
const STEPS: usize = 240;
const STEPS_IN_A_TOOLTIP: usize = 4;

/// For each step, the mean number of maps that ran, and of reduces.
struct Load {
    step: f64,
    running: Vec<[f64; 2]>,
}

impl Load {
    fn of(spans: &[Span], end: f64) -> Self {
        let step = end / STEPS as f64;
        let mut running = vec![[0.0; 2]; STEPS];
        for span in spans {
            let (from, to) = (span.start.0 / step, span.end.0 / step);
            let touched =
                running.iter_mut().enumerate().take(to.ceil() as usize).skip(from as usize);
            for (index, counts) in touched {
                let overlap = to.min(index as f64 + 1.0) - from.max(index as f64);
                counts[usize::from(span.kind == TaskKind::Reduce)] += overlap.max(0.0);
            }
        }
        Self { step, running }
    }

    fn totals(&self) -> impl Iterator<Item = f64> {
        self.running.iter().map(|[maps, reduces]| maps + reduces)
    }

    fn chart(&self, x: &Axis, y: &Axis, basis: Basis) -> Chart {
        let mut chart = Chart::of_height(x.clone(), y.clone(), FLAT);
        let inks = [PARTS[0], PARTS[6]].map(|colour| Ink::new(colour, basis));
        let has_reduces = self.running.iter().any(|[_, reduces]| *reduces > 0.0);
        let maps = self.running.iter().map(|[maps, _]| *maps);
        if has_reduces {
            chart.area(self.outline(self.totals()), inks[1]);
        }
        chart.area(self.outline(maps), inks[0]);
        chart.key(Key::Area, inks[0], if has_reduces { "maps" } else { "tasks" });
        if has_reduces {
            chart.key(Key::Area, inks[1], "reduces");
        }
        for (index, [maps, reduces]) in self.running.iter().enumerate().step_by(STEPS_IN_A_TOOLTIP)
        {
            let from = index as f64 * self.step;
            let running = match has_reduces {
                true => format!("{maps:.0} maps and {reduces:.0} reduces"),
                false => format!("{maps:.0} tasks"),
            };
            let tip = format!("at {}: {running} ({})", Unit::Seconds.show(from), basis.name());
            chart.column(from, from + self.step * STEPS_IN_A_TOOLTIP as f64, &tip);
        }
        chart
    }

    fn outline(&self, heights: impl Iterator<Item = f64>) -> Vec<(f64, f64)> {
        let (mut outline, mut last) = (vec![(0.0, 0.0)], 0.0);
        for (index, height) in heights.chain([0.0]).enumerate() {
            if (height - last).abs() > 1e-6 {
                let time = index as f64 * self.step;
                outline.extend([(time, last), (time, height)]);
                last = height;
            }
        }
        outline
    }
}

/// Charts of each list of spans, on the same axes.
fn charts<const N: usize>(lists: [(&[Span], Basis); N]) -> [Chart; N] {
    let ends = lists.iter().flat_map(|it| it.0).map(|span| span.end.0);
    let x = Axis::linear("time from submission", Unit::Seconds, ends);
    let loads = lists.map(|(spans, basis)| (Load::of(spans, x.high), basis));
    let peaks = loads.iter().flat_map(|it| it.0.totals()).map(|tasks| (tasks - 1e-6).ceil());
    let y = Axis::linear("tasks running", Unit::Count, peaks);
    loads.map(|(load, basis)| load.chart(&x, &y, basis))
}

pub fn section(contents: &Contents) -> Markup {
    let timelines = contents.jobs.as_ref().map_or(&[][..], |jobs| &jobs.timelines);
    let outlook = contents.outlook.as_ref().filter(|it| !it.timeline.is_empty());
    let planned = outlook.and_then(|it| Some((it.predictions.first()?, &it.timeline)));
    html! {
        @if !timelines.is_empty() {
            p {
                "The heaviest jobs and the slowest, each replayed alone on the cluster that it ran on. The simulator "
                "is told what each task needed, but not when it started. The more alike the two "
                "sides, the better it has understood your cluster."
            }
        }
        @for Timeline { name, measured, recorded, simulated } in timelines {
            @let [real, replay] = charts([(recorded, Measured), (simulated, Predicted)]);
            h3 { (super::shortened(name, super::LONGEST_TEXT)) }
            div.charts {
                (real.figure(&format!("Recorded, in {measured}"), &[Measured]))
                (replay.figure("Simulated", &[Predicted]))
            }
        }
        @if let Some((prediction, spans)) = planned {
            @let [chart] = charts([(spans, Predicted)]);
            h3 { (super::capitalised(contents.subject())) " on " (super::sizing::cluster(prediction)) }
            div.charts { (chart.figure("Simulated", &[Predicted])) }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::units::Seconds;

    #[test]
    fn steps_keep_each_kind_s_task_time() {
        let span =
            |kind, start, end| Span { job: 0, kind, start: Seconds(start), end: Seconds(end) };
        let spans = [
            span(TaskKind::Map, 0.25, 100.0),
            span(TaskKind::Map, 7.1, 7.2),
            span(TaskKind::Reduce, 50.5, 480.0),
        ];
        let load = Load::of(&spans, 480.0);
        let time = |kind: usize| load.running.iter().map(|it| it[kind] * load.step).sum::<f64>();
        assert!((time(0) - 99.85).abs() < 1e-9 && (time(1) - 429.5).abs() < 1e-9);
        assert_eq!(load.running[30], [1.0, 1.0]);
    }
}
