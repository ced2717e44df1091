//! three.js on Dawn, in Node. `JESS_THREE` names a folder where `npm install three webgpu` has run.

use std::process::{Command, Stdio};

use jess::gpu::Pixels;

use crate::{Outcome, measure};

/// Runs a script after `three/setup.mjs`, checks that it drew `picture`, and gives its median time
/// with three.js's name and revision. Without `JESS_THREE` it reports a skip.
pub fn run(script: &str, picture: &Pixels) -> Outcome<Option<(String, f64)>> {
    let Some((name, (times, pixels))) = ask::<(Vec<f64>, Vec<u8>)>(script)? else { return Ok(None) };
    measure::check_equal(&picture.to_rgba8(), &pixels)?;
    Ok(Some((name, measure::median(times))))
}

/// The same for a script that gives `answer` a result of its own.
pub fn ask<T: serde::de::DeserializeOwned>(script: &str) -> Outcome<Option<(String, T)>> {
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
    let (revision, result): (String, T) = serde_json::from_slice(&output.stdout)?;
    Ok(Some((format!("three.js r{revision}"), result)))
}
