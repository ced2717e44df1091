//! three.js on Dawn, in Node. `JESS_THREE` names a folder where `npm install three webgpu` has run.

use std::process::{Command, Stdio};

use jess::gpu::Pixels;

use crate::{Outcome, measure};

/// Runs a script after `three/setup.mjs`, checks that it drew `picture`, and gives its median time
/// with three.js's name and revision. Without `JESS_THREE` it reports a skip.
pub fn run(script: &str, picture: &Pixels) -> Outcome<Option<(String, f64)>> {
    let Some(folder) = std::env::var_os("JESS_THREE") else {
        println!("  three.js is skipped: JESS_THREE is not set");
        return Ok(None);
    };
    let script = [include_str!("three/setup.mjs"), script].concat();
    let mut node = Command::new("node");
    let output =
        node.args(["--input-type=module", "--eval", &script]).current_dir(folder).stderr(Stdio::inherit()).output();
    let output = output.map_err(|error| format!("cannot run node in JESS_THREE: {error}"))?;
    if !output.status.success() {
        return Err(format!("node ended with {}", output.status).into());
    }
    let (revision, times, pixels): (String, Vec<f64>, Vec<u8>) = serde_json::from_slice(&output.stdout)?;
    measure::check_equal(&picture.to_rgba8(), &pixels)?;
    Ok(Some((format!("three.js r{revision}"), measure::median(times))))
}
