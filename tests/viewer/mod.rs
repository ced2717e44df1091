//! These run the binary on a virtual display of their own, press its keys and read its pixels.

mod compare;
mod controls;
mod desktop;
mod driver;
mod editor;
mod graph;
mod input;
mod inspect;
mod kept;
mod pacing;
mod parameters;
mod presets;
mod probe;
mod recording;
mod reload;
mod scene;
mod simulation;
mod sources;
mod textures;
mod window;

const BLACK: [u8; 3] = [0, 0, 0];
const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const WHITE: [u8; 3] = [255, 255, 255];

/// A technique whose declarations start on line 4. `fill(name, spec, color)` is a fullscreen pass.
fn technique(body: &str) -> String {
    format!(
        "local render, shader = require(\"@jess/render\"), require(\"@jess/shader\")\n\
         return render.technique(\"main\", function(graph)\n\
         local function fill(name, spec, color) spec.fragment = color return graph:fullscreen(name, spec) end\n\
         {body}\nend)\n"
    )
}

/// A technique that fills the output with the arguments of a `vec3`, from line 4.
fn filled(color: &str) -> String {
    technique(&format!(
        "fill('fill', {{ color = graph.output }}, function(pixel) return shader.vec4(shader.vec3({color}), 1) end)"
    ))
}

/// A technique that draws the scene in red, and the selection in green, over black.
fn silhouettes(red: &str) -> String {
    technique(&format!(
        "local function vertex(inputs) return shader.viewProjection * shader.model * shader.vec4(inputs.position, 1), {{}} end
        for _, draw in {{ 'all', 'selected' }} do
            graph:mesh(draw, {{ draw = draw, color = graph.output, vertex = vertex, fragment = function()
                return if draw == 'all' then shader.vec4({red}, 1) else shader.vec4(0, 1, 0, 1)
            end }})
        end"
    ))
}
