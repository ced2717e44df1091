//! Animations and their channels.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use gltf::json::animation as json;
use gltf::json::{Accessor, Index};

use super::accessor::Elements;
use super::faults::{Result, Within, invalid, known};
use super::file::File;
use super::nodes::name_or_index;
use crate::scene::animation::{Animation, Channel, Interpolation, Property};
use crate::scene::rig::Node;

/// A damaged animation stays in the list with the channels that can be read, so that the others keep their positions.
pub(super) fn read(file: &File, nodes: &[Node]) -> Result<Vec<Animation>> {
    let mut reader = Reader { file, nodes, times: BTreeMap::new(), values: BTreeMap::new() };
    (0..file.document.animations.len()).map(|position| reader.animation(position)).collect()
}

struct Reader<'a> {
    file: &'a File<'a>,
    nodes: &'a [Node],
    /// The accessors of times that have been read. Any number of channels may share one.
    times: BTreeMap<Index<Accessor>, Arc<[f32]>>,
    /// The same for the accessors of values.
    values: BTreeMap<Index<Accessor>, Arc<[f32]>>,
}

impl Reader<'_> {
    fn animation(&mut self, position: usize) -> Result<Animation> {
        let File { document, warnings, .. } = self.file;
        let Some(animation) = warnings.tolerate(document.animations.at(position), "the animation moves nothing")?
        else {
            return Ok(Animation::new(position.to_string(), Vec::new()));
        };
        let mut channels = Vec::new();
        for (index, channel) in animation.channels.iter().enumerate() {
            let channel = self.channel(animation, channel).within("channel", index).within("animation", position);
            channels.extend(warnings.tolerate(channel, "played without that channel")?.flatten());
        }
        Ok(Animation::new(name_or_index(animation.name.as_ref(), position), channels))
    }

    /// There is no channel if it moves what an extension defines, or morphs a node that has no targets.
    fn channel(&mut self, animation: &json::Animation, channel: &json::Channel) -> Result<Option<Channel>> {
        let node = self.file.document.node_position(channel.target.node)?;
        let targets = self.nodes[node].weights.len();
        let (property, width, elements_in_a_value) = match known(&channel.target.path, "path") {
            Ok(json::Property::Translation) => (Property::Translation, 3, 1),
            Ok(json::Property::Rotation) => (Property::Rotation, 4, 1),
            Ok(json::Property::Scale) => (Property::Scale, 3, 1),
            Ok(json::Property::MorphTargetWeights) if targets > 0 => (Property::Weights, 1, targets),
            _ => return Ok(None),
        };
        let sampler = animation.samplers.get(channel.sampler.value());
        let sampler = sampler.ok_or_else(|| invalid(format!("sampler {} does not exist", channel.sampler)))?;
        let (interpolation, values_in_a_key) = match known(&sampler.interpolation, "interpolation")? {
            json::Interpolation::Step => (Interpolation::Step, 1),
            json::Interpolation::Linear => (Interpolation::Linear, 1),
            json::Interpolation::CubicSpline => (Interpolation::CubicSpline, 3),
        };
        let times = self.times(sampler.input)?;
        let values = self.values(sampler.output, width, times.len() * values_in_a_key * elements_in_a_value)?;
        Ok(Some(Channel { node, property, interpolation, times, values }))
    }

    fn times(&mut self, index: Index<Accessor>) -> Result<Arc<[f32]>> {
        if let Entry::Vacant(new) = self.times.entry(index) {
            let elements = Elements::open(self.file, index, 1..=1)?;
            let all = elements.all();
            let times = elements.expect_finite(all)?.floats()?;
            if times.is_empty() || !times.is_sorted() {
                return Err(invalid(format!("accessor {index} must hold one or more times, in order")));
            }
            new.insert(times.into());
        }
        Ok(self.times[&index].clone())
    }

    fn values(&mut self, index: Index<Accessor>, width: usize, count: usize) -> Result<Arc<[f32]>> {
        let elements = Elements::open(self.file, index, width..=width)?.expect_len(count)?;
        if let Entry::Vacant(new) = self.values.entry(index) {
            new.insert(elements.floats()?.into());
        }
        Ok(self.values[&index].clone())
    }
}
