//! Which instance types each release of EMR offers, for commands that do not ask AWS.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::service::order::Release;
use crate::trace::Platform;

pub const USUAL: &str = "emr-7.12.0";
const TABLE: &str = include_str!("../../../specs/emr/offers.csv");
/// The table cannot speak for a later release than this.
const NEWEST: [u32; 2] = [7, 14];
/// The last release with each older version of Spark, from the release guide's "Spark release history".
const WITH_SPARK: [(&str, &str); 6] = [
    ("2.4", "emr-5.36.2"),
    ("3.0", "emr-6.2.1"),
    ("3.1", "emr-6.5.0"),
    ("3.2", "emr-6.7.0"),
    ("3.3", "emr-6.11.1"),
    ("3.4", "emr-6.15.0"),
];

pub type Number = [u32; 3];

#[derive(Deserialize)]
struct Family {
    family: String,
    line_5: String,
    line_6: String,
    line_7: String,
    sizes: String,
}

static FAMILIES: LazyLock<Vec<Family>> = LazyLock::new(|| {
    let table = csv::ReaderBuilder::new().comment(Some(b'#')).from_reader(TABLE.as_bytes());
    table.into_deserialize().collect::<Result<_, _>>().expect("a test reads the table")
});

/// With or without its `emr-`.
pub fn number(label: &str) -> Option<Number> {
    let parts = label.trim_start_matches("emr-").split('.').map(|part| part.parse().ok());
    parts.collect::<Option<Vec<u32>>>()?.try_into().ok()
}

pub fn label([line, minor, patch]: Number) -> String {
    format!("emr-{line}.{minor}.{patch}")
}

/// Every type that some release offers.
pub fn types() -> impl Iterator<Item = String> {
    FAMILIES.iter().flat_map(|it| it.sizes.split(' ').map(|size| format!("{}.{size}", it.family)))
}

/// The release itself if it offers the type, and else the first later one that does.
pub fn first_offering(release: Number, instance_type: &str) -> Option<Number> {
    if release[..2] > NEWEST[..] {
        return Some(release);
    }
    let (name, size) = instance_type.split_once('.')?;
    let family =
        FAMILIES.iter().find(|it| it.family == name && it.sizes.split(' ').any(|it| it == size))?;
    let mut firsts =
        [&family.line_5, &family.line_6, &family.line_7].into_iter().filter_map(|it| number(it));
    firsts.find(|first| first[0] >= release[0]).map(|first| first.max(release))
}

/// The one that the jobs ran on, or else the last one with their Spark.
fn todays(release: &Release) -> &str {
    let with_spark = WITH_SPARK.iter().find(|(spark, _)| release.spark.as_deref() == Some(spark));
    release.label.as_deref().or(with_spark.map(|(_, label)| *label)).unwrap_or(USUAL)
}

pub fn offers(release: &Release, platform: &Platform) -> bool {
    let both = number(todays(release)).zip(platform.hardware.instance_type.as_ref());
    both.is_none_or(|(release, name)| first_offering(release, name) == Some(release))
}

/// Today's release, or the first later one that offers all the platform's types of node.
pub fn offering(release: &Release, platform: &Platform) -> String {
    let Some(today) = number(todays(release)) else { return todays(release).to_owned() };
    let master = platform.rental.iter().map(|rental| &rental.master_instance_type);
    let in_groups = platform.fleet.task_groups.iter().map(|group| &group.instance_type);
    let types = master.chain(in_groups).chain([&platform.hardware.instance_type]).flatten();
    label(types.fold(today, |release, name| first_offering(release, name).unwrap_or(release)))
}
