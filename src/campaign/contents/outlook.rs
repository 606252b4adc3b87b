//! A workload's predicted time and cost at each size, on each platform.

use crate::advise::{Answer, Buyer, Goal, Question, answer};
use crate::error::Result;
use crate::predict::{Learning, Prediction, Request, predict_from, timeline_from};
use crate::sim::Span;
use crate::trace::Workload;
use crate::units::Seconds;

/// Sizing for a deadline that every size meets gives the curves, and chooses nothing.
pub const ANY_TIME: Seconds = Seconds(1e12);

pub struct Outlook {
    pub sizing: Answer,
    /// Without one, the sizing's options mean nothing but their curves.
    pub has_deadline: bool,
    /// Whether it is for other nodes than the jobs ran on.
    pub is_elsewhere: bool,
    /// On the best option; without a deadline, on each platform at the size asked for or recorded.
    pub predictions: Vec<Prediction>,
    /// One replay behind the first of those.
    pub timeline: Vec<Span>,
}

impl Outlook {
    /// `nodes` is the size to predict for, if the question has no deadline.
    pub fn of(question: &Question, workload: &Workload, nodes: Option<u32>) -> Result<Self> {
        if question.has_deadline() {
            return Self::of_sizing(question, workload, answer(question)?);
        }
        let goal = Goal { deadline: Some(ANY_TIME), ..question.goal };
        let mut sizing = answer(&Question {
            goal,
            keeps_settings: true,
            buyer: Buyer::NOBODY,
            ..question.clone()
        })?;
        let learning = Learning::of(workload);
        let candidates = Vec::from_iter(question.sites.iter().map(|site| Request {
            cluster: site.cluster.as_ref(),
            model: site.model,
            nodes,
            ..question.request
        }));
        let saturation = sizing.options.iter().filter_map(|it| it.curve.saturation_nodes).min();
        let at_some_size = |request: &Request| {
            // A profile or a SWIM trace does not say how many nodes it ran on.
            let sized = Request { nodes: request.nodes.or(saturation), ..*request };
            let first = predict_from(&learning, request).map(|found| (found, false));
            first.or_else(|_| predict_from(&learning, &sized).map(|found| (found, true)))
        };
        let found = candidates.iter().map(at_some_size).collect::<Result<Vec<_>>>()?;
        let nodes = found.first().filter(|it| it.1).map(|it| it.0.nodes);
        let first = candidates.first().map(|it| Request { nodes: nodes.or(it.nodes), ..*it });
        let predictions: Vec<Prediction> = found.into_iter().map(|it| it.0).collect();
        (sizing.deadline, sizing.bill) = (None, None);
        let named = |it: &Prediction| {
            let platform = Some(&it.platform).filter(|_| predictions.len() > 1);
            Vec::from_iter(
                it.warnings.iter().map(|warning| warning.clone().about_platforms(platform)),
            )
        };
        sizing.warnings = predictions.iter().flat_map(named).collect();
        let timeline =
            first.map_or(Ok(Vec::new()), |request| timeline_from(&learning, &request))?;
        Ok(Self {
            sizing,
            has_deadline: false,
            is_elsewhere: candidates.iter().any(|it| it.cluster.is_some() || it.model.is_some()),
            predictions,
            timeline,
        })
    }

    pub fn of_sizing(question: &Question, workload: &Workload, sizing: Answer) -> Result<Self> {
        let mut outlook = Self {
            sizing,
            has_deadline: true,
            is_elsewhere: false,
            predictions: Vec::new(),
            timeline: Vec::new(),
        };
        let Some(best) = outlook.sizing.options.first() else { return Ok(outlook) };
        let (learning, request) = (Learning::of(workload), best.request(question));
        // The option's cost has the terms that were carried over from today's cluster.
        let of_jobs = predict_from(&learning, &request)?;
        outlook.predictions.push(Prediction {
            makespan: best.point.makespan,
            cost: best.cost.clone(),
            ..of_jobs
        });
        outlook.timeline = timeline_from(&learning, &request)?;
        outlook.is_elsewhere = request.cluster.is_some() || request.model.is_some();
        Ok(outlook)
    }
}
