//! Animations and their channels.

use gltf::json::animation as json;

use super::accessor::Elements;
use super::file::File;
use super::nodes::name_or_index;
use super::{Result, Within, get, known};
use crate::scene::animation::{Animation, Channel, Interpolation, Property};
use crate::scene::rig::Node;

pub(super) fn read(file: &File, nodes: &[Node]) -> Result<Vec<Animation>> {
    let read = |(index, animation): (usize, &json::Animation)| {
        let channels = animation.channels.iter().enumerate();
        let channels = channels.map(|(index, each)| channel(file, nodes, animation, each).within("channel", index));
        let channels = channels.filter_map(Result::transpose).collect::<Result<_>>().within("animation", index)?;
        Ok(Animation::new(name_or_index(animation.name.as_ref(), index), channels))
    };
    file.root.animations.iter().enumerate().map(read).collect()
}

/// Nothing, if the channel moves what an extension defines, or morphs a node that has no targets.
fn channel(
    file: &File,
    nodes: &[Node],
    animation: &json::Animation,
    channel: &json::Channel,
) -> Result<Option<Channel>> {
    get(&file.root.nodes, channel.target.node, "node")?;
    let node = channel.target.node.value();
    let (property, width, elements) = match known(&channel.target.path, "path") {
        Ok(json::Property::Translation) => (Property::Translation, 3, 1),
        Ok(json::Property::Rotation) => (Property::Rotation, 4, 1),
        Ok(json::Property::Scale) => (Property::Scale, 3, 1),
        Ok(json::Property::MorphTargetWeights) if !nodes[node].weights.is_empty() => {
            (Property::Weights, 1, nodes[node].weights.len())
        }
        _ => return Ok(None),
    };
    let sampler = get(&animation.samplers, channel.sampler, "sampler")?;
    let (interpolation, parts) = match known(&sampler.interpolation, "interpolation")? {
        json::Interpolation::Step => (Interpolation::Step, 1),
        json::Interpolation::Linear => (Interpolation::Linear, 1),
        json::Interpolation::CubicSpline => (Interpolation::CubicSpline, 3),
    };
    let times = Elements::read(file, sampler.input, 1..=1)?.expect_finite()?.floats();
    if times.is_empty() || !times.is_sorted() {
        return Err(format!("accessor {} must hold one or more times, in order", sampler.input));
    }
    let values = Elements::read(file, sampler.output, width..=width)?.expect_len(times.len() * elements * parts)?;
    Ok(Some(Channel { node, property, interpolation, times, values: values.floats() }))
}
