//! The contents of a shortlist's page.

use std::path::PathBuf;

use super::outlook::ANY_TIME;
use super::{Contents, assumptions, job_names};
use crate::advise::{Goal, Question, Scope, Site, Sizes, answer};
use crate::error::Result;

impl Contents {
    pub fn of_shortlist(inputs: Vec<PathBuf>, question: &Question) -> Result<Self> {
        let shortlist = answer(question)?;
        let best = shortlist.options.first().filter(|best| best.candidate.per_hour.is_none());
        let at_other_sizes = best.and_then(|best| {
            let sites =
                vec![Site { sizes: Sizes::Open, ..question.sites[best.candidate.site].clone() }];
            let deadline =
                question.goal.deadline.or(Some(ANY_TIME).filter(|_| !question.has_deadline()));
            let goal = Goal { deadline, ..question.goal };
            answer(&Question { sites, goal, scope: Scope::Platforms, ..question.clone() }).ok()
        });
        Ok(Self {
            inputs,
            assumptions: assumptions(&question.request),
            warnings: shortlist.warnings.clone(),
            job_names: question.workload.map(job_names).unwrap_or_default(),
            best_type: at_other_sizes,
            shortlist: Some(shortlist),
            ..Self::default()
        })
    }
}
