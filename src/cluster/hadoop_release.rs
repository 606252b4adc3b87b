//! Which releases of Hadoop the jar works on.

use crate::error::{Error, Result};

/// The jar's own tests link it against this one.
const OLDEST: [u32; 3] = [2, 10, 0];

/// The first three numbers of a version. Vendors append their own, as in `3.2.1-amzn-8`.
pub fn numbers(version: &str) -> [u32; 3] {
    let mut numbers = version.split(['.', '-']).map(|part| part.parse().unwrap_or(0));
    [(); 3].map(|()| numbers.next().unwrap_or(0))
}

pub fn require_supported(version: &str) -> Result<()> {
    if numbers(version) >= OLDEST {
        return Ok(());
    }
    let [major, minor, _] = OLDEST;
    Err(Error::input(format!("Hadoop {version} is too old for bakeoff's benchmarks")).remedy(
        format!("use Hadoop {major}.{minor} or later; `import` still reads older ones' histories"),
    ))
}

/// The version in a name such as `https://host/hadoop-2.7.3.tar.gz` or `hadoop-2.7.3/bin`.
pub fn named_in(path: &str) -> Option<&str> {
    let starts_with_digit = |text: &&str| text.starts_with(|c: char| c.is_ascii_digit());
    let rest =
        path.rsplit('/').filter_map(|part| part.strip_prefix("hadoop-")).find(starts_with_digit)?;
    let version = rest.split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
    Some(version.trim_end_matches('.')).filter(|version| version.contains('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_compared_as_numbers() {
        for version in ["2.10", "2.10.1-amzn-4", "3.1.1.7.1.7.0-551"] {
            require_supported(version).unwrap();
        }
        for version in ["2.9.2", "2.8.5-amzn-6", "1.2.1"] {
            require_supported(version).unwrap_err();
        }
        assert_eq!(named_in("https://a/hadoop-common/hadoop-2.7.3.tar.gz"), Some("2.7.3"));
        assert_eq!([named_in("hadoop-3/share"), named_in("ours.tgz")], [None, None]);
    }
}
