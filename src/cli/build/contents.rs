//! Says what a built file holds, so that its author sees what they ship.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::load::build::Build;
use crate::plan::file::{BuiltScene, Shot};
use crate::scene::Pack;

/// A line for each image, each model and each resource's data.
pub fn of_technique(build: &Build) -> Vec<String> {
    let mut lines = Vec::new();
    for loaded in &build.plans {
        for (source, image) in loaded.plan().images.iter().zip(loaded.images()) {
            let [width, height] = image.size;
            // An image that came from another built file has no path.
            let from = if source.path.as_os_str().is_empty() {
                String::new()
            } else {
                format!(" from {}", source.path.display())
            };
            lines.push(format!("embeds image \"{}\"{from}: {width}x{height} {}", source.name, image.format));
        }
        for (source, model) in loaded.plan().models.iter().zip(&*loaded.models) {
            lines.push(format!("embeds model \"{}\"{}", source.name, files(&model.pack, &model.paths)));
        }
        for resource in &loaded.plan().resources {
            let noun = if resource.kind.target().is_some() { "target" } else { "buffer" };
            if let length @ 1.. = resource.kind.data().len() {
                lines.push(format!("embeds the data of {noun} \"{}\": {length} bytes", resource.name));
            }
        }
    }
    let mut seen = HashSet::new();
    lines.retain(|line| seen.insert(line.clone()));
    if build.plans.len() > 1 {
        lines.push(format!("holds {} plans, one for each set of answers to the script's questions", build.plans.len()));
    }
    lines
}

/// A line for the model, whose files are `paths`, and one for the flags that show it.
pub fn of_scene(BuiltScene { model, shot }: &BuiltScene, paths: &[PathBuf]) -> Vec<String> {
    let Shot { animation, variant, select, hide, camera, eye, look_at, fov_degrees } = shot;
    let point = |point: &[f64; 3]| point.map(|number| number.to_string()).join(",");
    let flags = [
        ("animation", Vec::from_iter(animation.clone())),
        ("variant", Vec::from_iter(variant.clone())),
        ("select", select.clone()),
        ("hide", hide.clone()),
        ("camera", Vec::from_iter(camera.clone())),
        ("eye", eye.iter().map(point).collect()),
        ("look-at", look_at.iter().map(point).collect()),
        ("fov", fov_degrees.iter().map(f32::to_string).collect()),
    ];
    let spell = |flag: &str, value: &str| format!(" --{flag} {}", shell_words::quote(value));
    let flags: String = flags.iter().flat_map(|(flag, values)| values.iter().map(|value| spell(flag, value))).collect();
    let scene = if model.is_some() { "the scene" } else { "the built-in scene" };
    let embeds = model.iter().map(|pack| format!("embeds the scene{}", files(pack, paths)));
    embeds.chain((!flags.is_empty()).then(|| format!("shows {scene} with{flags}"))).collect()
}

/// Where a model came from and its size, then a line for each other file of it. One from another built file has no paths.
fn files(pack: &Pack, paths: &[PathBuf]) -> String {
    let size: usize = pack.values().map(|file| file.len()).sum();
    let Some((model, others)) = paths.split_first() else { return format!(": {size} bytes") };
    let folder = model.parent().unwrap_or(Path::new(""));
    let others = others.iter().filter(|path| path.is_file()).map(|path| path.strip_prefix(folder).unwrap_or(path));
    let heading = format!(" from {}: {size} bytes", model.display());
    others.fold(heading, |lines, path| format!("{lines}\n  with {}", path.display()))
}
