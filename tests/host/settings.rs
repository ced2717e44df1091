use jess::host::{Host, Loader};
use jess::shader::Constant;
use jess::technique::Capabilities;

use super::fixtures::*;
use crate::gpu::device::gpu;
use crate::support::Project;

fn many() -> String {
    let declarations = r#"local function strength() return shader.parameter("strength", 1) end
local sum = graph:scope("bloom", strength) + graph:scope("grain", strength)
sum += shader.parameter("tint", shader.vec3(1)).x + shader.float(shader.parameter("steps", shader.uint(1)))
local unseen = shader.parameter("unseen", 1)
graph:fullscreen("culled", { fragment = function() return shader.vec4(unseen) end })
graph:option("quality", "low", { "low", "high" })"#;
    technique(declarations, "sum")
}

fn refusal(name: &str, value: &str) -> Option<String> {
    let mut recipe = in_memory(many());
    recipe.settings.push((name.into(), value.into()));
    Loader::new(Capabilities::default()).load(&recipe).err().map(|errors| errors.to_string())
}

#[test]
fn names_and_values_are_checked_with_no_gpu() {
    let good = [("bloom/strength", "-1e3"), ("tint", "1, 0.5,0"), ("tint", "2"), ("unseen", "2"), ("quality", "high")];
    for (name, value) in good {
        assert_eq!(refusal(name, value), None);
    }
    for (name, value, expected) in [
        ("tnit", "1", r#"did you mean "tint"?"#),
        ("qualty", "high", r#"did you mean "quality"?"#),
        ("strength", "1", "bloom/strength or grain/strength"),
        ("tint", "1,2", "expected 3 finite numbers between commas"),
        ("tint", "nan", "expected 3 finite numbers"),
        ("bloom/strength", "1e39", "expected a finite number"),
        ("bloom/strength", "", "expected a finite number"),
        ("steps", "-1", "expected a whole number from 0"),
        ("steps", "1.5", "expected a whole number from 0"),
        ("quality", "ultra", "ultra"),
    ] {
        let refusal = refusal(name, value).unwrap_or_default();
        assert!(refusal.contains(expected), "{name}={value}: {refusal}");
    }
}

#[test]
fn a_refused_change_leaves_everything_as_it_was() {
    let Some(gpu) = gpu() else { return };
    let mut host = Host::load(&gpu, in_memory(many())).unwrap();
    host.set("grain/strength", 3).unwrap();
    assert!(host.set("quality", "ultra").is_err() && host.set("tint", "red").is_err());
    assert!(host.set_parameter("tint", [1.0, 2.0]).is_err() && host.set_parameter("tint", f32::NAN).is_err());
    assert!(host.set_parameter("quality", 1).is_err());
    assert!(host.configure(|recipe| recipe.source = "missing.jsl".into()).is_err());
    assert_eq!(host.settings(), [("grain/strength".into(), "3".into())]);
    assert_eq!((red(&mut host), host.revision(), host.diagnostics().has_errors()), (6.0, 1, false));
    host.set("quality", "high").unwrap();
}

#[test]
fn unset_and_reset_bring_defaults_back() {
    let (Some(gpu), mut recipe) = (gpu(), in_memory(adjustable())) else { return };
    recipe.settings = [("level", "2"), ("boost", "true"), ("level", "5")].map(|(a, b)| (a.into(), b.into())).into();
    let mut host = Host::load(&gpu, recipe).unwrap();
    assert_eq!((red(&mut host), host.parameter("level")), (15.0, Some(Constant::from(5.0_f32))));
    host.unset("level").unwrap();
    assert_eq!(red(&mut host), 11.0);
    host.unset("boost").unwrap();
    assert_eq!(red(&mut host), 1.0);

    host.set("level", 4).unwrap();
    host.set("boost", true).unwrap();
    let revision = host.revision();
    host.reset().unwrap();
    assert_eq!((red(&mut host), host.revision(), host.settings()), (1.0, revision + 1, Vec::new()));
}

#[test]
fn a_texture_slot_takes_a_file() {
    let (Some(gpu), project) = (gpu(), Project::new()) else { return };
    let slot = r#"local slot = shader.texture("slot", { default = { 0.25, 0, 0, 1 } })"#;
    let mut host = Host::load(&gpu, in_memory(technique(slot, "slot:sample(pixel.uv).r"))).unwrap();
    assert_eq!(red(&mut host), 0.25);
    host.set("slot", project.write("red.png", png(255)).display()).unwrap();
    assert_eq!(red(&mut host), 1.0);
    assert!(host.set("slot", "missing.png").unwrap_err().to_string().contains("missing.png"));
    assert_eq!((red(&mut host), host.counters().script_runs), (1.0, 1));
}
