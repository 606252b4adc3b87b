//! The monthly bill: one sentence, the saving by cause, and the other ways to run the workload.

use super::text::{round_time, table};
use crate::advise::bill::{Bill, Causes, Line, RunsBasis};
use crate::units::{Interval, MONTH, Seconds, Usd, counted};

/// As a bill is read: whole dollars from $100 on, in groups of three digits.
pub fn dollars(usd: Usd) -> String {
    if usd.0.abs() < 99.995 {
        return usd.with_decimals(2);
    }
    let sign = if usd.0 < 0.0 { "-" } else { "" };
    let digits = format!("{:.0}", usd.0.abs());
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    format!("{sign}${}", Vec::from_iter(groups).join(","))
}

/// Such as `4 to 12 r7g.2xlarge, half of them spot`.
pub fn cluster(line: &Line) -> String {
    let Line { nodes, min_nodes, spot_nodes, .. } = *line;
    let count =
        if min_nodes < nodes { format!("{min_nodes} to {nodes}") } else { nodes.to_string() };
    let mut types = Vec::from_iter(line.instance_type.clone());
    for name in line.fleet.task_groups.iter().filter_map(|group| group.instance_type.as_ref()) {
        if !types.iter().any(|known| known.eq_ignore_ascii_case(name)) {
            types.push(name.clone());
        }
    }
    let kind = match types[..] {
        [] => format!("node{} of {}", if nodes == 1 { "" } else { "s" }, line.platform),
        _ => types.join(" and "),
    };
    let spot = match spot_nodes {
        0 => String::new(),
        _ if spot_nodes == nodes => ", all spot".to_owned(),
        _ if min_nodes < nodes => format!(", up to {spot_nodes} of them spot"),
        _ if 2 * spot_nodes == nodes => ", half of them spot".to_owned(),
        _ => format!(", {spot_nodes} of them spot"),
    };
    let service = line.hosted_on.as_ref().map(|title| format!(" on {title}")).unwrap_or_default();
    format!("{count} {kind}{service}{spot}")
}

pub fn life(line: &Line) -> &'static str {
    if line.stays_up { "always up" } else { "started for each run" }
}

/// No replay can tell a chance from certainty more finely than this.
pub fn in_a_hundred(line: &Line) -> f64 {
    (line.chance * 100.0).floor().min(99.0)
}

fn range(usd: Interval<Usd>) -> String {
    if dollars(usd.low) == dollars(usd.high) {
        String::new()
    } else {
        format!(" ({})", usd.ends(dollars))
    }
}

/// `deadline` is `None` where the night has its own, and `has_deadline` says whether there is any.
pub fn headline(bill: &Bill, deadline: Option<Seconds>, has_deadline: bool) -> String {
    let today = bill.today_usd().map(|usd| format!("Today: {} a month. ", dollars(usd)));
    let Some(new) = &bill.recommended_cluster else {
        return today.unwrap_or_default()
            + "No cluster that has a price is predicted to meet the deadline.";
    };
    let deadline = deadline
        .map(round_time)
        .map_or("the deadlines are".to_owned(), |it| format!("the deadline of {it} is"));
    let risk = format!(", and {deadline} met on {} runs in 100", in_a_hundred(new));
    format!(
        "{}With {}, {}: a predicted {}{}{}{}.",
        today.as_deref().unwrap_or_default(),
        cluster(new),
        life(new),
        dollars(new.monthly.usd.estimate),
        if today.is_some() { "" } else { " a month" },
        range(new.monthly.usd),
        if has_deadline { &risk } else { "" }
    )
}

/// Those that save or cost anything.
pub fn causes(causes: &Causes) -> Vec<(&'static str, Usd)> {
    let all = [
        ("instance type", causes.type_usd),
        ("size", causes.size_usd),
        ("Spark's settings", causes.settings_usd),
        ("disks", causes.disks_usd),
        ("master", causes.master_usd),
        ("service, region or discounts", causes.service_usd),
        ("idle time", causes.idle_time_usd),
        ("spot", causes.spot_usd),
    ];
    all.into_iter().filter(|(_, usd)| usd.0.abs() >= 0.005).collect()
}

