//! How many values lie in each part of an axis.

use super::{Axis, Chart, Ink, Unit};

const BINS: usize = 30;

/// The count in each of `bins` parts that are equally wide on the axis.
pub fn counts(axis: &Axis, values: &[f64], bins: usize) -> Vec<f64> {
    let mut counts = vec![0.0; bins];
    for value in values {
        counts[((axis.place(*value) * bins as f64) as usize).min(bins - 1)] += 1.0;
    }
    counts
}

/// `things` names what is counted. The outer bars also hold what lies beyond the axis.
pub fn histogram(
    axis: &Axis,
    unit: Unit,
    values: &[f64],
    things: &str,
    ink: Ink,
    height: f64,
) -> Chart {
    let counts = counts(axis, values, BINS);
    let y = Axis::linear(things, Unit::Count, counts.iter().copied());
    let mut chart = Chart::of_height(axis.clone(), y, height);
    let edge = |bin: f64| axis.at(bin / BINS as f64);
    for (bin, count) in (0..).map(f64::from).zip(counts).filter(|(_, count)| *count > 0.0) {
        let (from, to) = (unit.show(edge(bin)), unit.show(edge(bin + 1.0)));
        let tip = format!("{from} to {to}\n{things}: {count}");
        chart.bar((edge(bin + 0.05), 0.0), (edge(bin + 0.95), count), ink, &tip);
    }
    chart
}
