//! Animations and their channels.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use gltf::json::animation as json;
use gltf::json::{Accessor, Index};
use serde::Deserialize;

use super::accessor::Elements;
use super::document::{self, ChannelTarget, extension};
use super::faults::{Result, Within, invalid, known};
use super::file::File;
use super::nodes::{distinct, name_or_index};
use super::pointers::{self, Target};
use crate::scene::animation::{Adjustment, Animation, Channel, Interpolation, Keys, Property, Subject};
use crate::scene::rig::{Node, Transform, unit_quaternion};

/// A damaged animation stays in the list with the channels that can be read, so that the others keep their positions.
pub(super) fn read(file: &File, nodes: &mut [Node]) -> Result<Vec<Animation>> {
    let mut reader = Reader { file, nodes, times: BTreeMap::new(), values: BTreeMap::new() };
    let animations = (0..file.document.animations.len()).map(|position| reader.animation(position));
    let mut animations = animations.collect::<Result<Vec<_>>>()?;
    distinct(animations.iter_mut().map(|animation| &mut animation.name));
    Ok(animations)
}

#[derive(Deserialize)]
struct Pointer {
    pointer: String,
}

/// The channels of one animation, as they are gathered.
#[derive(Default)]
struct Draft {
    channels: Vec<Channel>,
    /// By the position in the file of the node, material, light or camera. Each has only a few.
    adjustments: BTreeMap<usize, Vec<Adjustment>>,
}

struct Reader<'a> {
    file: &'a File<'a>,
    nodes: &'a mut [Node],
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
            return Ok(Animation::new(position.to_string(), Vec::new(), Vec::new()));
        };
        let mut draft = Draft::default();
        for (index, channel) in animation.channels.iter().enumerate() {
            let added = self.add(&mut draft, animation, channel).within("channel", index).within("animation", position);
            warnings.tolerate(added, "played without that channel")?;
        }
        let adjustments = draft.adjustments.into_values().flatten().collect();
        Ok(Animation::new(name_or_index(animation.name.as_ref(), position), draft.channels, adjustments))
    }

    fn add(&mut self, draft: &mut Draft, animation: &document::Animation, channel: &document::Channel) -> Result<()> {
        let sampler = animation.samplers.get(channel.sampler);
        let sampler = sampler.ok_or_else(|| invalid(format!("sampler {} does not exist", channel.sampler)));
        match self.target(&channel.target)? {
            Target::Nothing => {}
            Target::Node(node, property) => {
                let (width, elements) = match property {
                    Property::Translation | Property::Scale => (3, 1),
                    Property::Rotation => (4, 1),
                    Property::Weights => (1, self.nodes[node].weights.len()),
                    Property::Weight(_) => (1, 1),
                };
                draft.channels.push(Channel { node, property, keys: self.keys(sampler?, width, elements)? });
            }
            Target::Value(subject, positions, rest) => {
                let mut keys = self.keys(sampler?, positions.len(), 1)?;
                // glTF allows only steps for a boolean, and exporters forget to say so.
                if matches!(subject, Subject::Visibility(_)) && keys.interpolation == Interpolation::Linear {
                    keys.interpolation = Interpolation::Step;
                }
                let (Subject::Visibility(part)
                | Subject::Material(part, _)
                | Subject::Light(part, _)
                | Subject::Lens(part)) = subject;
                let adjustments = draft.adjustments.entry(part).or_default();
                match adjustments.iter_mut().find(|known| known.subject == subject) {
                    Some(known) => known.channels.push((positions, keys)),
                    None => adjustments.push(Adjustment { subject, rest, channels: vec![(positions, keys)] }),
                }
            }
        }
        Ok(())
    }

    /// A channel moves nothing if another extension defines its target, or if it morphs a node that has no targets.
    fn target(&mut self, target: &ChannelTarget) -> Result<Target> {
        if let Some(Pointer { pointer }) = extension(pointers::EXTENSION, target.extensions.as_ref())? {
            let target = pointers::resolve(self.file, self.nodes, &pointer).within("pointer", &pointer)?;
            if let Target::Node(node, Property::Translation | Property::Rotation | Property::Scale) = target {
                take_matrix_apart(&mut self.nodes[node]);
            }
            return Ok(target);
        }
        let Some(node) = target.node else { return Ok(Target::Nothing) };
        let node = self.file.document.node_position(node)?;
        Ok(match target.path.as_str() {
            "translation" => Target::Node(node, Property::Translation),
            "rotation" => Target::Node(node, Property::Rotation),
            "scale" => Target::Node(node, Property::Scale),
            "weights" if !self.nodes[node].weights.is_empty() => Target::Node(node, Property::Weights),
            _ => Target::Nothing,
        })
    }

    /// Reads the keys of a value that is made of some elements, each of `width` numbers.
    fn keys(&mut self, sampler: &json::Sampler, width: usize, elements: usize) -> Result<Keys> {
        let (interpolation, values_in_a_key) = match known(&sampler.interpolation, "interpolation")? {
            json::Interpolation::Step => (Interpolation::Step, 1),
            json::Interpolation::Linear => (Interpolation::Linear, 1),
            json::Interpolation::CubicSpline => (Interpolation::CubicSpline, 3),
        };
        let times = self.times(sampler.input)?;
        let values = self.values(sampler.output, width, times.len() * values_in_a_key * elements)?;
        Ok(Keys { interpolation, times, values })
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

/// A pointer may move a node that has a matrix, which a plain channel may not.
fn take_matrix_apart(node: &mut Node) {
    if let Some(matrix) = node.matrix.take() {
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        node.transform = Transform { translation, rotation: unit_quaternion(rotation.to_array()), scale };
    }
}
