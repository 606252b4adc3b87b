//! Platforms side by side, job by job and query by query.

use super::comparison::ratio;
use super::inspection::WORK_WIDTH;
use super::text::{or_unknown, printable, shortened, table};
use crate::compare::histories::{Cause, Comparison, Item, Standing};

const ROWS: usize = 20;
const EXPLAINED: usize = 3;

pub fn text(comparison: &Comparison) -> String {
    let Comparison { baseline, platforms, verdict, notice, .. } = comparison;
    let title = format!(
        "{verdict}\n\nMeasured time relative to {baseline}, with 90% intervals; below 1 is faster:\n\n"
    );
    let totals = platforms.iter().map(|it| {
        let (total, mean) = (ratio(it.total.ratio), ratio(it.geometric_mean));
        match it.wrong.is_empty() {
            true => vec![
                it.name.clone(),
                it.total.seconds.to_string(),
                total,
                mean,
                or_unknown(it.cost_usd),
            ],
            false => vec![
                it.name.clone(),
                "disqualified".to_owned(),
                String::new(),
                String::new(),
                String::new(),
            ],
        }
    });
    let mut text = printable(&title)
        + &table(&["platform", "time", "total", "geometric mean", "cost"], 1, totals);
    for standing in &platforms[1..] {
        if standing.jobs.len() > 1 || standing.queries.is_empty() {
            text += &items("job", &platforms[0], standing, |it| &it.jobs);
        }
        if !standing.queries.is_empty() {
            text += &items("query", &platforms[0], standing, |it| &it.queries);
        }
    }
    text + &notice.as_ref().map(|notice| format!("\n{notice}\n")).unwrap_or_default()
}

fn items(
    noun: &str,
    baseline: &Standing,
    standing: &Standing,
    of: fn(&Standing) -> &Vec<Item>,
) -> String {
    let mut pairs = Vec::from_iter(of(baseline).iter().zip(of(standing)));
    let change = |(before, after): &(&Item, &Item)| (after.seconds - before.seconds).0.abs();
    pairs.sort_by(|one, other| change(other).total_cmp(&change(one)));
    let rows = pairs.iter().take(ROWS).map(|(before, after)| {
        let verdict = match (after.differs, after.ratio.estimate < 1.0) {
            (false, _) => "",
            (true, true) => "faster",
            (true, false) => "slower",
        };
        let times = [before, after].map(|item| item.seconds.to_string());
        let name = shortened(&after.name, WORK_WIDTH);
        let by_plugin = after.plugin_share.map(|share| format!("{:.0}%", share * 100.0));
        let rest = [ratio(after.ratio), by_plugin.unwrap_or_default(), verdict.to_owned()];
        [name].into_iter().chain(times).chain(rest).collect()
    });
    let by_plugin = if standing.plugin_share.is_some() { "by plug-in" } else { "" };
    let header = [noun, &baseline.name, &standing.name, "ratio", by_plugin, ""];
    let mut text = format!("\n{}", table(&header, 1, rows));
    if pairs.len() > ROWS {
        text += &format!(
            "These are the {ROWS} that changed most, of {}; --json has them all.\n",
            pairs.len()
        );
    }
    let causes =
        pairs.iter().filter_map(|(_, after)| Some((&after.name, after.explained_by.as_ref()?)));
    for (name, Cause { work, baseline_task_s, task_s }) in causes.take(EXPLAINED) {
        text += &printable(&format!(
            "In {name}, the task time of `{work}` changed most: from {baseline_task_s} to {task_s}.\n"
        ));
    }
    text
}
