//! Fills a spec from the outputs of the module in `terraform/`.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};

use encoding_rs_io::DecodeReaderBytes;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::spec::ClusterSpec;
use crate::trace::ProviderKind;

const STATE: &str = "terraform.tfstate";
const MAX_BYTES: u64 = 64 << 20;
const REMEDY: &str = "name the directory where terraform/ was applied, its state file, or a file \
                      that holds what `terraform output -json` prints";

/// `source` is a directory where the module was applied, a state file, or its outputs as JSON.
pub fn fill(spec: &mut ClusterSpec, source: &Path) -> Result<()> {
    let filled = outputs(source).and_then(|outputs| adopt(spec, &outputs));
    filled.map_err(|error| error.in_file(source).remedy(REMEDY))
}

fn outputs(source: &Path) -> Result<Value> {
    let state = source.join(STATE);
    // A remote backend leaves the local state empty, and a workspace has its own.
    let has_local_state = state.metadata().is_ok_and(|file| file.len() > 0)
        && !source.join(".terraform/environment").exists();
    let text = match (source.is_dir(), has_local_state) {
        (true, false) => ask_terraform(source)?,
        (true, true) => read(&state)?,
        (false, _) => read(source)?,
    };
    let mut document: Value = serde_json::from_str(&text)
        .map_err(|error| Error::input(format!("it is not JSON: {error}")))?;
    Ok(document.get_mut("outputs").map(Value::take).unwrap_or(document))
}

fn read(path: &Path) -> Result<String> {
    let mut text = String::new();
    File::open(path)
        .and_then(|file| DecodeReaderBytes::new(file).take(MAX_BYTES + 1).read_to_string(&mut text))
        .map_err(|error| Error::input(format!("cannot read it: {error}")))?;
    if text.len() as u64 > MAX_BYTES {
        return Err(Error::input("it is over the limit of 64 MiB"));
    }
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

fn ask_terraform(directory: &Path) -> Result<String> {
    let program = ["tofu", "terraform"].into_iter().find_map(|name| which::which(name).ok());
    let program = program.ok_or_else(|| {
        Error::input(format!("it has no {STATE}, and neither tofu nor terraform is on the PATH"))
    })?;
    let answer = Command::new(&program)
        .args(["output", "-json", "-no-color"])
        .current_dir(directory)
        .stdin(Stdio::null())
        .output()
        .map_err(Error::infrastructure)?;
    if !answer.status.success() {
        let said = String::from_utf8_lossy(&answer.stderr);
        return Err(Error::input(format!("{} failed: {}", program.display(), said.trim())));
    }
    Ok(String::from_utf8_lossy(&answer.stdout).into_owned())
}

fn adopt(spec: &mut ClusterSpec, outputs: &Value) -> Result<()> {
    let text = |value: &Value| value.as_str().filter(|text| !text.is_empty()).map(str::to_owned);
    let optional = |name: &str| text(&outputs[name]["value"]);
    let required =
        |name| optional(name).ok_or_else(|| Error::input(format!("it has no output `{name}`")));
    spec.aws.region = Some(required("region")?);
    let subnets = outputs["subnet_ids"]["value"].as_array().into_iter().flatten();
    spec.aws.subnets = subnets.filter_map(text).collect();
    if spec.provider == ProviderKind::Emr {
        let emr = &mut spec.emr;
        emr.staging = Some(format!("s3://{}/bakeoff", required("bucket")?));
        emr.service_role = Some(required("emr_service_role")?);
        emr.instance_profile = Some(required("emr_instance_profile")?);
        emr.master_security_group = optional("emr_master_security_group");
        emr.worker_security_group = optional("emr_worker_security_group");
        emr.service_security_group = optional("emr_service_security_group");
    }
    Ok(())
}
