//! Plans, checks and finished runs as text.

use super::text::{or_unknown, percent, printable, signed_percent, table};
use crate::bench::queries::Tally;
use crate::campaign::exposure::{Bill, Exposure};
use crate::campaign::measure::RunSummary;
use crate::campaign::plan::{KeptTables, Plan, PlannedJob, PlannedQueries, PlannedSpark, Shape};
use crate::cluster::Check;
use crate::trace::Platform;
use crate::units::counted;

pub fn plan(plan: &Plan) -> String {
    let ratio = |value: Option<f64>| value.map(|ratio| ratio.to_string()).unwrap_or_default();
    let row = |job: &PlannedJob| {
        vec![
            job.name.clone(),
            job.maps.to_string(),
            job.reduces.to_string(),
            job.input_bytes.to_string(),
            ratio(job.map_selectivity),
            ratio(job.reduce_selectivity),
            job.estimate_s.to_string(),
        ]
    };
    let header = ["job", "maps", "reduces", "input", "map out/in", "reduce out/in", "rough time"];
    let assumption = plan.assumed_vcpus.map_or(String::new(), |vcpus| {
        format!(
            "The run fills every worker that it finds. This plan assumes {vcpus} vCPUs on each; \
             state `workers` and node.vcpus for a better one.\n"
        )
    });
    let executors = plan.spark.as_ref().map(executors).unwrap_or_default();
    let jobs = match &plan.queries {
        Some(queries) => planned_queries(plan, queries),
        None => format!(
            "Suite {} on {}, each job {}, after generating input and a warm-up:\n\n{}\n",
            plan.suite,
            plan.platform,
            counted(plan.repeats, "time"),
            table(&header, 1, plan.benchmarks.iter().chain(&plan.applications).map(row)),
        ),
    };
    format!(
        "{jobs}{assumption}{executors}\
         Time  about {} (a rough guess from nominal speeds, not a measurement)\n\
         Disk  up to {}\n{}",
        plan.estimate_s,
        plan.disk_bytes,
        super::cost::text(&plan.cost)
    )
}

fn planned_queries(plan: &Plan, queries: &PlannedQueries) -> String {
    let mut text = format!(
        "{} of {} on {}, each {}.\n",
        counted(queries.names.len(), "query"),
        queries.subject,
        plan.platform,
        counted(plan.repeats, "time"),
    );
    let price = queries.tables_usd.map(|usd| format!(" and {usd}")).unwrap_or_default();
    text += &format!(
        "Making or checking the tables takes about {}{price}, which the figures below include.\n",
        queries.tables_s
    );
    text.extend(queries.kept_tables.iter().filter(|it| it.monthly_usd.is_none()).map(kept_tables));
    text.extend(queries.notice.iter().map(|notice| format!("{notice}\n")));
    printable(&text) + "\n"
}

fn kept_tables(tables: &KeptTables) -> String {
    let price =
        tables.monthly_usd.map(|usd| format!(", at about {usd} a month (S3's price is assumed)"));
    format!(
        "About {} of tables stay in {} for later runs{}. `bakeoff gc --tables SPEC` removes them.\n",
        tables.bytes,
        tables.location,
        price.unwrap_or_default()
    )
}

fn executors(spark: &PlannedSpark) -> String {
    let Some(node_mib) = spark.node_mib else {
        return "Spark's executors are sized once the workers have been surveyed.\n".to_owned();
    };
    let shape = |shape: &Shape| {
        let count = counted(shape.executors.unwrap_or_default(), "executor");
        let cores = counted(shape.cores.unwrap_or_default(), "core");
        format!("{count} of {cores} and {} MiB", or_unknown(shape.container_mib))
    };
    let mut text = format!(
        "Spark {}, overhead included (planned for {node_mib} MiB of YARN's on each worker)\n",
        shape(&spark.shape)
    );
    for (name, own) in &spark.jobs {
        text += &format!("      {} for {name}\n", shape(own));
    }
    text
}

/// The deadline, and the most that can be spent before it.
pub fn limits(exposure: &Exposure) -> String {
    let ttl = exposure.ttl_s;
    let mut text = format!("Time limit: every cluster ends itself after {ttl}, finished or not\n");
    if !exposure.bills.is_empty() {
        text += &format!("Greatest possible cost: {}\n", or_unknown(exposure.greatest_cost_usd));
    }
    text.extend(exposure.billed_tables.iter().map(kept_tables));
    text
}

