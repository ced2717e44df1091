//! Turns the timestamps of a frame's passes into times that add up.
//!
//! A tiled GPU, as Apple's are, shades one pass's vertices during an earlier pass's fragments, and runs independent
//! passes side by side. So passes overlap, and need not end in order. Metal also leaves out the timestamps of a stage that
//! had no work.

/// The timestamps at which a pass started and ended.
pub(super) type Span = [u64; 2];

/// The span, if the GPU wrote both its ends. `earlier` is what the same queries held before, since Metal never resets them.
pub(super) fn written(span @ [start, end]: Span, earlier: Span) -> Option<Span> {
    // Metal gives the largest number for a sample that failed.
    let is_written = |side: usize| ![0, u64::MAX, earlier[side]].contains(&span[side]);
    (is_written(0) && is_written(1) && start <= end).then_some(span)
}

/// The ticks from the first start to the last end.
pub(super) fn whole(spans: &[Option<Span>]) -> Option<u64> {
    let side = |side: usize| spans.iter().flatten().map(move |span| span[side]);
    Some(side(1).max()? - side(0).min()?)
}

/// The ticks of each span. A tick that several share counts only for the one that ends first, since the others are most
/// likely waiting for that.
pub(super) fn shares(spans: &[Option<Span>]) -> Vec<Option<u64>> {
    let mut by_end = Vec::from_iter(spans.iter().enumerate().filter_map(|(position, span)| Some((position, (*span)?))));
    by_end.sort_by_key(|&(_, [_, end])| end);
    // The stretches that have been counted, in order, with none touching the next.
    let (mut counted, mut shares) = (Vec::<Span>::new(), vec![None; spans.len()]);
    for (position, [start, end]) in by_end {
        let (mut share, mut joined_start) = (end - start, start);
        while let Some([from, to]) = counted.pop_if(|&mut [_, to]| to >= start) {
            share -= to - from.max(start);
            joined_start = joined_start.min(from);
        }
        counted.push([joined_start, end]);
        shares[position] = Some(share);
    }
    shares
}

#[cfg(test)]
mod tests {
    use super::{shares, whole, written};

    #[test]
    fn passes_that_overlap_share_the_frame_out() {
        // The second waits for the first. The fourth and fifth run within the third, and the sixth follows a gap.
        let spans = [[10, 30], [12, 45], [45, 100], [50, 55], [60, 70], [110, 120]].map(Some);
        assert_eq!(shares(&spans), [20, 15, 40, 5, 10, 10].map(Some));
        assert_eq!([whole(&spans), whole(&spans[..5])], [Some(110), Some(90)]);
    }

    #[test]
    fn a_pass_whose_timestamps_were_not_written_has_no_time() {
        let spans =
            [[0, 0], [50, 0], [50, u64::MAX], [5, 9], [5, 60], [60, 50], [50, 60]].map(|it| written(it, [5, 9]));
        assert_eq!(shares(&spans), [None, None, None, None, None, None, Some(10)]);
        assert_eq!([whole(&spans), whole(&spans[..6])], [Some(10), None]);
    }
}
