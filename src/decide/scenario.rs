//! A workload made ready to replay on any number of nodes: learnt once, asked many times.

use super::request::{MAX_TASKS, Request, check_changes};
use super::uncertainty::Doubt;
use super::{prices, warnings};
use crate::error::{Error, Result};
use crate::model::Model;
use crate::sim::learn::{self, Basis, Executors, Learnt, Retiming, Target, Transfer};
use crate::sim::{Cluster, JobPlan, Room, Scheduler, what_if};
use crate::spec::night::NightJob;
use crate::trace::{Engine, Job, Platform, Work, Workload};
use crate::units::Seconds;
use crate::warning::Warning;

pub struct Scenario<'a> {
    pub entries: Vec<Entry<'a>>,
    /// One for each entry, with its data scaled but its reduces as recorded.
    pub plan: Vec<JobPlan>,
    /// Complete but for its number of nodes.
    pub cluster: Cluster,
    pub platform: Option<Platform>,
    pub basis: Basis,
    /// The number of nodes that the jobs ran on.
    pub observed_nodes: Option<u32>,
    pub replays: Option<u32>,
    pub warnings: Vec<Warning>,
}

/// One submission of a job. A night may hold the same job many times.
pub struct Entry<'a> {
    pub job: &'a Job,
    pub line: Option<&'a NightJob>,
    /// Another number of reduces than the job had.
    pub reduces: Option<u32>,
    pub scale: f64,
    pub doubt: Doubt,
}

impl Entry<'_> {
    /// From the start of the night.
    pub fn deadline(&self) -> Option<Seconds> {
        Some(self.line?.deadline?.0)
    }

    pub fn label(&self) -> &str {
        self.line.map_or(&self.job.id, |line| &line.name)
    }
}

impl<'a> Scenario<'a> {
    /// With `resized`, Spark's executors fill the nodes unless the request gives their number.
    pub fn new(workload: &'a Workload, request: &Request<'a>, resized: bool) -> Result<Self> {
        request.check()?;
        if let Some(model) = request.model {
            model.check_source(workload)?;
        }
        let (jobs, lines) = chosen_jobs(workload, request)?;
        let described = |platform| prices::described(platform, request.prices);
        let source = workload.platform.as_ref().map(described);
        let elsewhere = request.cluster.or(request.model.map(|model| &model.target)).map(described);
        let is_elsewhere = request.model.is_some()
            || elsewhere
                .as_ref()
                .is_some_and(|it| source.as_ref().is_none_or(|own| own.hardware != it.hardware));
        let platform = elsewhere.or(source.clone());
        let learnt = learn_jobs(
            &jobs,
            request,
            resized,
            Target {
                source: source.as_ref(),
                platform: platform.as_ref(),
                is_elsewhere,
                ..Target::default()
            },
        );
        let warnings = warnings::about(workload, &jobs, request, &learnt, is_elsewhere);
        let Learnt { jobs: plans, nodes, heartbeat, basis, executors, .. } = learnt;

        let scheduler = request.scheduler.or(request.night.and_then(|night| night.scheduler));
        let hardware = platform.as_ref().map(|it| &it.hardware);
        let measured_rate = request.model.and_then(|model| model.target.hardware.network_rate);
        let cluster = Cluster {
            scheduler: scheduler.unwrap_or_else(|| recorded_scheduler(&jobs)),
            heartbeat,
            disk_rate: hardware.and_then(|it| it.disk_rate).filter(|rate| rate.0 > 0.0),
            network_rate: hardware
                .and_then(|it| it.network_rate)
                .or(measured_rate)
                .filter(|rate| rate.0 > 0.0),
            fabric: platform.as_ref().map(|it| it.fabric).unwrap_or_default(),
            ..Cluster::default()
        };
        let observed_nodes = workload.workers.or(nodes);
        let mut plan = match request.night {
            None => plans,
            Some(_) => lines.iter().map(|&(job, _)| plans[job].clone()).collect(),
        };
        let mut entries = Vec::with_capacity(plan.len());
        for (&(index, line), plan) in lines.iter().zip(&mut plan) {
            let job = jobs[index];
            let slow_start = line.and_then(|it| it.slow_start).or(request.slow_start);
            let scale = line.and_then(|it| it.scale_data).unwrap_or(1.0)
                * request.scale_data.unwrap_or(1.0);
            let reduces = line.and_then(|it| it.reduces).or(request.reduces);
            check_changes(reduces, Some(scale), slow_start)
                .map_err(|error| error.at(line.map_or(&job.id, |it| &it.name)))?;
            let had = plan.reduces().map(|stage| stage.tasks.len() as u32);
            let reduces = reduces.filter(|&count| had.is_some_and(|had| had != count));
            let new_slow_start = slow_start.filter(|&it| had.is_some() && it != plan.slow_start);
            plan.slow_start = slow_start.unwrap_or(plan.slow_start);
            let mut doubt = Doubt::of(job, request, is_elsewhere, basis);
            doubt.add_changes(reduces.zip(had), scale, new_slow_start.is_some(), request);
            doubt.executors = request.executors.zip(executors[index]);
            entries.push(Entry { job, line, reduces, scale, doubt });
        }
        let replays = request.replays;
        let mut scenario =
            Self { entries, plan, cluster, platform, basis, observed_nodes, replays, warnings };
        scenario.scale_data()?;
        scenario.arrange(request)?;
        scenario.check_containers()?;
        Ok(scenario)
    }

