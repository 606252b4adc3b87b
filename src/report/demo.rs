//! The demo as text.

use super::prediction::interval;
use super::text::{or_unknown, percent, signed_percent, table};
use super::{model, runs};
use crate::bench::Quality;
use crate::campaign::demo::{Case, Demo, Projection};
use crate::units::counted;

pub fn demo(demo: &Demo) -> String {
    let (source, target) = (&demo.model.source, &demo.model.target);
    let noise = |quality: &Quality| or_unknown(quality.task_noise.map(percent));
    let mut text = format!(
        "{}\n{}\nIdentical tasks varied by {} on {} and {} on {}.\n\n{}\n",
        runs::platform(source),
        runs::platform(target),
        noise(&demo.source_quality),
        source.name,
        noise(&demo.target_quality),
        target.name,
        model::model(&demo.model),
    );
    let several = demo.cases.iter().any(|case| case.demo > 1);
    let case = |case: &Case| {
        vec![
            if several { format!("{} (demo {})", case.name, case.demo) } else { case.name.clone() },
            case.source_measured_s.to_string(),
            case.predicted.estimate.to_string(),
            interval(&case.predicted),
            case.measured_s.to_string(),
            signed_percent(case.error),
        ]
    };
    let on = |what: &str, platform: &str| format!("{what} on {platform}");
    let header = [
        "job",
        &on("measured", &source.name),
        &on("predicted", &target.name),
        "90% interval",
        &on("measured", &target.name),
        "error",
    ];
    text += &format!(
        "Jobs that the model never saw:\n\n{}",
        table(&header, 1, demo.cases.iter().map(case))
    );
    if several {
        let errors =
            demo.median_errors.iter().map(|(name, error)| format!("{name} {}", percent(*error)));
        text += &format!("Median error: {}\n", errors.collect::<Vec<_>>().join(", "));
    }
    let Some(Projection { scale_data, prediction, .. }) = demo.projections.first() else {
        return text;
    };
    let projection = |Projection { name, prediction, .. }: &Projection| {
        vec![name.clone(), prediction.makespan.estimate.to_string(), interval(&prediction.makespan)]
    };
    text + &format!(
        "\nA prediction, not measured: {scale_data} times the data on {} like {}.\n\
         One machine shows nothing of a real network.\n\n{}",
        counted(prediction.nodes, "node"),
        target.name,
        table(&["job", "predicted", "90% interval"], 1, demo.projections.iter().map(projection)),
    )
}
