//! Programs that need an optional feature, on devices with and without it.

use jess::gpu::{Gpu, wgpu};
use jess::host::{Frame, Host, Source};

use super::device::gpu;
use super::rig::Rig;
use crate::support::Project;

/// Each feature, with a colour that needs it and is white.
const USES: [(&str, &str); 2] = [
    ("subgroups", "shader.vec4(shader.subgroupMax(shader.ceil(pixel.uv.x)))"),
    ("shader-f16", "shader.vec4(halves():load(1) * shader.ceil(shader.half(pixel.uv.x)))"),
];

fn technique(feature: &str, color: &str) -> String {
    format!(
        r#"local shader = require("@jess/shader")
        return require("@jess/render").technique("t", function(graph)
            local has = graph:supports("{feature}")
            local function halves() return graph:buffer("halves", {{ element = shader.half, data = {{ 0, 1 }} }}) end
            graph:fullscreen("show", {{ color = graph.output, fragment = function(pixel)
                return if has then {color} else shader.vec4(0, 0, 0, 1)
            end }})
        end)"#
    )
}

/// The best device if it has a feature, and one that has none.
fn devices(feature: &str) -> Option<[Gpu; 2]> {
    let best = gpu().filter(|gpu| gpu.capabilities().features.contains(feature))?;
    Some([best, Rig::limited(wgpu::Features::empty(), wgpu::Limits::default())?.gpu])
}

#[test]
fn a_built_file_uses_a_feature_only_where_the_device_has_it() {
    for (feature, color) in USES {
        let (Some(devices), project) = (devices(feature), Project::new()) else { continue };
        project.write("t.jsl", technique(feature, color));
        project.jess(&["build", "t.jsl", "-o", "t.jess"]).succeeds();
        let red = devices.map(|gpu| {
            let mut host = Host::load(&gpu, Source::from(project.path("t.jess"))).unwrap();
            host.render(&Frame::new([4, 4])).unwrap();
            host.read_output().unwrap().bytes[0]
        });
        assert_eq!(red, [255, 0], "{feature}");
    }
}

#[test]
fn a_section_from_a_better_device_is_refused_at_its_pass() {
    for (feature, color) in USES {
        let Some([best, plain]) = devices(feature) else { continue };
        let section = Host::load(&best, Source::script("t.jsl", technique(feature, color))).unwrap().section().unwrap();
        let error = Host::load(&plain, Source::built(&*section)).err().unwrap().to_string();
        let expected = format!("pass \"show\" needs the feature \"{feature}\", which this device does not have");
        assert!(error.starts_with("t.jsl:5:") && error.contains(&expected), "{error}");
    }
}

#[test]
fn a_pass_that_uses_subgroups_is_neither_fused_nor_run_as_compute() {
    let Some(mut rig) = devices("subgroups").map(|[best, _]| Rig::on(best)) else { return };
    rig.options.compute = true;
    let plan = rig.compile(
        r#"local a = graph:fullscreen("a", { fragment = function(pixel) return shader.vec4(pixel.uv, 0, 1) end })
        local b = graph:fullscreen("b", { fragment = function(pixel) return shader.subgroupMax(a:sample(pixel.uv)) end })
        graph:fullscreen("c", { color = graph.output, fragment = function(pixel) return b:sample(pixel.uv) end })"#,
    );
    let pass = plan.passes.iter().find(|pass| pass.name == "b").unwrap();
    assert!(pass.fused.is_empty() && !pass.work.is_compute() && plan.passes[0].work.is_compute());
}
