//! Reads one history, with its configuration, and says what was wrong with it.

use serde::{Deserialize, Serialize};

use super::grouping::{Configurations, Unit};
use super::location::{Location, Origin};
use super::problems::{Problem, ProblemKind};
use crate::error::{Error, Result};
use crate::history::{self, Input, Kind, Naming, settings, spark, tez};
use crate::store::workload::{self, Header};
use crate::trace::{Job, Status};

#[derive(Default, Serialize, Deserialize)]
pub struct Findings {
    pub problems: Vec<Problem>,
    /// Present if the file was a workload file.
    pub header: Option<Header>,
    /// Whether the user's property or pattern named one of its jobs.
    pub has_given_name: bool,
}

/// Hands each job to `found`, with the kind of file that it came from.
pub fn read(
    unit: &Unit,
    configurations: &Configurations,
    naming: &Naming,
    found: &mut dyn FnMut(Job, Kind),
) -> Findings {
    let mut findings = Findings::default();
    if let Origin::Damaged(_, problems) = &unit.parts[0].origin {
        findings.problems.clone_from(problems);
    }
    if let Err(error) = read_into(&mut findings, unit, configurations, naming, found) {
        findings.problems.push(Problem::new(ProblemKind::Unreadable, error.at(&unit.parts[0])));
    }
    findings
}

fn read_into(
    findings: &mut Findings,
    unit: &Unit,
    configurations: &Configurations,
    naming: &Naming,
    found: &mut dyn FnMut(Job, Kind),
) -> Result<()> {
    let file = &unit.parts[0];
    let mut input = file.open()?;
    let kind = Kind::of(input.pending());
    tracing::debug!(?kind, "reading {file}");
    let mut flaws = Vec::new();
    let (mut jobs, mut unfinished) = (0, Vec::new());
    let mut accept = |mut job: Job| {
        if matches!(kind, Kind::Jhist | Kind::Hadoop1)
            && let Some(configuration) = configurations.of(&job.id, file)
            && let Err(error) = configure(&mut job, configuration)
        {
            let error = error.at(configuration).remedy("its job is kept, without container sizes");
            findings.problems.push(Problem::new(ProblemKind::Damaged, error));
        }
        jobs += 1;
        remove_credentials(&mut job);
        if job.status == Status::Incomplete && kind != Kind::Stored {
            unfinished.push(job.id.clone());
        }
        naming.apply(&mut job);
        findings.has_given_name |= job.given_name.is_some();
        found(job, kind);
    };
    match kind {
        Kind::Companion => return Ok(()),
        // A file of no known kind is explained better by why reading it failed.
        Kind::Foreign(_) if input.has_failed() => {}
        Kind::Foreign(foreign) => {
            findings.problems.extend(unit.parts.iter().map(|part| Problem::foreign(part, foreign)));
            return Ok(());
        }
        Kind::Stored => findings.header = Some(workload::read(&mut input, &mut accept)?),
        Kind::Spark => {
            read_rolling(unit, naming, &mut input, &mut flaws).into_iter().for_each(&mut accept)
        }
        Kind::Tez => {
            let mut session = tez::Session::default();
            read_parts(unit, &mut input, &mut flaws, |input| session.read(input));
            session.finish().for_each(&mut accept);
        }
        _ => history::read(kind, &mut input, &mut accept)?,
    }
    let has_failed_download = input.has_lost_connection();
    flaws.extend(input.flaws());
    match unfinished.as_slice() {
        [] => {}
        [only] => flaws.push(format!("{only} has no end event: it is unfinished or truncated")),
        [first, more @ ..] => {
            flaws.push(format!(
                "{first} and {} more have no end event: they are unfinished",
                more.len()
            ));
        }
    }
    if jobs == 0 {
        flaws.push("it holds no job's submission".to_owned());
        return Err(match has_failed_download {
            true => {
                Error::infrastructure(flaws.join("; ")).remedy("check the network, and try again")
            }
            false => Error::input(flaws.join("; ")).remedy("copy it again from its source"),
        });
    }
    if !flaws.is_empty() {
        let error = Error::input(flaws.join("; ")).at(file).remedy("what could be read is kept");
        findings.problems.push(Problem::new(ProblemKind::Damaged, error));
    }
    Ok(())
}

/// A name may quote a query or a command, with the addresses in it.
pub fn remove_credentials(job: &mut Job) {
    let own = [&mut job.name, &mut job.service_name, &mut job.given_name];
    let names = job.stages.iter_mut().map(|stage| &mut stage.name).chain(own);
    for name in names.flatten().filter(|name| name.contains("://")) {
        *name = crate::log::without_secrets(name);
    }
}

fn configure(job: &mut Job, configuration: &Location) -> Result<()> {
    let mut input = configuration.open()?;
    let found = settings::from_xml(&mut input);
    if let Some(flaw) = input.flaws().pop() {
        return Err(Error::input(flaw));
    }
    settings::apply(job, found.map_err(Error::input)?);
    Ok(())
}

fn read_rolling(
    unit: &Unit,
    naming: &Naming,
    first: &mut Input,
    flaws: &mut Vec<String>,
) -> Option<Job> {
    if unit.lacks_parts {
        flaws
            .push("parts of its rolling log are missing or compacted, with their tasks".to_owned());
    }
    let mut application = spark::Application::named_by(naming.property());
    read_parts(unit, first, flaws, |input| application.read(input));
    let file = &unit.parts[0];
    // The parts of a rolling log have the same names in every application's directory.
    let is_named = unit.parts.len() == 1 && !file.name().starts_with("eventlog");
    let name = if is_named { &file.path } else { file.directory() }
        .file_stem()
        .unwrap_or("application".as_ref());
    let (job, own_flaws) = application.finish(&name.to_string_lossy());
    flaws.extend(own_flaws);
    job
}

fn read_parts(
    unit: &Unit,
    first: &mut Input,
    flaws: &mut Vec<String>,
    mut read: impl FnMut(&mut Input),
) {
    read(first);
    for part in &unit.parts[1..] {
        let own_flaws = match part.open() {
            Ok(mut input) => {
                read(&mut input);
                input.flaws()
            }
            Err(error) => vec![error.cause],
        };
        flaws.extend(own_flaws.iter().map(|flaw| format!("in {}, {flaw}", part.name())));
    }
}