pub fn saving_range(line: &Line) -> String {
    line.monthly.saving.map(range).unwrap_or_default()
}

/// What the figures rest on, a sentence each.
pub fn grounds(bill: &Bill) -> Vec<String> {
    let runs = (bill.schedule.runs_a_month * 10.0).round() / 10.0;
    let mut sentences = vec![match (bill.schedule.basis, bill.schedule.days) {
        (RunsBasis::Histories, Some(days)) => format!(
            "A month has {}, going by {} of histories. The deadline holds for each run.",
            counted(runs, "run"),
            counted(days, "day")
        ),
        (RunsBasis::Assumed, _) => {
            format!(
                "A month is assumed to have {}; give --runs-a-month to change that.",
                counted(runs, "run")
            )
        }
        _ => format!("A month has {}.", counted(runs, "run")),
    }];
    sentences.extend(bill.today.iter().map(|today| {
        format!(
            "Today's figure is calculated for {}, {}, and is not read from a bill.",
            cluster(today),
            life(today)
        )
    }));
    let priced = bill.recommended_cluster.as_ref().or(bill.today.as_ref());
    sentences.extend(priced.map(|it| {
        format!("Prices: {}. Ranges are 90% intervals.", super::cost::provenance(&it.cost))
    }));
    let at_once = priced.filter(|line| !line.stays_up).map_or(0.0, |line| line.cost.billed / MONTH);
    if at_once > 1.0 {
        sentences.push(format!("So many runs do not fit in a month one after another, so about {at_once:.1} clusters run at once."));
    }
    if bill.spot_is_only_shown {
        sentences.push(
"Spot nodes are not recommended, because their price or their interruptions are only assumed. State both under `spot` in today's spec, or give --max-spot.".to_owned(),
);
    }
    if !bill.services.is_empty() {
        sentences.push(
            "The speed of EMR Serverless and of EMR on EKS is assumed, and their prices are those of us-east-1.".to_owned(),
        );
    }
    sentences
}

pub fn text(bill: &Bill, deadline: Option<Seconds>, has_deadline: bool) -> String {
    let mut paragraphs = vec![headline(bill, deadline, has_deadline)];
    if let Some((by_cause, new)) =
        bill.saving_by_cause.as_ref().zip(bill.recommended_cluster.as_ref())
    {
        let total = new.monthly.saving.map(|usd| ("in all", usd.estimate));
        let rows = causes(by_cause)
            .into_iter()
            .chain(total)
            .map(|(cause, usd)| vec![cause.to_owned(), dollars(usd)]);
        paragraphs.push(
            table(&["saving from", "a month"], 1, rows).trim_end().to_owned() + &saving_range(new),
        );
    }
    let clusters = bill.other_clusters.iter().map(|line| {
        let in_time =
            if has_deadline { format!("{} in 100", in_a_hundred(line)) } else { String::new() };
        vec![
            format!("{}, {}", cluster(line), life(line)),
            dollars(line.monthly.usd.estimate),
            in_time,
        ]
    });
    let services = bill.services.iter().map(|it| {
        vec![
            format!("{}, as fast as {}", it.service, it.speed_assumed_from),
            dollars(it.monthly_usd),
            String::new(),
        ]
    });
    let rows = Vec::from_iter(clusters.chain(services));
    if !rows.is_empty() {
        paragraphs.push(table(
            &["or else", "a month", if has_deadline { "in time" } else { "" }],
            1,
            rows,
        ));
    }
    if let Some(keys) = bill.recommended_cluster.as_ref().and_then(|line| line.spec.as_ref()) {
        paragraphs.push(format!(
            "In a spec, the recommended cluster is:\n  {}",
            keys.trim_end().replace('\n', "\n  ")
        ));
    }
    paragraphs.push(grounds(bill).join("\n"));
    paragraphs.iter().map(|paragraph| paragraph.trim_end().to_owned() + "\n\n").collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dollars_are_grouped_and_a_loss_has_its_sign() {
        let shown = [7312.4, -1_234_567.0, 99.999, 12.345_6, -0.001].map(|usd| dollars(Usd(usd)));
        assert_eq!(shown, ["$7,312", "-$1,234,567", "$100", "$12.35", "$0.00"]);
    }
}
