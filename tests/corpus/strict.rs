//! `jess test` on a device that is held to the WebGPU standard, as a browser's is.

use std::process::Command;

use crate::gpu::device::gpu;
use crate::support::{Project, Ran, jess};

/// Makes wgpu hide every feature of its own from a command.
pub fn strictly(command: &mut Command) -> &mut Command {
    command.env("WGPU_STRICT_WEBGPU_COMPLIANCE", "1")
}

#[test]
fn checks_in_a_vertex_stage_alone_are_a_warning_where_it_cannot_store() {
    let Some(_) = gpu() else { return };
    let project = Project::new();
    project.write(
        "shadow.jsl",
        r#"local shader = require("@jess/shader")
        return require("@jess/render").technique("shadow", function(graph)
            local function vertex(input)
                local position = input.position
                assert(shader.objectId == 0)
                if position.x > 0 then position *= 2 end
                return shader.vec4(position, 1)
            end
            graph:mesh("depth only", { depth = graph:depthTarget("depth"), keep = true, vertex = vertex })
            graph:mesh("white", { color = graph.output, vertex = vertex, fragment = function() return shader.vec4(1) end })
        end)"#,
    );
    let ran = Ran::of(strictly(&mut jess(&project.path(""))).args(["test", "--coverage", "lcov.info"]));
    let said = format!("{}{}", ran.stdout, ran.stderr);
    ran.succeeds();
    for lost in ["assertions are not checked", "the lines of GPU branches are not counted"] {
        for pass in ["depth only", "white"] {
            assert!(said.contains(&format!("in the vertex stage of pass \"{pass}\", {lost}")), "{said}");
        }
    }
}
