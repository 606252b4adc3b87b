//! Tonight's verdict for other tools: JUnit XML, Markdown and Bencher's metric format.

use std::io::{self, Write};

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use serde_json::{Map, Value, json};

use super::check::{HEADER, caption, headline, row, sections, text};
use super::text::printable;
use crate::decide::check::{Check, Verdict};
use crate::decide::measurement::Part;
use crate::units::Seconds;

/// A case for each phase, and one for the night, which may have failed before any phase was judged.
/// An inconclusive case is skipped, so that only a regression shows as a failure.
pub fn junit(check: &Check, out: &mut dyn Write) -> io::Result<()> {
    // XML has no way to write these two, or most control characters.
    let legal = |text: &str| printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    let phases = check.phases.iter().map(|(part, finding)| {
        let cells =
            HEADER.iter().zip(row((part, finding))).skip(2).filter(|(_, cell)| !cell.is_empty());
        let figures: Vec<String> = cells.map(|(name, cell)| format!("{name} {cell}")).collect();
        (part.name(), finding.verdict, figures.join(", "))
    });
    let cases: Vec<_> =
        [("night", check.verdict, legal(&check.reason))].into_iter().chain(phases).collect();
    let count = |verdict| cases.iter().filter(|case| case.1 == verdict).count().to_string();
    let class = legal(&format!("bakeoff.{}", check.platform));
    let write_cases = |xml: &mut Writer<&mut dyn Write>| {
        for (name, verdict, message) in &cases {
            let case = xml
                .create_element("testcase")
                .with_attributes([("classname", &*class), ("name", name)]);
            let outcome = match verdict {
                Verdict::Pass => {
                    case.write_empty()?;
                    continue;
                }
                Verdict::Inconclusive => "skipped",
                Verdict::Regression => "failure",
            };
            case.write_inner_content(|xml| {
                xml.create_element(outcome)
                    .with_attribute(("message", message.as_str()))
                    .write_empty()
                    .map(drop)
            })?;
        }
        xml.create_element("system-out")
            .write_text_content(BytesText::new(&legal(&text(check))))
            .map(drop)
    };
    let mut xml = Writer::new_with_indent(out, ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites").write_inner_content(|xml| {
        let counts =
            [cases.len().to_string(), count(Verdict::Regression), count(Verdict::Inconclusive)];
        xml.create_element("testsuite")
            .with_attributes([("name", &*class), ("errors", "0")])
            .with_attributes(
                ["tests", "failures", "skipped"].into_iter().zip(counts.iter().map(String::as_str)),
            )
            .write_inner_content(write_cases)
            .map(drop)
    })?;
    writeln!(xml.get_mut())
}

pub fn markdown(check: &Check) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let mut page = format!(
        "## {}\n\n{}\n",
        escaped(&format!("bakeoff: {}", check.platform)),
        escaped(&headline(check))
    );
    if !check.phases.is_empty() {
        page += &format!("\n{}\n\n", escaped(&caption(check)));
        page += &line(HEADER.map(str::to_owned).to_vec());
        page += &format!("|---|---|{}\n", "--:|".repeat(HEADER.len() - 2));
        page.extend(check.phases.iter().map(row).map(line));
    }
    let warnings = ("Warnings", check.warnings.iter().map(ToString::to_string).collect::<Vec<_>>());
    for (title, lines) in
        sections(check).into_iter().chain([warnings]).filter(|it| !it.1.is_empty())
    {
        page += &format!("\n### {title}\n\n");
        page.extend(lines.iter().map(|line| format!("- {}\n", escaped(line))));
    }
    page
}

/// One line that Markdown shows as it is, and in which it finds no link.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    let mut characters = text.trim_start().chars().peekable();
    while let Some(character) = characters.next() {
        let joins = characters.peek().is_some_and(|next| !next.is_whitespace());
        let starts_list =
            "+-.)".contains(character) && escaped.bytes().all(|it| it.is_ascii_digit());
        let links = ".:".contains(character) && joins;
        if starts_list || links || "\\`*_[]<>|#&!~$@".contains(character) {
            escaped.push('\\');
        }
        escaped.push(if character.is_control() { ' ' } else { character });
    }
    escaped
}

/// Each phase's time tonight, summed over the suite's tasks, as Bencher's `latency` in nanoseconds.
/// A night that the cluster spoilt has none.
pub fn bencher(check: &Check) -> Value {
    let night = check.series.nights.last().filter(|_| !check.disturbed);
    let metric = |(part, time): (&Part, &Seconds)| {
        (part.name().to_owned(), json!({"latency": {"value": (time.0 * 1e9).round()}}))
    };
    Value::Object(night.iter().flat_map(|night| &night.times_s).map(metric).collect::<Map<_, _>>())
}
