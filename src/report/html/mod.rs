//! A report as one HTML page, which needs no network. All markup goes through maud, which
//! escapes every value; only the two constant style sheets and the script are inserted as they are.

mod accuracy;
mod answer;
mod bill;
mod caveats;
mod chart;
mod comparison;
mod distributions;
mod fits;
mod phases;
mod provenance;
mod queries;
mod remedies;
mod review;
mod shortlist;
mod sizing;
mod spark_fit;
mod stages;
mod table;
mod timeline;
mod trend;

use base64::Engine;
use indexmap::IndexSet;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::text::{capitalised, round_time, shortened};
use crate::campaign::contents::Contents;
use crate::cost::Cost;
use crate::predict::Estimate;
use crate::units::{Interval, counted};
use answer::Answer;
use chart::{Basis, Ink};

const STYLE: &str = include_str!("page.css");
const CHART_STYLE: &str = include_str!("chart/chart.css");
const SCRIPT: &str = include_str!("page.js");
/// Hive names a job by its whole query.
const LONGEST_TEXT: usize = 200;

#[derive(Serialize)]
pub struct Page {
    #[serde(skip)]
    pub html: String,
    pub recommendation: String,
    pub confidence: String,
    /// The ids of the sections that the inputs gave something to show in.
    pub sections: Vec<&'static str>,
}

/// Gives a platform the same colour and marker in every chart.
struct Palette<'a>(IndexSet<&'a str>);

impl<'a> Palette<'a> {
    fn of(contents: &'a Contents) -> Self {
        let measured = contents.platforms().map(|run| &run.platform.name);
        let fitted = contents.fits.iter().map(|fit| &fit.model.target.name);
        let sized = contents.outlook.iter().flat_map(|it| {
            let missed = it.sizing.out_of_reach.iter().map(|it| &it.platform);
            it.sizing.options.iter().map(|it| &it.platform).chain(missed)
        });
        let compared = contents.by_query.iter().flat_map(|it| &it.platforms).map(|it| &it.name);
        Self(compared.chain(measured).chain(fitted).chain(sized).map(String::as_str).collect())
    }

    fn ink(&self, platform: &str, basis: Basis) -> Ink {
        Ink::series(self.0.get_index_of(platform).unwrap_or(0), basis)
    }
}

pub fn page(contents: &Contents) -> Page {
    let (palette, answer) = (Palette::of(contents), Answer::of(contents));
    let sections = [
        ("advice", "Every job, and what to change", review::section(contents)),
        ("weeks", "Each job over the weeks", review::weeks(contents)),
        ("trend", "The nightly trend", trend::section(contents)),
        ("queries", "Query by query", queries::section(contents, &palette)),
        ("bill", "The monthly bill", bill::section(contents)),
        ("shortlist", "Cost against time", shortlist::section(contents)),
        ("sizing", "Time and cost against nodes", sizing::section(contents, &palette)),
        ("comparison", "The platforms, phase by phase", comparison::section(contents, &palette)),
        ("fits", "The model and its fit", fits::section(&contents.fits, &palette)),
        ("stages", "What decides the time", stages::section(contents)),
        ("phases", "Phase shares", phases::section(contents)),
        ("timeline", "Timelines", timeline::section(contents)),
        ("accuracy", "Predicted against measured", accuracy::section(contents)),
        ("distributions", "Distributions", distributions::section(contents, &palette)),
        (
            "remedies",
            "For whoever runs bakeoff",
            remedies::section(&answer.confidence, &contents.warnings),
        ),
        ("provenance", "Provenance", provenance::section(contents)),
    ];
    let sections: Vec<_> = sections.into_iter().filter(|it| !it.2.0.is_empty()).collect();
    let body = html! {
        header {
            (answer.markup(contents))
            p.key {
                (Basis::Measured.badge()) " figures were timed, and are drawn solid. "
                (Basis::Predicted.badge()) " and " (Basis::Estimated.badge())
                " ones are computed: italic, dashed, hollow or hatched."
            }
            nav { @for (id, title, _) in &sections { a href={ "#" (id) } { (title) } } }
        }
        main { @for (id, title, content) in &sections { section id=(id) { h2 { (title) } (content) } } }
    };
    Page {
        html: document(&answer.sentence, &body),
        recommendation: answer.sentence,
        confidence: answer.confidence,
        sections: sections.iter().map(|it| it.0).collect(),
    }
}

fn document(title: &str, body: &Markup) -> String {
    // Browsers turn CR LF into LF before they hash a script.
    let script = SCRIPT.replace('\r', "");
    let hash = base64::engine::general_purpose::STANDARD.encode(Sha256::digest(&script));
    let policy = format!(
        "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{hash}'"
    );
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(policy);
                link rel="icon" href="data:,";
                title { "bakeoff: " (title) }
                style { (PreEscaped(STYLE)) }
                style #chart-style { (PreEscaped(CHART_STYLE)) }
            }
            body { (chart::hatch()) (body) script { (PreEscaped(script)) } }
        }
    };
    page.0.replace('\r', "").replace(is_disruptive, "\u{fffd}")
}

/// What XML forbids, which would break an exported chart, and what reverses the text after it.
fn is_disruptive(character: char) -> bool {
    matches!(character, '\u{fffe}' | '\u{ffff}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        || (character.is_control() && !matches!(character, '\n' | '\t'))
}

fn prices(cost: &Cost) -> String {
    match cost.region.as_ref().or(cost.date.as_ref()) {
        Some(_) => super::cost::provenance(cost),
        None => "as stated, undated".to_owned(),
    }
}

fn ends(time: &Estimate) -> Option<Interval> {
    Some(time.map(|time| time.0))
}

fn nodes_of(nodes: u32, platform: &str) -> String {
    format!("{} of {platform}", counted(nodes, "node"))
        .replace(" of the history's nodes", " like today's")
}
