//! Reads many logs as outlines, and gives any of their jobs whole when it is asked for.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rayon::prelude::*;

use super::copies::Sighting;
use super::grouping::{self, Configurations, Unit};
use super::listing::Listing;
use super::outline_cache::{Cache, Entry};
use super::{Kept, Options, Reading, Yield, gather, unit, with_phases, with_readers};
use crate::error::Result;
use crate::review::Outline;
use crate::trace::Job;
use crate::units::Seconds;

impl Kept for Outline {
    fn id(&mut self) -> &mut String {
        &mut self.job.id
    }

    fn follows_attempts(&mut self, lost: Seconds) {
        self.job.follows_attempts(lost);
    }
}

pub struct Logs {
    units: Vec<Unit>,
    configurations: Configurations,
    options: Options,
}

impl Logs {
    /// A log is not read again as long as it has not changed.
    pub fn outline(paths: &[PathBuf], options: Options) -> Result<(Self, Reading<Outline>)> {
        let listing = Listing::of(paths, &options)?;
        let (units, configurations) = grouping::group(&listing);
        let logs = Self { units, configurations, options };
        let cache = Cache::open(&logs.options.filter.naming);
        let read_unit = |place: usize| {
            let unit = &logs.units[place];
            let Entry { outlines, findings } =
                cache.get_or_read(unit, &logs.configurations, || logs.read_outlines(unit));
            let (mut jobs, mut filtered_out) = (Vec::new(), Vec::new());
            for (nth, (sighting, outline)) in outlines.into_iter().enumerate() {
                match logs.options.filter.admits(&outline.job) {
                    true => jobs.push((sighting, Outline { source: (place, nth), ..outline })),
                    false => filtered_out.push(outline.task_time),
                }
            }
            Yield { jobs, filtered_out, findings }
        };
        let reading = gather(paths, &logs.options, listing, &logs.units, read_unit)?;
        cache.sweep();
        Ok((logs, reading))
    }

    fn read_outlines(&self, unit: &Unit) -> Entry {
        let mut outlines = Vec::new();
        let findings = self.read(unit, |job| outlines.push((Sighting::of(&job), Outline::of(job))));
        Entry { outlines, findings }
    }

    fn read(&self, unit: &Unit, mut found: impl FnMut(Job)) -> unit::Findings {
        unit::read(unit, &self.configurations, &self.options.filter.naming, &mut |job, kind| {
            found(with_phases(job, kind, &self.options));
        })
    }

    /// By their outlines' `source`. A job whose log has gone meanwhile is missing.
    pub fn whole<'a>(
        &self,
        outlines: impl Iterator<Item = &'a Outline>,
    ) -> Result<BTreeMap<(usize, usize), Job>> {
        let mut wanted = BTreeMap::<usize, BTreeMap<usize, &Outline>>::new();
        for outline in outlines {
            wanted.entry(outline.source.0).or_default().insert(outline.source.1, outline);
        }
        let of_unit = |(&place, wanted): (&usize, &BTreeMap<usize, &Outline>)| {
            let (mut jobs, mut nth) = (Vec::new(), 0);
            self.read(&self.units[place], |job| {
                let outline = wanted.get(&nth).filter(|it| it.job.submitted == job.submitted);
                jobs.extend(outline.map(|it| (it.source, Job { id: it.job.id.clone(), ..job })));
                nth += 1;
            });
            jobs
        };
        with_readers(&self.units, || wanted.par_iter().flat_map_iter(of_unit).collect())
    }
}