/// The limits, with each cluster's part in them.
pub fn exposure(exposure: &Exposure) -> String {
    let line = |bill: &Bill| {
        let [expected, greatest] = [bill.expected_usd, bill.greatest_usd].map(or_unknown);
        let notes: String = bill.notes.iter().map(|note| format!("    {note}\n")).collect();
        format!("  {}: {expected} expected, {greatest} at most\n{notes}", bill.platform)
    };
    limits(exposure) + &exposure.bills.iter().map(line).collect::<String>()
}

pub fn checks(checks: &[Check]) -> String {
    let line = |check: &Check| {
        let remedy = check.remedy.as_ref().map(|remedy| format!("       help: {remedy}\n"));
        let verdict = if check.ok { "ok" } else { "FAILED" };
        format!("{verdict:6} {}: {}\n{}", check.name, check.found, remedy.unwrap_or_default())
    };
    checks.iter().map(line).collect()
}

pub fn platform(platform: &Platform) -> String {
    let Platform { hardware, software, .. } = platform;
    let facts = [
        hardware
            .vcpus
            .zip(hardware.cpu_model.as_ref())
            .map(|(count, cpu)| format!("{count} x {cpu}")),
        platform.containers_per_node().map(|slots| format!("{} at once", counted(slots, "task"))),
        software.hadoop.as_ref().map(|release| format!("Hadoop {release}")),
        software.spark.as_ref().map(|release| format!("Spark {release}")),
        software.plugin.clone(),
        software.jdk.as_ref().map(|jdk| format!("JDK {jdk}")),
        software.native_libraries.filter(|loaded| *loaded).map(|_| "native libraries".to_owned()),
        Some(software.jvm_options.join(" ")).filter(|options| !options.is_empty()),
    ];
    format!("{}: {}", platform.name, facts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

/// Of several runs, with what they share said once.
pub fn summaries(runs: &[RunSummary]) -> String {
    let mut text = Vec::from_iter(runs.iter().map(summary)).join("\n");
    let notes = runs.iter().flat_map(|run| run.tables.as_ref().map(kept_tables));
    text.extend(indexmap::IndexSet::<String>::from_iter(notes));
    text
}

fn summary_of_queries(run: &RunSummary, tally: &Tally) -> String {
    let counts = [
        (tally.right, "gave the known answer"),
        (tally.wrong.len(), "did not"),
        (tally.failed.len(), "failed"),
    ];
    let counts =
        counts.iter().filter(|it| it.0 > 0).map(|(count, what)| format!("; {count} {what}"));
    printable(&format!(
        "{}\n  measured   {} in {}, as the mean of {}{}\n  stored in  {}\n",
        platform(&run.platform),
        counted(tally.timed, "query"),
        tally.seconds,
        counted(tally.repeats, "repeat"),
        String::from_iter(counts),
        run.directory.display(),
    ))
}

fn summary(run: &RunSummary) -> String {
    if let Some(tally) = &run.queries {
        return summary_of_queries(run, tally);
    }
    let quality = &run.quality;
    let share = |fraction: Option<f64>| or_unknown(fraction.map(percent));
    let precision = quality
        .precision
        .map(|it| format!("  precision  task times are known to ±{} (90%)\n", percent(it.0)));
    let network = quality.network.map(|it| {
        format!(
            "  network    {} between a pair, {} for each worker all to all\n",
            it.pair, it.all_to_all
        )
    });
    let unexplained = quality.unexplained_median.map_or_else(String::new, |median| {
        let worst = share(quality.unexplained_worst);
        format!("{} of a task's time unexplained (worst {worst}); ", percent(median))
    });
    format!(
        "{}\n  measured   {}, {}, in {}\n  \
         noise      {} between identical tasks, {} between repeats\n  \
         machine    reference kernel varied by {} and drifted by {}; steal time at most {}\n  \
         accounting {unexplained}{} of the run between jobs\n",
        platform(&run.platform),
        counted(run.jobs, "job"),
        counted(run.tasks, "benchmark task"),
        run.directory.display(),
        share(quality.task_noise),
        share(quality.job_noise),
        share(quality.reference_noise),
        or_unknown(quality.drift.map(signed_percent)),
        share(quality.steal_worst),
        share(quality.waiting),
    ) + &String::from_iter(precision.into_iter().chain(network))
}