    fn scale_data(&mut self) -> Result<()> {
        let tasks = self.entries.iter().zip(&self.plan).map(|(entry, plan)| {
            let scaled =
                plan.stages.iter().map(|stage| what_if::scaled_task_count(stage, entry.scale));
            scaled.sum::<f64>() + f64::from(entry.reduces.unwrap_or(0))
        });
        let tasks: f64 = tasks.sum();
        if tasks > MAX_TASKS {
            return Err(Error::input(format!(
                "the replay would have {tasks} tasks, and the limit is {MAX_TASKS}"
            ))
            .remedy("scale the data less, or predict fewer jobs at a time"));
        }
        for (entry, plan) in self.entries.iter().zip(&mut self.plan).filter(|it| it.0.scale != 1.0)
        {
            what_if::scale_data(plan, entry.scale);
        }
        Ok(())
    }

    fn check_containers(&self) -> Result<()> {
        for (entry, plan) in self.entries.iter().zip(&self.plan) {
            let rooms = plan.stages.iter().map(|stage| stage.room).chain([plan.master]);
            if let Some(room) = rooms.into_iter().find(|room| !Room::NODE.holds(*room)) {
                let error = if room.reduce_slots > 0 {
                    Error::input("it has reduces, and the nodes have no reduce slots")
                        .remedy("give --slots a second number above 0")
                } else {
                    Error::input("one of its containers is larger than a whole node")
                        .remedy("choose larger nodes, or smaller containers with --map-memory and --reduce-memory")
                };
                return Err(error.at(entry.label()));
            }
        }
        Ok(())
    }

    /// The fewest nodes that hold the executors asked for, and their master.
    pub fn nodes_for_executors(&self) -> Option<u32> {
        let needed = self.plan.iter().filter_map(|plan| {
            let executors = plan.executors?;
            let beside_master = Room::NODE.less(plan.master).count(executors.room);
            let elsewhere = executors.most?.saturating_sub(beside_master);
            Some(1 + elsewhere.div_ceil(executors.room.per_node().max(1)))
        });
        needed.max()
    }

    /// Tasks and masters, or a few more where reduces are replaced.
    pub fn task_count(&self) -> usize {
        let reduces = self.entries.iter().map(|entry| entry.reduces.unwrap_or(0) as usize);
        self.plan.iter().map(|plan| plan.task_count() + 1).chain(reduces).sum()
    }

    pub fn platform_name(&self) -> &str {
        self.platform.as_ref().map_or("the history's nodes", |platform| &platform.name)
    }
}

type Lines<'a> = Vec<(usize, Option<&'a NightJob>)>;

/// The jobs to learn from, and for each submission its job's index among them.
fn chosen_jobs<'a>(
    workload: &'a Workload,
    request: &Request<'a>,
) -> Result<(Vec<&'a Job>, Lines<'a>)> {
    let jobs: Vec<&Job> = workload.jobs.iter().collect();
    let ran = |job: &&Job| {
        job.tasks().any(|task| {
            task.work.is_some() || task.attempts.iter().any(|it| it.duration().is_some())
        })
    };
    if !jobs.iter().any(|job| ran(job) || job.duration().is_some()) {
        return Err(Error::input("no job of the workload ran a task")
            .remedy("`bakeoff inspect` shows what the histories hold"));
    }
    if request.executors.is_some() && jobs.iter().all(|job| job.engine != Engine::Spark) {
        return Err(Error::input(
            "--executors is for Spark, and the workload has no Spark application",
        )
        .remedy("use --nodes"));
    }
    let Some(night) = request.night else {
        let lines = (0..jobs.len()).map(|index| (index, None)).collect();
        return Ok((jobs, lines));
    };
    // Every job is learnt from, in the night or not: they are what the night's jobs ran beside.
    let places: rustc_hash::FxHashMap<&str, usize> =
        jobs.iter().map(|job| job.id.as_str()).zip(0..).collect();
    let line = |line: &'a NightJob| match places.get(line.run.as_str()) {
        Some(&index) => Ok((index, Some(line))),
        None => Err(Error::input(format!("no history has the id `{}`", line.run))
            .at(format_args!("the night's job `{}`", line.name))
            .remedy("check `run` and `histories`; `bakeoff inspect` lists the ids")),
    };
    Ok((jobs, night.jobs.iter().map(line).collect::<Result<_>>()?))
}

fn learn_jobs(jobs: &[&Job], request: &Request, resized: bool, target: Target) -> Learnt {
    let lines = request.model.map(Model::lines);
    let job_startup = |time| lines.as_ref().map_or(time, |it| it.job_startup(time));
    let work: &(dyn Fn(&Job) -> Retiming<'_> + Sync) = &|job| {
        let mapping = request.model.map(|model| model.mapping_for(job));
        Box::new(move |work: &Work| mapping.as_ref().map_or(*work, |it| it.work(job, work)))
    };
    let transfer = request.model.map(|model| Transfer {
        from: &model.source,
        to: &model.target,
        work,
        job_startup: &job_startup,
    });
    let sharing = request.cluster.map(|platform| platform.sharing).unwrap_or_default();
    let filling =
        if resized || target.is_elsewhere { Executors::FillNodes } else { Executors::AsRecorded };
    learn::learn(
        jobs,
        &Target {
            transfer,
            slots: request.slots,
            executors: request.executors.map_or(filling, Executors::Exactly),
            map_memory: request.map_memory.or(sharing.map_memory),
            reduce_memory: request.reduce_memory.or(sharing.reduce_memory),
            ..target
        },
    )
}

fn recorded_scheduler(jobs: &[&Job]) -> Scheduler {
    let keys = ["yarn.resourcemanager.scheduler.class", "mapreduce.jobtracker.taskscheduler"];
    match jobs.iter().find_map(|job| keys.iter().find_map(|key| job.settings.get(*key))) {
        Some(class) if class.contains("Fair") => Scheduler::Fair,
        Some(class) if class.contains("Capacity") => Scheduler::Capacity,
        _ => Scheduler::Fifo,
    }
}
