//! Tests of the `jess` command, run as a user would run it.

mod carried;
mod check;
mod examples;
mod input;
mod inspect;
mod outputs;
mod presets;
mod probe;
mod record;
mod render;
mod settle;
mod usage;
pub mod watch;
mod web;

use crate::support::Project;

/// `first` is fused into `show`, and nothing reads `unused`.
const CHAIN: &str = r#"local render = require("@jess/render")
local shader = require("@jess/shader")
return render.technique("chain", function(graph)
	local tint = shader.parameter("tint", shader.vec3(1, 0.5, 0))
	local first = graph:fullscreen("first", { fragment = function() return shader.vec4(tint, 1) end })
	graph:fullscreen("unused", { format = "R32Uint", fragment = function() return shader.uint(16777217) end })
	local gain = if graph:option("dim", false) then 0 else 1
	graph:fullscreen("show", {
		color = graph.output,
		fragment = function(pixel) return shader.vec4(first:sample(pixel.uv).rgb * gain, 1) end,
	})
end)
"#;

const BROKEN: &str = r#"local shader = require("@jess/shader")
return shader.program({ fragment = function()
	local name = "größe"; return shader.dot(shader.vec3(1), shader.vec4(1))
end })
"#;

fn project() -> Project {
    let project = Project::new();
    project.write("chain.jsl", CHAIN);
    project.write("my shaders/bröken.jsl", BROKEN);
    project
}

/// Splits a command line at its spaces, where `~` stands for a space within a word.
fn run(project: &Project, line: &str) -> crate::support::Ran {
    let words: Vec<_> = line.split_whitespace().map(|word| word.replace('~', " ")).collect();
    project.jess(&words.iter().map(String::as_str).collect::<Vec<_>>())
}

fn json(text: &str) -> serde_json::Value {
    serde_json::from_str(text).unwrap()
}
