//! Draws one moment again and again, until a picture that converges has settled.

use super::progress::Activity;
use super::{Failure, shared};
use crate::gpu::Pixels;
use crate::host::{Frame, Host};

/// The picture is first compared after this many frames, with the one after half as many, and then at each doubling.
const FIRST_COMPARISON: u32 = 128;
/// Noise is judged in squares of this many pixels, so that a plain background does not hide it.
const TILE: usize = 16;
/// The root mean square change within a tile, in steps of 255, that counts as settled. Where frames are averaged, the
/// change from doubling their number equals the noise that is left.
const SETTLED: f64 = 1.5;

/// Draws the frames that follow `first`, which has been drawn. `after_each` runs after each of them.
pub fn settle(
    host: &mut Host,
    first: &Frame,
    activity: &Activity,
    mut after_each: impl FnMut(&mut Host),
) -> Result<(), Failure> {
    let most = host.loaded().map_or(1, |loaded| loaded.plan().converges);
    // The output may have settled when a captured target has not.
    let may_stop = host.recipe().captures.is_empty();
    let mut frame = Frame { delta_time: 0.0, ..*first };
    frame.input.next_frame();
    let mut earlier = None;
    for count in 2..=most {
        activity.advance(count as usize - 1, most as usize);
        shared::draw(host, &frame)?;
        after_each(host);
        if may_stop && count.is_power_of_two() && count >= FIRST_COMPARISON / 2 {
            let picture = host.read_output()?;
            if earlier.is_some_and(|earlier| greatest_change(&earlier, &picture) <= SETTLED) {
                break;
            }
            earlier = Some(picture);
        }
    }
    Ok(())
}

/// The root mean square difference of the colours, in the tile where that is greatest.
fn greatest_change(before: &Pixels, after: &Pixels) -> f64 {
    let [width, height] = after.size.map(|side| side as usize);
    let columns = width.div_ceil(TILE);
    let mut tiles = vec![(0.0, 0.0); columns * height.div_ceil(TILE)];
    let (before, after) = (before.to_rgba8(), after.to_rgba8());
    for (index, (old, new)) in before.chunks(4).zip(after.chunks(4)).enumerate() {
        let (squares, count) = &mut tiles[index / width / TILE * columns + index % width / TILE];
        *squares += (0..3).map(|channel| f64::from(old[channel].abs_diff(new[channel])).powi(2)).sum::<f64>();
        *count += 3.0;
    }
    tiles.into_iter().map(|(squares, count)| f64::sqrt(squares / count)).fold(0.0, f64::max)
}
