//! A reload keeps the WGSL of the passes that it leaves alone, and of no others.

use std::sync::Arc;

use jess::host::{Loader, Recipe};
use jess::shader::wgsl::WgslModule;
use jess::technique::Capabilities;

use crate::support::Project;

const SCRIPT: &str = r#"local shader = jess.shader
return jess.render.technique("t", function(graph)
    local data = graph:target("data", { format = "Rgba16Float" })
    graph:compute("fill", { over = data, workgroup = { 8, 8 }, run = function(id)
        local level = shader.time * 2
        data:store(id.xy, shader.vec4(level - shader.parameter("gain", 1)))
    end })
    graph:mesh("show", { color = graph.output, vertex = require("@jess/gltf").vertex, fragment = function()
        return data:load(shader.ivec2(0))
    end })
end)"#;

fn modules(loader: &mut Loader, project: &Project, script: &str) -> [Arc<WgslModule>; 2] {
    loader.forget();
    let loaded = loader.load(&Recipe::from(project.write("t.jsl", script))).unwrap();
    ["fill", "show"].map(|pass| loaded.compiled().unwrap().module(pass).unwrap())
}

#[test]
fn an_edit_lowers_just_the_passes_whose_programs_it_changes() {
    let edits = [
        ("local shader", "-- Every line moves.\nlocal shader", [false, false]),
        ("time * 2", "time * 3", [true, false]),
        ("time * 2", "time + 2", [true, false]),
        ("level", "height", [true, false]),
        ("\"gain\"", "\"boost\"", [true, false]),
        ("{ 8, 8 }", "{ 4, 8 }", [true, false]),
        ("Rgba16Float", "Rgba8Unorm", [true, true]),
        ("ivec2(0)", "ivec2(1)", [false, true]),
        ("    graph:mesh", "    graph:jitter(shader.vec2(0.5))\n    graph:mesh", [false, true]),
    ];
    let project = Project::new();
    for (from, to, changes) in edits {
        let (mut loader, edited) = (Loader::new(Capabilities::default()), SCRIPT.replace(from, to));
        let before = modules(&mut loader, &project, SCRIPT);
        let after = modules(&mut loader, &project, &edited);
        assert_eq!(after, modules(&mut Loader::new(Capabilities::default()), &project, &edited), "{to}");
        assert_eq!([0, 1].map(|pass| !Arc::ptr_eq(&before[pass], &after[pass])), changes, "{to}");
    }
}
