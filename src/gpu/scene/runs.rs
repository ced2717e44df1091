//! Sets of objects or ranks, as runs of consecutive ones.

use std::ops::Range;

pub(super) type Runs = Vec<Range<u32>>;

/// Adds a run, as part of the last where it follows that.
pub(super) fn extend(runs: &mut Runs, run: Range<u32>) {
    match runs.last_mut() {
        Some(last) if last.end == run.start => last.end = run.end,
        _ if run.is_empty() => {}
        _ => runs.push(run),
    }
}

/// Leaves only what is below `limit`, in order and each once.
pub(super) fn tidy(runs: &mut Runs, limit: u32) {
    runs.retain_mut(|run| {
        run.end = run.end.min(limit);
        run.start < run.end
    });
    // They are a few sorted lists end to end, which this sort merges in linear time.
    runs.sort_by_key(|run| run.start);
    runs.dedup_by(|next, last| {
        let touches = next.start <= last.end;
        if touches {
            last.end = last.end.max(next.end);
        }
        touches
    });
}
