//! Chooses the inputs of a property.
//!
//! An input depends only on the generators, the seed and its own number. It is the same on every machine, since only
//! integers and the operations that IEEE 754 rounds exactly go into it: no sines, and no powers.

use super::arguments::{Arguments, Input};
use super::generator::{Generator, Range, normalized};
use crate::shader::Scalar;

/// How many powers of two the small Floats reach below 1, or below the range's size if that is less.
const SMALL_OCTAVES: i32 = 24;

/// The input of this number, from 0.
pub(super) fn sample(arguments: &Arguments, seed: u32, number: u32) -> Input {
    let mut random = Random(u64::from(seed) << 32 | u64::from(number));
    let mut input = Input::new();
    for (generator, span) in arguments.spans() {
        // Equal and opposite arguments are where much breaks, and chance alone would never give them.
        let twin = arguments.spans().take_while(|(_, other)| *other != span).find(|(other, _)| *other == generator);
        let value = match (number, twin) {
            (0..3, _) if generator.is_unit => axis(generator, number as usize),
            (0..3, _) => generator
                .ranges
                .iter()
                .map(|range| [range.simplest(), range.low, range.high][number as usize])
                .collect(),
            (_, Some((_, twin))) if random.one_in(16) => {
                let sign = random.sign();
                generator.ranges.iter().zip(&input[twin]).map(|(range, lane)| range.fit(sign * lane)).collect()
            }
            _ if generator.is_unit => direction(generator, &mut random),
            _ => within_ranges(&generator.ranges, &mut random),
        };
        input.extend(value);
    }
    input
}

/// One of the directions along an axis. The positive ones come first.
pub(super) fn axis(generator: &Generator, number: usize) -> Vec<f64> {
    let width = generator.ranges.len();
    let sign = if number < width { 1.0 } else { -1.0 };
    (0..width).map(|lane| if lane == number % width { sign } else { 0.0 }).collect()
}

fn within_ranges(ranges: &[Range], random: &mut Random) -> Vec<f64> {
    match random.below(16) {
        0 | 1 => ranges.iter().map(|&range| edge(range, random)).collect(),
        // Equal components, as a grey has.
        2 => {
            let shared = mixed(ranges[0], random);
            ranges.iter().map(|range| range.fit(shared)).collect()
        }
        3..8 => ranges.iter().map(|&range| mixed(range, random)).collect(),
        _ => ranges.iter().map(|&range| even(range, random)).collect(),
    }
}

fn direction(generator: &Generator, random: &mut Random) -> Vec<f64> {
    let is_even = random.below(4) > 0;
    loop {
        let lane = |&range: &Range| match random.below(4) {
            _ if is_even => even(range, random),
            0 => mixed(range, random),
            _ => random.below(3) as f64 - 1.0,
        };
        let point: Vec<_> = generator.ranges.iter().map(lane).collect();
        // The corners of the cube would make the diagonals likelier.
        let is_fair = !is_even || point.iter().map(|lane| lane * lane).sum::<f64>() <= 1.0;
        if let Some(direction) = normalized(&point).filter(|_| is_fair) {
            return direction;
        }
    }
}

fn mixed(range: Range, random: &mut Random) -> f64 {
    match random.below(4) {
        0 => edge(range, random),
        1 => even(range, random),
        _ => of_any_size(range, random),
    }
}

fn even(range: Range, random: &mut Random) -> f64 {
    let Range { scalar, low, high } = range;
    match scalar {
        Scalar::Float => range.fit(low + (high - low) * random.fraction()),
        _ => low + random.below((high - low) as u64 + 1) as f64,
    }
}

/// An end of the range or a round number, or a neighbour of one.
fn edge(range: Range, random: &mut Random) -> f64 {
    let power = range.fit(random.sign() * power_of_two(random.below(32) as i32));
    let edges = [range.low, range.high, range.low, range.high, 0.0, 0.0, 1.0, -1.0, 0.5, -0.5, power, power];
    let edge = range.fit(edges[random.below(edges.len() as u64) as usize]);
    if !random.one_in(4) {
        return edge;
    }
    range.fit(match (range.scalar, random.sign()) {
        (Scalar::Float, sign) if edge == 0.0 => sign * f64::from(f32::MIN_POSITIVE),
        (Scalar::Float, 1.0) => (edge as f32).next_up().into(),
        (Scalar::Float, _) => (edge as f32).next_down().into(),
        (_, sign) => edge + sign,
    })
}

/// Each power of two is as likely as the next, so that a wide range gets small values too.
fn of_any_size(range: Range, random: &mut Random) -> f64 {
    let simplest = range.simplest();
    let is_upward = range.low == simplest || range.high > simplest && random.one_in(2);
    let reach = if is_upward { range.high } else { range.low } - simplest;
    if reach == 0.0 {
        return simplest;
    }
    let largest = (reach.abs().to_bits() >> 52) as i32 - 1023;
    let least = if range.scalar == Scalar::Float { largest.min(0) - SMALL_OCTAVES } else { 0 };
    let exponent = least + random.below((largest - least + 1) as u64) as i32;
    range.fit(simplest + reach.signum() * power_of_two(exponent) * (1.0 + random.fraction()))
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// SplitMix64. It is written out here because a library's numbers may change with its version.
struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    fn below(&mut self, end: u64) -> u64 {
        self.next() % end
    }

    fn one_in(&mut self, chances: u64) -> bool {
        self.below(chances) == 0
    }

    fn sign(&mut self) -> f64 {
        if self.one_in(2) { 1.0 } else { -1.0 }
    }

    /// From 0 up to but not including 1.
    fn fraction(&mut self) -> f64 {
        (self.next() >> 11) as f64 * power_of_two(-53)
    }
}
