//! Every kind of warning, with its code and its severity. A new kind is one line in the table.

use serde::{Deserialize, Serialize};

/// The gravest sorts first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", from = "String")]
pub enum Severity {
    /// It can overturn the answer, or cost money.
    Grave,
    /// The answer is less sure than it looks.
    #[default]
    Caution,
    /// It is worth knowing, and casts no doubt on the answer.
    Note,
}

/// A word from another release must not keep a stored file from opening.
impl From<String> for Severity {
    fn from(word: String) -> Self {
        match word.as_str() {
            "grave" => Self::Grave,
            "note" => Self::Note,
            _ => Self::Caution,
        }
    }
}

macro_rules! kinds {
    ($($kind:ident = $code:literal, $severity:ident;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum WarningKind {
            $($kind,)*
        }

        impl WarningKind {
            pub(crate) const ALL: &[Self] = &[$(Self::$kind,)*];

            /// Scripts match these, so a code never changes.
            pub fn code(self) -> &'static str {
                match self {
                    $(Self::$kind => $code,)*
                }
            }

            pub fn severity(self) -> Severity {
                match self {
                    $(Self::$kind => Severity::$severity,)*
                }
            }
        }
    };
}

kinds! {
    // Reading histories
    UnreadableFile = "unreadable_file", Grave;
    FilteredOut = "filtered_out", Note;
    EarlierAttempts = "earlier_attempts", Note;
    DamagedFile = "damaged_file", Grave;
    ForeignFile = "foreign_file", Grave;
    FilesSkipped = "files_skipped", Grave;
    CopiesDiffer = "copies_differ", Caution;
    PlatformAssumed = "platform_assumed", Caution;

    // Replaying a workload
    ReplayMissesHistory = "replay_misses_history", Grave;
    AssumedTasks = "assumed_tasks", Grave;
    NoModel = "no_model", Grave;
    StreamFallsBehind = "stream_falls_behind", Grave;
    MemoryMayRunOut = "memory_may_run_out", Grave;
    LikelyOutOfMemory = "likely_out_of_memory", Grave;
    TasksSpill = "tasks_spill", Caution;
    CacheDoesNotFit = "cache_does_not_fit", Caution;
    OtherArchitecture = "other_architecture", Caution;
    OtherService = "other_service", Grave;
    UnscoredType = "unscored_type", Caution;
    OtherExecutors = "other_executors", Caution;
    PartitionsUnused = "partitions_unused", Note;
    UnfinishedJobs = "unfinished_jobs", Caution;
    EstimatedPhases = "estimated_phases", Caution;
    AssumedCpuUse = "assumed_cpu_use", Caution;
    AssumedNodeShape = "assumed_node_shape", Caution;
    AssumedPartitions = "assumed_partitions", Note;
    UnsplitInput = "unsplit_input", Grave;
    GrowthUnsettled = "growth_unsettled", Caution;
    EvidenceUnused = "evidence_unused", Caution;
    ExecutorsCameLate = "executors_came_late", Caution;
    ExecutorsLimited = "executors_limited", Note;
    AssumedResources = "assumed_resources", Caution;
    ShuffleMayBeLimited = "shuffle_may_be_limited", Caution;
    SeveralClusters = "several_clusters", Caution;
    OtherTarget = "other_target", Caution;
    NodesNotSeenFull = "nodes_not_seen_full", Caution;
    FarFromObserved = "far_from_observed", Caution;
    ChainedJobs = "chained_jobs", Caution;

    NoReduces = "no_reduces", Note;
    ContainerSizeUnused = "container_size_unused", Note;
    QueuesUnused = "queues_unused", Note;
    NoPrediction = "no_prediction", Caution;

    // Sizing and pricing
    Cost = "cost", Grave;
    PriceNote = "price_note", Grave;
    UnpricedJobs = "unpriced_jobs", Grave;
    IdleCluster = "idle_cluster", Grave;
    SpotCoreNodes = "spot_core_nodes", Grave;
    DriverOnSpot = "driver_on_spot", Caution;
    AssumedInterruptions = "assumed_interruptions", Caution;
    AssumedScaling = "assumed_scaling", Caution;
    NoSpotPrices = "no_spot_prices", Caution;
    InexactFleet = "inexact_fleet", Caution;
    StorageUnchecked = "storage_unchecked", Caution;
    OtherReplication = "other_replication", Caution;
    DisksTooSmall = "disks_too_small", Grave;
    NotInHdfs = "not_in_hdfs", Caution;
    VolumesAdded = "volumes_added", Note;
    IdleTaskGroup = "idle_task_group", Grave;

    // Fitting and applying a model
    UserCodeDominates = "user_code_dominates", Grave;
    SlopesOnOtherEngine = "slopes_on_other_engine", Grave;
    OtherStorage = "other_storage", Grave;
    OutsideModelRange = "outside_model_range", Grave;
    OutsideSuite = "outside_suite", Grave;
    UnequalLoad = "unequal_load", Grave;
    NoSignal = "no_signal", Caution;
    FewBenchmarks = "few_benchmarks", Caution;
    DifferentSharing = "different_sharing", Caution;
    NominalCalibration = "nominal_calibration", Caution;
    Capped = "capped", Note;
    ShortJobs = "short_jobs", Caution;
    ExperimentUnfinished = "experiment_unfinished", Caution;

    // Comparing platforms
    NoRepeats = "no_repeats", Caution;
    Unmatched = "unmatched", Caution;
    WrongAnswer = "wrong_answer", Grave;
    UnfairInput = "unfair_input", Grave;
    UnfairJdk = "unfair_jdk", Grave;
    UnfairHadoop = "unfair_hadoop", Grave;
    UnfairSpark = "unfair_spark", Grave;
    UnfairPlugin = "unfair_plugin", Grave;
    UnfairNativeLibraries = "unfair_native_libraries", Grave;
    UnfairStorage = "unfair_storage", Grave;
    UnfairReplication = "unfair_replication", Grave;
    UnfairSlotsPerCore = "unfair_slots_per_core", Grave;
    UnfairCompression = "unfair_compression", Grave;
    UnfairJvmOptions = "unfair_jvm_options", Grave;
    UnfairProperties = "unfair_properties", Grave;
    FewClusters = "few_clusters", Caution;
    MixedRuns = "mixed_runs", Caution;
    AssumedSlots = "assumed_slots", Note;
    OneMachine = "one_machine", Caution;

    // Checking a series of runs
    OtherPlatform = "other_platform", Caution;
    UnreadableNight = "unreadable_night", Caution;
    NoisyBaseline = "noisy_baseline", Caution;
    NewNormal = "new_normal", Note;
    UnusedAcceptance = "unused_acceptance", Caution;

    // Measuring
    NoisyRun = "noisy_run", Caution;
    MachineDrift = "machine_drift", Caution;
    StolenCpu = "stolen_cpu", Caution;
    FailedQueries = "failed_queries", Grave;
    IdlePlugin = "idle_plugin", Grave;
    FailedAttempts = "failed_attempts", Caution;
    SharedNetwork = "shared_network", Caution;
    SharedCluster = "shared_cluster", Caution;
    Burstable = "burstable", Caution;
    UnequalWorkers = "unequal_workers", Caution;
    PrecisionNotReached = "precision_not_reached", Caution;
    PartialSurvey = "partial_survey", Note;
    LostNode = "lost_node", Note;

    // Clusters and leases
    Unreleased = "unreleased", Grave;
    UnreadableLease = "unreadable_lease", Grave;
    NotSearched = "not_searched", Grave;
    NoStaging = "no_staging", Note;
    InexactVolumes = "inexact_volumes", Caution;
    BudgetTooSmall = "budget_too_small", Grave;
    DeadlineTooEarly = "deadline_too_early", Grave;

    // Queueing models
    PoorFit = "poor_fit", Grave;
    SameSpeedAssumed = "same_speed_assumed", Caution;
    LinearGrowthAssumed = "linear_growth_assumed", Caution;
    CoarseUtilisation = "coarse_utilisation", Caution;
    NotAChain = "not_a_chain", Caution;
    RequestsLost = "requests_lost", Caution;
    UnlinkedContainers = "unlinked_containers", Caution;
    FailuresNotSimulated = "failures_not_simulated", Caution;
    LqxNotRun = "lqx_not_run", Caution;
    TaskPriorityIgnored = "task_priority_ignored", Note;
}
