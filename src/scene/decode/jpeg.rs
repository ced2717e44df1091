//! What the JPEG decoder leaves unsaid: that a file is cut short, or is valid but of a rare kind.

use super::{damaged, unsupported};
use crate::source::Diagnostic;

const START_OF_SCAN: u8 = 0xDA;
const END_OF_IMAGE: [u8; 2] = [0xFF, 0xD9];

/// Walks the segments of the header, and then looks for the end marker.
pub(super) fn check(bytes: &[u8]) -> Result<(), Diagnostic> {
    let mut rest = &bytes[2..];
    loop {
        rest = match rest {
            // Any number of these bytes may come before a marker.
            [0xFF, 0xFF, ..] => &rest[1..],
            [0xFF, marker, high, low, contents @ ..] if *marker != START_OF_SCAN => {
                check_segment(*marker, contents)?;
                let length = usize::from(u16::from_be_bytes([*high, *low]));
                rest.get(2 + length..).unwrap_or_default()
            }
            _ => break,
        };
    }
    // The decoder would fill a half-written picture with grey. The search leaves out the header, where a thumbnail
    // has an end marker of its own.
    if rest.windows(2).rev().any(|pair| pair == END_OF_IMAGE) {
        Ok(())
    } else {
        Err(damaged("the JPEG has no end marker"))
    }
}

/// The marker that starts a frame says how the picture is coded. Its segment gives the depth in one byte, the
/// height and the width in two each, and then the number of components.
fn check_segment(marker: u8, contents: &[u8]) -> Result<(), Diagnostic> {
    match (marker, contents) {
        (0xC3, _) => Err(unsupported("lossless JPEG")),
        (0xC5..=0xC7, _) => Err(unsupported("hierarchical JPEG")),
        (0xC9..=0xCB | 0xCD..=0xCF, _) => Err(unsupported("JPEG with arithmetic coding")),
        (0xC0..=0xC2, [12, ..]) => Err(unsupported("12-bit JPEG")),
        (0xC0..=0xC2, [_, 0, 0, ..]) => Err(unsupported("JPEG that gives its height after its pixels")),
        (0xC0..=0xC2, [_, _, _, _, _, count, components @ ..]) => {
            // Each component has three bytes. The high half of the second is how finely it is sampled across.
            let mut components = components.as_chunks::<3>().0.iter().take(usize::from(*count));
            if components.any(|[_, sampling, _]| sampling >> 4 == 3) {
                return Err(unsupported("JPEG with 3:1 subsampling"));
            }
            Ok(())
        }
        _ => Ok(()),
    }
}
