//! The CPU utilisation of EC2 instances, as CloudWatch recorded it.

use aws_sdk_cloudwatch::Client;
use aws_sdk_cloudwatch::primitives::DateTime;
use aws_sdk_cloudwatch::types::{Datapoint, Dimension, Statistic};
use jiff::Timestamp;

use super::client::{Account, Aws};
use crate::error::{Error, Result};
use crate::lqn::pipeline::utilisation::{Reading, Utilisation};
use crate::units::EpochMillis;

const MINUTE: i64 = 60;
/// Without detailed monitoring, an instance reports this often.
const BASIC_PERIOD: i64 = 5 * MINUTE;
/// A request returns at most 1440 readings.
const LONGEST_REQUEST: i64 = 1440 * MINUTE;
/// How long CloudWatch keeps readings of a minute, and of five.
const RETENTION_DAYS: [i64; 2] = [15, 63];

pub fn utilisation(
    account: &Account,
    instances: &[String],
    from: EpochMillis,
    to: EpochMillis,
) -> Result<Utilisation> {
    let aws = Aws::at(account)?;
    let client = Client::new(&aws.config);
    let start = (from.0 / 1000 / BASIC_PERIOD - 1) * BASIC_PERIOD;
    let end = (to.0 / 1000 + 2 * BASIC_PERIOD).min(start + RETENTION_DAYS[1] * LONGEST_REQUEST);
    let age_in_days = (Timestamp::now().as_second() - start) / LONGEST_REQUEST;
    let period = if age_in_days < RETENTION_DAYS[0] { MINUTE } else { BASIC_PERIOD };
    let mut utilisation = Utilisation::default();
    for instance in instances {
        let mut readings = Vec::new();
        for first in (start..end).step_by(LONGEST_REQUEST as usize) {
            let request = client
                .get_metric_statistics()
                .namespace("AWS/EC2")
                .metric_name("CPUUtilization")
                .dimensions(Dimension::builder().name("InstanceId").value(instance).build())
                .start_time(DateTime::from_secs(first))
                .end_time(DateTime::from_secs(end.min(first + LONGEST_REQUEST)))
                .period(period as i32)
                .statistics(Statistic::Average);
            let answer = aws.send("cloudwatch:GetMetricStatistics", request.send())?;
            readings.extend(answer.datapoints().iter().filter_map(reading));
        }
        if readings.is_empty() {
            return Err(Error::input(format!(
                "CloudWatch has no CPU readings of `{instance}` in {} for these jobs", aws.region()
            ))
            .remedy(format!(
                "check the id, and the spec's aws.region or AWS_REGION; readings this fine are kept for {} days",
                RETENTION_DAYS[1]
            )));
        }
        readings.sort_by_key(|it| it.from);
        utilisation.0.insert(instance.clone(), readings);
    }
    Ok(utilisation)
}

fn reading(point: &Datapoint) -> Option<Reading> {
    let from = Timestamp::from_second(point.timestamp()?.secs()).ok()?;
    Some(Reading { from, busy: point.average()? / 100.0 })
}
