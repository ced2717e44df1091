//! Lists inputs that are simpler than one which fails, so that one dispatch can try them all.
//!
//! A number is simpler if it has fewer decimal places, then if it is nearer to its range's simplest value, and then if
//! it is positive. The first argument that a candidate changes always becomes simpler, so shrinking ends.

use std::collections::HashSet;

use super::arguments::{Arguments, Input};
use super::generator::{Generator, Range, normalized};
use super::sample::axis;
use crate::shader::Scalar;

/// Into how many parts one round cuts the way from the simplest value to the failing one.
const CUTS: i32 = 64;
/// Round directions are those of vectors whose components are whole, and at most one of these.
const GRIDS: [f64; 8] = [1.0, 2.0, 3.0, 4.0, 10.0, 100.0, 1e3, 1e4];

/// The candidates, the boldest first.
pub(super) fn simpler_inputs(arguments: &Arguments, input: &Input) -> Vec<Input> {
    let ranges: Vec<_> = arguments.ranges().collect();
    let free: Vec<_> =
        arguments.spans().filter(|(generator, _)| !generator.is_unit).flat_map(|(_, span)| span).collect();
    let changed = |lanes: &[usize], value: &dyn Fn(usize) -> f64| {
        let mut changed = input.clone();
        for &lane in lanes {
            let value = ranges[lane].fit(value(lane));
            if complexity(ranges[lane], value) < complexity(ranges[lane], input[lane]) {
                changed[lane] = value;
            }
        }
        changed
    };

    // Changing many components at once saves a round for each of them.
    let tails = (0..free.len()).map(|start| &free[start..]);
    let heads = (1..free.len()).rev().map(|end| &free[..end]);
    let mut groups: Vec<_> = tails.chain(heads).chain(free.chunks(1)).collect();
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    let mut candidates: Vec<_> = groups.into_iter().map(|lanes| changed(lanes, &|_| 0.0)).collect();
    for places in 0..6 {
        candidates.push(changed(&free, &|lane| decimal((input[lane] * scale(places)).round(), places)));
    }
    for (generator, span) in arguments.spans().filter(|(generator, _)| generator.is_unit) {
        for direction in simpler_directions(generator, &input[span.clone()]) {
            candidates.extend(redirected(arguments, input, span.clone(), &direction));
        }
    }
    for &lane in &free {
        // A failure may need some components to stay equal, or opposite.
        let tied: Vec<_> = free.iter().copied().filter(|&other| input[other].abs() == input[lane].abs()).collect();
        for value in simpler_numbers(ranges[lane], input[lane]) {
            candidates.push(changed(&tied, &|other| if input[other] == input[lane] { value } else { -value }));
            candidates.push(changed(&[lane], &|_| value));
        }
    }

    let bits = |input: &Input| input.iter().map(|number| number.to_bits()).collect::<Vec<_>>();
    let mut seen = HashSet::from([bits(input)]);
    candidates.retain(|candidate| seen.insert(bits(candidate)));
    candidates
}

fn complexity(range: Range, number: f64) -> (i32, f64, bool) {
    (places(range, number), (number - range.simplest()).abs(), number < 0.0)
}

/// How many decimal places a number needs. The simplest value counts as having none, whatever it is.
fn places(range: Range, number: f64) -> i32 {
    if range.scalar != Scalar::Float || number == range.simplest() {
        return 0;
    }
    (number as f32).to_string().split_once('.').map_or(0, |(_, fraction)| fraction.len() as i32)
}

/// `digits` over ten to the power of `places`.
fn decimal(digits: f64, places: i32) -> f64 {
    digits / scale(places)
}

fn scale(places: i32) -> f64 {
    (0..places).fold(1.0, |scale, _| scale * 10.0)
}

/// Numbers that are simpler than `number`, the simplest first.
fn simpler_numbers(range: Range, number: f64) -> Vec<f64> {
    let most = places(range, number);
    let mut numbers = vec![-number];
    for places in 0..=most {
        let [from, to] = [range.simplest(), number].map(|end| (end * scale(places)).round());
        let near_ends = (-9..=9).map(|step| from + f64::from(step)).chain([to - 1.0, to, to + 1.0]);
        numbers.extend(near_ends.map(|digits| decimal(digits, places)));
        if places == most {
            let cuts = (1..CUTS).map(|cut| f64::from(cut) / f64::from(CUTS));
            // The least failing number may lie very near either end.
            let powers = |ratio: f64| std::iter::successors(Some(ratio), move |share| Some(share * ratio));
            let shares = cuts.chain(powers(0.5).take(128)).chain(powers(0.9).take(210).map(|share| 1.0 - share));
            numbers.extend(shares.map(|share| decimal((from + (to - from) * share).round(), places)));
        }
    }
    numbers.iter_mut().for_each(|number| *number = range.fit(*number));
    let mut ranked: Vec<_> = numbers.into_iter().map(|number| (complexity(range, number), number)).collect();
    let limit = complexity(range, number);
    ranked.retain(|(complexity, _)| *complexity < limit);
    ranked.sort_by(|(a, _), (b, _)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)).then(a.2.cmp(&b.2)));
    ranked.dedup();
    ranked.into_iter().map(|(_, number)| number).collect()
}

/// The input with one unit vector turned: first with the equal and opposite ones that follow it, and then alone.
fn redirected(arguments: &Arguments, input: &Input, span: std::ops::Range<usize>, direction: &[f64]) -> [Input; 2] {
    let mut alone = input.clone();
    alone[span.clone()].copy_from_slice(direction);
    let mut together = alone.clone();
    let times = |vector: &[f64], sign: f64| vector.iter().map(|lane| sign * lane + 0.0).collect::<Vec<_>>();
    for (_, other) in arguments.spans().filter(|(generator, other)| generator.is_unit && other.start > span.start) {
        if let Some(sign) =
            [1.0, -1.0].into_iter().find(|&sign| input[other.clone()] == times(&input[span.clone()], sign))
        {
            together[other].copy_from_slice(&times(direction, sign));
        }
    }
    [together, alone]
}

/// Unit vectors that are simpler than `direction`, the simplest first.
fn simpler_directions(generator: &Generator, direction: &[f64]) -> Vec<Vec<f64>> {
    let mut directions: Vec<_> = (0..2 * direction.len()).map(|number| axis(generator, number)).collect();
    directions.extend(GRIDS.iter().filter_map(|&grid| snapped(direction, grid)));
    for lane in 0..direction.len() {
        for value in [0.0, direction[lane].abs()] {
            let mut changed = direction.to_vec();
            changed[lane] = value;
            directions.extend(normalized(&changed));
        }
    }
    let limit = direction_complexity(direction);
    directions.retain(|other| direction_complexity(other) < limit);
    directions.sort_by_cached_key(|other| direction_complexity(other));
    directions
}

fn snapped(direction: &[f64], grid: f64) -> Option<Vec<f64>> {
    let largest = direction.iter().fold(0.0, |largest, lane| lane.abs().max(largest));
    normalized(&direction.iter().map(|lane| (lane / largest * grid).round()).collect::<Vec<_>>())
}

/// The coarsest grid that it lies on, how many components are not zero, how many are negative, and the first of them.
fn direction_complexity(direction: &[f64]) -> [usize; 4] {
    let grid = GRIDS.iter().take_while(|&&grid| snapped(direction, grid).as_deref() != Some(direction)).count();
    let count = |test: fn(f64) -> bool| direction.iter().filter(|&&lane| test(lane)).count();
    let first = direction.iter().take_while(|&&lane| lane == 0.0).count();
    [grid, count(|lane| lane != 0.0), count(|lane| lane < 0.0), first]
}
