//! Time for a script that only computes with numbers, beside Luau on its own.

use std::time::Instant;

use jess::gpu::Gpu;
use jess::lua::{Request, Scripts};

use crate::Outcome;
use crate::measure::{self, Target};

const SCRIPT: &str = include_str!("../scripts/noise.luau");

pub fn run(_: &Gpu) -> Outcome {
    let mut scripts = Scripts::default();
    scripts.insert("noise.luau", format!("print((function() {SCRIPT} end)())"));
    let mut sums = [String::new(), String::new()];
    let [ours, stock] = measure::interleaved(|subject, _| {
        let started = Instant::now();
        sums[subject] = if subject == 0 {
            scripts.run(&Request::new("noise.luau")).printed.concat()
        } else {
            let lua = mlua::Lua::new();
            lua.sandbox(true)?;
            lua.load(SCRIPT).eval::<f64>()?.to_string()
        };
        Ok(measure::elapsed(started))
    })?;
    if sums[0] != sums[1] {
        return Err(format!("the script gives {} here, and {} in Luau", sums[0], sums[1]).into());
    }
    measure::report("a volume of noise", ours, ("Luau", stock), Target::AtMost(2.0));
    Ok(())
}
