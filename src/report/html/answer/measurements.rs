//! Answers that rest on measurements alone.

use super::{Answer, Tile, first_sentence, sentences};
use crate::campaign::contents::Contents;
use crate::check::Verdict;
use crate::compare::Ratio;
use crate::compare::measurement::Part;
use crate::model::Term;
use crate::report::html::chart::Basis::{Estimated, Measured};
use crate::report::html::chart::Unit;
use crate::report::html::phases::Shares;
use crate::report::html::{accuracy, trend};
use crate::report::text::{percent, signed_percent};
use crate::units::counted;

pub fn of_series(contents: &Contents) -> Option<Answer> {
    let check = contents.check.as_ref()?;
    let opening = match check.verdict {
        Verdict::Pass => "The last night passed:",
        Verdict::Inconclusive => "The last night is inconclusive:",
        Verdict::Regression => "The last night is a regression, with",
    };
    let change = check.series.changes.last();
    let history = match change {
        Some(change) => {
            format!("A lasting change began with {}: {}.", change.night, trend::sizes(change))
        }
        None => "No lasting change shows in the series.".to_owned(),
    };
    let judged = format!(
        "It is judged against the noise of {}, allowing for the number of phases tested; a \
         slowdown below {} is taken not to matter.",
        counted(check.baseline_nights, "earlier night"),
        percent(check.criteria.min_change)
    );
    let worst = check.phases.iter().filter(|it| *it.0 != Part::All);
    let worst =
        worst.max_by(|a, b| a.1.verdict.cmp(&b.1.verdict).then(a.1.change.total_cmp(&b.1.change)));
    let changes = [("All phases", check.phases.get_key_value(&Part::All)), ("Worst phase", worst)];
    let changes = changes.into_iter().filter_map(|(name, found)| {
        let (part, finding) = found?;
        let note = finding.interval.map(|change| format!("90%: {}", change.ends(signed_percent)));
        let part = if *part == Part::All { "" } else { part.name() };
        Some(Tile::new(
            name,
            sentences([part, &signed_percent(finding.change)]),
            note.unwrap_or_default(),
            Measured,
        ))
    });
    let nights = Tile::new(
        "Nights",
        check.series.nights.len(),
        counted(check.series.changes.len(), "lasting change"),
        None,
    );
    Some(Answer {
        next_step: None,
        topic: "nightly check",
        sentence: format!("{opening} {}.", check.reason.trim_end_matches('.')),
        confidence: sentences([&judged, &history]),
        tiles: changes.chain([nights]).collect(),
    })
}

pub fn of_comparison(contents: &Contents) -> Option<Answer> {
    let comparison = contents.comparison.as_ref()?;
    let (sentence, rest) = first_sentence(&comparison.verdict);
    let sentence = format!("On the benchmarks, {}", sentence.replacen("Work for", "work for", 1));
    let best = comparison.platforms.iter().find(|it| it.platform != comparison.baseline)?;
    let ratio = |name: &str, Ratio { estimate: ratio, low, high }| {
        let note =
            format!("{} over {}; 90%: {low:.2} to {high:.2}", best.platform, comparison.baseline);
        Tile::new(name, Unit::Ratio.show(ratio), note, Measured)
    };
    let cause = best.explained_by.as_ref().map(|it| {
        let note = format!("{:.0}% of the difference in task time", it.share * 100.0);
        Tile::new("Phase that differs most", it.phase.name(), note, Measured)
    });
    let tiles = [
        Some(ratio("Work for each node", best.speed)),
        best.per_dollar.map(|it| ratio("Work for each dollar", it)),
        cause,
        Tile::of_error(contents),
    ];
    let basis = format!(
        "This was measured on microbenchmarks, in {}. Your jobs may gain more or less: name their \
         histories as well, with --deadline, and this page recommends a platform and a size.",
        counted(contents.runs.len(), "run")
    );
    let tiles = tiles.into_iter().flatten().collect();
    Some(Answer {
        next_step: None,
        topic: "comparison",
        sentence,
        confidence: sentences([rest, &basis]),
        tiles,
    })
}

pub fn of_models(contents: &Contents) -> Option<Answer> {
    let model = &contents.fits.first()?.model;
    let slopes = model
        .phases
        .iter()
        .filter_map(|(phase, fit)| Some((Term::Phase(*phase).name(), fit.slope?)));
    let best = slopes.clone().min_by(|a, b| a.1.total_cmp(&b.1))?;
    let worst = slopes.max_by(|a, b| a.1.total_cmp(&b.1))?;
    let tile = |name, (phase, slope)| Tile::new(name, Unit::Ratio.show(slope), phase, Estimated);
    let error = match model.held_out_error {
        Some(error) => {
            format!("one that is left out of the fit is predicted with {} error", percent(error))
        }
        None => "none could be left out to check it".to_owned(),
    };
    Some(Answer {
        next_step: None,
        topic: "model",
        sentence: format!(
            "On {}, a task's phases take from {:.2} times ({}) to {:.2} times ({}) as long as on {}.",
            model.target.name, best.1, best.0, worst.1, worst.0, model.source.name
        ),
        confidence: format!(
            "The model was fitted on {}, and {error}. Name your jobs' histories as well, with \
             --deadline, and this page recommends a size.",
            counted(model.benchmarks, "benchmark")
        ),
        tiles: vec![tile("Gains most", best), tile("Gains least", worst)],
    })
}

pub fn of_experiments(contents: &Contents) -> Option<Answer> {
    let outcomes = Some(accuracy::held_out(contents)).filter(|it| !it.is_empty())?;
    let inside = format!("{} of {}", accuracy::score(&outcomes).2, outcomes.len());
    let inside = Tile::new("In the 90% interval", inside, "measured times", Measured);
    Some(Answer {
        next_step: None,
        topic: "accuracy",
        sentence: accuracy::in_words(&outcomes),
        confidence: "Each prediction was made without the run that it is compared with. On jobs, \
                     sizes and hardware unlike these, expect larger errors."
            .to_owned(),
        tiles: Tile::of_error(contents).into_iter().chain([inside]).collect(),
    })
}

pub fn of_one_platform(contents: &Contents) -> Answer {
    let run = contents.platforms().next();
    let shares =
        run.and_then(Shares::of_benchmarks).or_else(|| Shares::of_all(contents.jobs.as_ref()?));
    let largest = shares.as_ref().map(Shares::largest);
    let place = run.map_or("these jobs", |run| &run.platform.name);
    let noise = contents.runs.first().and_then(|run| run.quality.as_ref()?.task_noise);
    let tiles = [
        largest
            .map(|(phase, share, basis)| Tile::new("Largest phase", phase, percent(share), basis)),
        run.map(|run| Tile::new("Benchmark tasks", run.profile.rows.len(), place, None)),
        noise.map(|noise| Tile::new("Noise", percent(noise), "between identical tasks", Measured)),
    ];
    Answer {
        next_step: None,
        topic: "one platform",
        sentence: match largest {
            Some((phase, share, _)) => {
                format!(
                    "To speed up {place}, look first at {phase}: it takes {} of the task time.",
                    percent(share)
                )
            }
            None => "No task succeeded, so there is nothing to recommend.".to_owned(),
        },
        confidence: "One platform alone ranks nothing. Name a run of another platform to compare \
                     them, or your jobs' histories with --deadline to size a cluster."
            .to_owned(),
        tiles: tiles.into_iter().flatten().collect(),
    }
}
