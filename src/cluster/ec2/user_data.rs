//! The script that an instance runs when it first boots.

use super::order::Machine;
use crate::cluster::lease::Lease;
use crate::error::{Error, Result};
use crate::spec::ec2::Ec2;

const USUAL_JAVA: u32 = 17;

/// It holds no secret: anybody who may describe the instance can read it.
pub fn script(
    settings: &Ec2,
    lease: &Lease,
    machine: &Machine,
    directory: Option<&str>,
) -> Result<String> {
    // An image of the user's own brings its own Java, unless the spec asks for one.
    let java_package = match settings.java.or(settings.image.is_none().then_some(USUAL_JAVA)) {
        None => String::new(),
        Some(8) => "java-1.8.0-amazon-corretto".to_owned(),
        Some(release) => format!("java-{release}-amazon-corretto-headless"),
    };
    let mut script = "#!/bin/bash\n".to_owned();
    for (name, value) in [
        ("deadline", &*(lease.expires.as_second() + 1).to_string()),
        ("deadline_script", include_str!("deadline.sh")),
        ("user", settings.user()),
        ("java_package", &java_package),
        ("directory", directory.unwrap_or_default()),
        ("instance_store", &machine.store.is_some().to_string()),
    ] {
        script += &format!("{name}={}\n", shlex::try_quote(value).map_err(Error::input)?);
    }
    Ok(script + include_str!("boot.sh"))
}
