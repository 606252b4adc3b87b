//! Writes a platform as the spec that would give it.

use indexmap::IndexMap;
use serde_json::{Value, json};

use crate::trace::{Fleet, Platform, SpotTerms, Storage};
use crate::units::Written;

/// `None` unless a provider rents its nodes by their instance type. `conf` are Spark's settings.
pub fn text(platform: &Platform, fleet: &Fleet, conf: &IndexMap<&str, String>) -> Option<String> {
    let rental = platform.rental.as_ref().filter(|_| platform.hosting.is_none());
    let (aws, instance_type) = rental.zip(platform.hardware.instance_type.as_ref())?;
    let spec = json!({
        "provider": platform.provider,
        "node": {"instance_type": instance_type},
        "workers": fleet.core,
        "task_groups": fleet.task_groups,
        "scaling": fleet.scaling,
        "spot": Some(fleet.spot).filter(|spot| *spot != SpotTerms::default()),
        "slots": platform.sharing.slots,
        "containers": {"node_memory": platform.sharing.node_memory.map(Written)},
        "storage": Some(platform.storage).filter(|storage| *storage != Storage::default()),
        "hadoop": {"replication": platform.stated_replication()},
        "aws": {
            "region": aws.region,
            "spot": aws.spot.then_some(true),
            "master_instance_type": aws.master_instance_type,
            "ebs": aws.ebs.map(Written),
        },
        "emr": {"ebs_type": aws.ebs_type},
        "price": platform.price,
        "spark": {"properties": conf},
    });
    super::yaml::to_text(&without_blanks(spec)).ok()
}

pub fn without_blanks(value: Value) -> Value {
    let Value::Object(fields) = value else { return value };
    let is_blank = |value: &Value| value.is_null() || *value == json!({}) || *value == json!([]);
    let fields = fields.into_iter().map(|(key, value)| (key, without_blanks(value)));
    fields.filter(|(_, value)| !is_blank(value)).collect()
}
