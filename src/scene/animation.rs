//! Keyframes, and the values between them.

mod adjustments;

use std::sync::Arc;

use glam::{DVec3, Quat, Vec4};
use rayon::prelude::*;

pub(super) use self::adjustments::{Adjustment, Copies, Numbers, OfLight, OfMaterial, Subject, adjusted_lens};
use super::rig::{Transform, unit_quaternion};

/// The fewest channels that are worth another thread.
const THREAD_SHARE: usize = 1024;

#[derive(Debug)]
pub(super) struct Animation {
    pub name: String,
    /// The time of its last key.
    pub seconds: f32,
    pub channels: Vec<Channel>,
    pub adjustments: Vec<Adjustment>,
}

impl Animation {
    pub fn new(name: String, channels: Vec<Channel>, adjustments: Vec<Adjustment>) -> Self {
        let others = adjustments.iter().flat_map(|adjustment| &adjustment.channels).map(|(_, keys)| keys);
        let all_keys = channels.iter().map(|channel| &channel.keys).chain(others);
        let seconds = all_keys.flat_map(|keys| keys.times.last().copied()).fold(0.0, f32::max);
        Self { name, seconds, channels, adjustments }
    }

    /// Sets what it animates of each node's transform and morph weights.
    pub fn apply(&self, seconds: f32, transforms: &mut [Transform], weights: &mut [Vec<f32>]) {
        let channels = self.channels.par_iter().with_min_len(THREAD_SHARE);
        let values: Vec<_> = channels.map(|channel| channel.vector(seconds)).collect();
        for (channel, value) in self.channels.iter().zip(values) {
            let transform = &mut transforms[channel.node];
            match channel.property {
                Property::Translation => transform.translation = value.truncate(),
                Property::Scale => transform.scale = value.truncate(),
                Property::Rotation => transform.rotation = Quat::from_vec4(value),
                Property::Weights => channel.keys.sample(seconds, &mut weights[channel.node]),
                Property::Weight(target) => channel.keys.sample(seconds, &mut weights[channel.node][target..=target]),
            }
        }
    }

    /// Each node that it moves, and that node's translation in 64 bits. At map coordinates, the one that
    /// [`Animation::apply`] sets would move in steps.
    pub fn exact_translations(&self, seconds: f32) -> impl Iterator<Item = (usize, DVec3)> {
        self.channels.iter().filter(|channel| channel.property == Property::Translation).map(move |channel| {
            let span = channel.keys.span(seconds);
            let exact = |component| {
                let rough = channel.keys.blend(span, component);
                f64::from(rough) + f64::from(channel.keys.blend_less(span, component, rough))
            };
            (channel.node, [0, 1, 2].map(exact).into())
        })
    }

    /// The moment of the looping animation that a clock shows. A clock at exactly its length shows the last key.
    pub fn wrap(&self, clock: f32) -> f32 {
        let looped = if clock == self.seconds { clock } else { clock.rem_euclid(self.seconds) };
        if looped.is_finite() { looped } else { 0.0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
    /// The weight of one morph target.
    Weight(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Interpolation {
    Step,
    Linear,
    /// Each key holds an in-tangent, a value and an out-tangent.
    CubicSpline,
}

/// The keys of one property of one node.
#[derive(Debug)]
pub(super) struct Channel {
    pub node: usize,
    pub property: Property,
    pub keys: Keys,
}

impl Channel {
    /// The translation, rotation or scale at a moment.
    fn vector(&self, seconds: f32) -> Vec4 {
        let keys = &self.keys;
        let span = keys.span(seconds);
        let blend = |component| keys.blend(span, component);
        match self.property {
            Property::Translation | Property::Scale => Vec4::new(blend(0), blend(1), blend(2), 0.0),
            Property::Rotation if keys.interpolation == Interpolation::Linear => {
                let rotation = |key: &[f32]| unit_quaternion(std::array::from_fn(|component| key[component]));
                rotation(keys.key(span.from)).slerp(rotation(keys.key(span.to)), span.along).into()
            }
            Property::Rotation => unit_quaternion(std::array::from_fn(blend)).into(),
            Property::Weights | Property::Weight(_) => Vec4::ZERO,
        }
    }
}

/// A value at some times.
#[derive(Debug)]
pub(super) struct Keys {
    pub interpolation: Interpolation,
    /// Not empty, and in order.
    pub times: Arc<[f32]>,
    /// For each key, as many numbers as the value and interpolation need.
    pub values: Arc<[f32]>,
}

impl Keys {
    /// Writes each number of the value at a moment.
    fn sample(&self, seconds: f32, numbers: &mut [f32]) {
        let span = self.span(seconds);
        numbers.iter_mut().enumerate().for_each(|(component, number)| *number = self.blend(span, component));
    }

    /// Finds the keys around a moment.
    fn span(&self, seconds: f32) -> Span {
        let passed = self.times.partition_point(|&time| time <= seconds);
        let (from, to) = (passed.saturating_sub(1), passed.min(self.times.len() - 1));
        let length = self.times[to] - self.times[from];
        Span { from, to, length, along: if length > 0.0 { (seconds - self.times[from]) / length } else { 0.0 } }
    }

    fn key(&self, index: usize) -> &[f32] {
        let width = self.values.len() / self.times.len();
        &self.values[index * width..][..width]
    }

    /// One component of the value, interpolated.
    fn blend(&self, span: Span, component: usize) -> f32 {
        self.blend_less(span, component, 0.0)
    }

    /// The same less `base`, which is taken from the keys before anything is rounded.
    fn blend_less(&self, span: Span, component: usize, base: f32) -> f32 {
        let (from, to, t) = (self.key(span.from), self.key(span.to), span.along);
        match self.interpolation {
            Interpolation::Step => from[component] - base,
            Interpolation::Linear => (from[component] - base) * (1.0 - t) + (to[component] - base) * t,
            Interpolation::CubicSpline => {
                // A Hermite spline. A key's thirds are the slope that arrives, the value, and the slope that leaves.
                let [arriving, value, leaving] = [0, 1, 2].map(|third| third * from.len() / 3 + component);
                let ease = t * t * (3.0 - 2.0 * t);
                let slopes = from[leaving] * (1.0 - t) - to[arriving] * t;
                (from[value] - base) * (1.0 - ease) + (to[value] - base) * ease + span.length * t * (1.0 - t) * slopes
            }
        }
    }
}

/// The keys on either side of a moment. Before the first key and after the last, they are the same one.
#[derive(Clone, Copy)]
struct Span {
    from: usize,
    to: usize,
    /// The seconds between the two.
    length: f32,
    /// How far the moment is from one to the other, from 0 to 1.
    along: f32,
}
