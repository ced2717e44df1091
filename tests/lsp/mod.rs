//! The language server, through its real protocol and the real binary.

mod cases;
mod completion;
mod definition;
mod diagnostics;
mod editor;
mod files;
mod fixes;
mod hints;
mod hover;
mod protocol;

/// A program whose fragment function has this body, from line 3 counting from 0.
fn fragment(body: &str) -> String {
    format!(
        "local shader = require(\"@jess/shader\")\nreturn shader.program({{\nfragment = function(pixel)\n{body}\nend,\n}})\n"
    )
}

/// A technique whose function has this body, from line 3 counting from 0.
fn technique(body: &str) -> String {
    format!(
        "local render = require(\"@jess/render\")\nlocal shader = require(\"@jess/shader\")\nreturn render.technique(\"main\", function(graph)\n{body}\nend)\n"
    )
}

const GOOD: &str = "return shader.vec4(pixel.uv, 0, 1)";
const BAD: &str = "return shader.vec4(shader.dot(pixel.uv, shader.vec3(1)))";
const BAD_MESSAGE: &str = "dot(Vec2f, Vec3f) is invalid";

/// The pass `first` is fused into `last`, and `spare` is culled.
const PASSES: &str = r#"local gain = shader.parameter("gain", 2, { min = 0, max = 8 })
local quality = graph:option("quality", "low", { "low", "high" })
local glow = graph:target("glow", { format = "Rg16Float", scale = 0.5 })
graph:fullscreen("shine", { color = glow, fragment = function(pixel) return shader.vec4(pixel.uv, gain, 1) end })
local picture = graph:fullscreen("first", { fragment = function(pixel) return glow:sample(pixel.uv) end })
graph:fullscreen("spare", { fragment = function() return shader.vec4(1) end })
graph:fullscreen("last", { color = graph.output, fragment = function(pixel) return picture:sample(pixel.uv) * gain end })"#;

/// A module whose function takes any vector.
const HELPER: &str = r#"local shader = require("@jess/shader")
return function(value)
	local squared = shader.dot(value, value)
	return value * squared
end
"#;
