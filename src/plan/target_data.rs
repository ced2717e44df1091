//! How a target's data is laid out: whole mips from the first, each with its layers or slices in order, and each of
//! those with its rows from the top. There is no padding.

use crate::render::{TargetDescription, TargetSize};

/// The bytes of one mip of a target whose size is fixed.
pub(crate) fn mip_bytes(target: &TargetDescription, mip: u32) -> u64 {
    target.extent([1, 1], mip).into_iter().map(u64::from).fold(target.format.bytes().into(), u64::saturating_mul)
}

/// Why a target cannot start with this many bytes. The text follows the target's name in a message.
pub(crate) fn fault(target: &TargetDescription, length: usize) -> Option<String> {
    if length == 0 {
        return None;
    } else if !matches!(target.size, TargetSize::Absolute(..)) {
        return Some("has data, so it needs a fixed \"size\"".into());
    } else if target.format.is_depth() || target.samples > 1 {
        return Some("has data, but a depth or multisampled target can only be drawn to".into());
    }
    let add = |total: &mut u64, mip| {
        *total = total.saturating_add(mip_bytes(target, mip));
        Some(*total)
    };
    let ends: Vec<_> = (0..target.mips).scan(0, add).collect();
    if ends.contains(&(length as u64)) {
        return None;
    }
    let (format, length, texel) = (target.format, length as u64, u64::from(target.format.bytes()));
    let given =
        if length.is_multiple_of(texel) { format!("{} texels", length / texel) } else { format!("{length} bytes") };
    let (first, all) = (ends.first()? / texel, ends.last()? / texel);
    let with_mips = if all > first { format!(", or {all} with all its mips") } else { String::new() };
    Some(format!("has data of {given}, but it takes {first} texels{with_mips}, each {texel} bytes of {format}"))
}
