//! The lights that `KHR_lights_punctual` puts on the shown nodes.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use glam::Mat4;
use gltf::json::Index;
use serde::Deserialize;

use super::document::extension;
use super::faults::{Result, Within, invalid};
use super::file::File;
use super::nodes::name_or_index;
use crate::scene::light::LightMount;
use crate::scene::{Light, LightKind};

pub(super) const EXTENSION: &str = "KHR_lights_punctual";

/// One of the file's lights, which any number of nodes may carry.
#[derive(Deserialize)]
pub(super) struct Source {
    name: Option<String>,
    #[serde(rename = "type")]
    kind: String,
    color: Option<[f32; 3]>,
    intensity: Option<f32>,
    range: Option<f32>,
    #[serde(default)]
    spot: Cone,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cone {
    inner_cone_angle: Option<f32>,
    outer_cone_angle: Option<f32>,
}

impl Source {
    /// The inner and the outer angle of a spot light, as the file gives them.
    pub fn cone(&self) -> [f32; 2] {
        [self.spot.inner_cone_angle.unwrap_or(0.0), self.spot.outer_cone_angle.unwrap_or(FRAC_PI_4)]
    }
}

#[derive(Deserialize)]
struct Carried {
    light: Index<Source>,
}

/// Posing gives the lights their transforms. A damaged one is left out.
pub(super) fn read(file: &File, shown: &[usize]) -> (Vec<Light>, Vec<LightMount>) {
    let lights = shown.iter().filter_map(|&node| {
        let light = on_node(file, node).within("node", node);
        light.map_err(|fault| file.warnings.add(fault, "the light is left out")).ok()?
    });
    lights.unzip()
}

fn on_node(file: &File, node: usize) -> Result<Option<(Light, LightMount)>> {
    let extensions = file.document.nodes[node].extensions.as_ref().map(|all| &all.others);
    let Some(Carried { light: index }) = extension(EXTENSION, extensions)? else { return Ok(None) };
    let source = file.document.lights.get(index)?;
    let mount = LightMount { name: name_or_index(source.name.as_ref(), index.value()), node, source: index.value() };
    Ok(Some((light(source).within("light", index)?, mount)))
}

fn light(source: &Source) -> Result<Light> {
    let kind = match source.kind.as_str() {
        "directional" => LightKind::Directional,
        "point" => LightKind::Point,
        "spot" => {
            // Exporters round their angles past these bounds.
            let [inner, outer] = source.cone().map(|angle| angle.clamp(0.0, FRAC_PI_2));
            LightKind::Spot { inner: inner.min(outer), outer }
        }
        other => return Err(invalid(format!("its type, \"{other}\", is not directional, point or spot"))),
    };
    let (color, intensity) = (source.color.unwrap_or([1.0; 3]), source.intensity.unwrap_or(1.0));
    if color.iter().chain([&intensity]).any(|number| !(0.0..f32::INFINITY).contains(number)) {
        return Err(invalid("its color and intensity must be finite, and not negative"));
    }
    // Some exporters write a range of 0 for none.
    let range = source.range.filter(|&range| range > 0.0 && range.is_finite() && kind != LightKind::Directional);
    Ok(Light { color, intensity, range, ..Light::new(kind, Mat4::IDENTITY) })
}
