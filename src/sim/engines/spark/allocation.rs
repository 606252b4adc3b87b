//! Dynamic allocation: how many executors an application wants, after Spark's
//! `ExecutorAllocationManager`.

use crate::history::settings::spark::time;
use crate::trace::Job;
use crate::units::Seconds;

// Spark's defaults.
const BACKLOG_TIMEOUT: Seconds = Seconds(1.0);
const IDLE_TIMEOUT: Seconds = Seconds(60.0);

#[derive(Clone, Copy, Debug)]
pub struct Dynamic {
    pub least: u32,
    pub initial: u32,
    pub most: Option<u32>,
    /// The part of the waiting and running tasks that executors are asked for.
    pub ratio: f64,
    /// How long tasks wait before the first executor is asked for.
    pub backlog_timeout: Seconds,
    /// Between one request and the next, which is twice as large.
    pub ramp_interval: Seconds,
    pub idle_timeout: Seconds,
    /// Whether an executor that has run a task stays, as one does that holds cached data or
    /// shuffle output.
    pub keeps_used: bool,
}

impl Dynamic {
    pub fn of(job: &Job) -> Option<Self> {
        let key = |name: &str| format!("spark.dynamicAllocation.{name}");
        let count = |key: &str| job.setting(key).map(|count| count as u32);
        // Spark ignores the setting in local mode.
        let is_local = job.settings.get("spark.master").is_some_and(|it| it == "local");
        job.switch(&key("enabled")).filter(|&enabled| enabled && !is_local)?;
        let least = count(&key("minExecutors")).unwrap_or(0);
        let initial = count(&key("initialExecutors")).max(count("spark.executor.instances"));
        let backlog_timeout = time(job, &key("schedulerBacklogTimeout")).unwrap_or(BACKLOG_TIMEOUT);
        Some(Self {
            least,
            initial: initial.unwrap_or(0).max(least),
            most: count(&key("maxExecutors")).filter(|&most| most > 0),
            ratio: job.setting(&key("executorAllocationRatio")).unwrap_or(1.0).min(1.0),
            backlog_timeout,
            ramp_interval: time(job, &key("sustainedSchedulerBacklogTimeout"))
                .unwrap_or(backlog_timeout),
            idle_timeout: time(job, &key("executorIdleTimeout")).unwrap_or(IDLE_TIMEOUT),
            keeps_used: false,
        })
    }
}

/// The tasks of one group of executors at one moment.
#[derive(Clone, Copy, Default)]
pub struct Backlog {
    pub has_waiting_tasks: bool,
    /// The executors that all waiting and running tasks would fill.
    pub executors_filled: f64,
    pub executors_up: u32,
}

/// The number of executors that one group aims for.
pub struct Target {
    pub count: u32,
    pub least: u32,
    most: u32,
    next_step: u32,
    /// When more may be asked for; `None` while no task waits.
    step_due: Option<Seconds>,
    /// The initial executors stay until the first stage, or until one has idled for too long.
    is_initial: bool,
}

impl Target {
    pub fn new(rules: &Dynamic, most: u32) -> Self {
        let (count, least) = (rules.initial.min(most), rules.least.min(most));
        Self { count, least, most, next_step: 1, step_due: None, is_initial: true }
    }

    pub fn end_initial_period(&mut self) {
        self.is_initial = false;
    }

    /// Returns the time of another update, if one is needed whether or not tasks start or end.
    pub fn update(&mut self, rules: &Dynamic, now: Seconds, backlog: Backlog) -> Option<Seconds> {
        let mut alarm = None;
        if !backlog.has_waiting_tasks {
            (self.step_due, self.next_step) = (None, 1);
        } else if self.step_due.is_none() {
            self.step_due = Some(now + rules.backlog_timeout);
            (alarm, self.is_initial) = (self.step_due, false);
        }
        // The margin keeps a sum of thirds from asking for one more.
        let needed = (backlog.executors_filled * rules.ratio - 1e-9).ceil() as u32;
        if needed < self.count && !self.is_initial {
            (self.count, self.next_step) = (needed.max(self.least), 1);
        } else if self.step_due.is_some_and(|due| due <= now) {
            let raised = self.count.max(backlog.executors_up).saturating_add(self.next_step);
            let raised = raised.min(needed).min(self.most).max(self.least);
            let added = raised.saturating_sub(std::mem::replace(&mut self.count, raised));
            self.next_step = if added == self.next_step { added.saturating_mul(2) } else { 1 };
            if added > 0 {
                self.step_due = Some(now + rules.ramp_interval);
                alarm = self.step_due;
            }
        }
        alarm
    }
}
