//! Refuses a spec whose release of EMR lacks its type of node, without asking AWS.

use super::emr::Emr;
use crate::error::{Error, Result};
use crate::service::emr::releases;

impl Emr {
    /// Refuses a type that the release is known not to offer.
    pub fn require_offered(&self, instance_type: &str) -> Result<()> {
        let Some(release) = self.release_number() else { return Ok(()) };
        let name = instance_type.trim().to_lowercase();
        let remedy = match releases::first_offering(release, &name) {
            Some(first) if first == release => return Ok(()),
            Some(first) => {
                format!("set emr.release to {}, or take another type", releases::label(first))
            }
            None => {
                let distance = |other: &String| {
                    (
                        other.split('.').next() != name.split('.').next(),
                        strsim::levenshtein(other, &name),
                    )
                };
                let nearest = releases::types().min_by_key(distance);
                format!("the nearest name that EMR offers is {}", nearest.unwrap_or_default())
            }
        };
        Err(Error::input(format!("{} does not offer {name}", self.release_label())).remedy(
            format!("{remedy}. This is by bakeoff's own list; `doctor` and `run` ask AWS instead"),
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn remedy(release: &str, instance_type: &str) -> Option<String> {
        let emr = Emr { release: Some(release.to_owned()), ..Emr::default() };
        emr.require_offered(instance_type).err()?.remedy
    }

    #[test]
    fn a_type_is_offered_from_its_first_release_in_each_line() {
        for (release, name) in
            [("5.36.1", "m7g.xlarge"), ("6.10.0", " M7G.xlarge"), ("7.99.0", "m99.xlarge")]
        {
            assert_eq!(remedy(release, name), None, "{name} on {release}");
        }
        for (release, name, advice) in [
            ("6.9.0", "m7g.xlarge", "emr-6.10.0"),
            ("7.0.0", "m8i.xlarge", "emr-7.9.0"),
            ("5.36.1", "m8i.xlarge", "emr-6.15.0"),
            ("7.12.0", "m5.large", "is m5.xlarge"),
            ("7.12.0", "t3.xlarge", "nearest"),
        ] {
            assert!(remedy(release, name).unwrap().contains(advice), "{name} on {release}");
        }
    }
}
