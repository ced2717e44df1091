//! What drew a picture. A golden records it, since one driver draws the same picture again and two do not.

use crate::gpu::Gpu;

/// Each family, with its PCI vendor and a word from its adapters' names. Metal gives no vendor.
///
/// Users commit files that have these names.
const FAMILIES: [(&str, Option<u32>, &str); 9] = [
    ("lavapipe", None, "llvmpipe"),
    ("swiftshader", None, "swiftshader"),
    ("warp", None, "basic render driver"),
    ("nvidia", Some(0x10de), "nvidia"),
    ("amd", Some(0x1002), "radeon"),
    ("intel", Some(0x8086), "intel"),
    ("apple", Some(0x106b), "apple"),
    ("qualcomm", Some(0x5143), "adreno"),
    ("arm", Some(0x13b5), "mali"),
];

pub(crate) struct Adapter {
    pub(super) family: &'static str,
    /// The family, a colon, and then the device and its driver. It is ASCII, which both PNG and EXR can hold.
    pub(super) stamp: String,
}

impl Adapter {
    pub fn of(gpu: &Gpu) -> Self {
        let info = gpu.adapter().get_info();
        let name = info.name.to_lowercase();
        let known = FAMILIES.iter().find(|(_, vendor, word)| *vendor == Some(info.vendor) || name.contains(word));
        let family = known.map_or("other", |(family, ..)| family);
        let stamp = format!("{family}: {}, {}, {}", info.name, info.driver_info, info.backend);
        Self { family, stamp: printable(&stamp) }
    }

    pub(super) fn is_family_of(&self, stamp: &str) -> bool {
        stamp.split_once(':').is_some_and(|(family, _)| family == self.family)
    }
}

/// A stamp that is short, and safe to store and to print.
pub(super) fn printable(stamp: &str) -> String {
    stamp.chars().filter(|&letter| letter.is_ascii_graphic() || letter == ' ').take(200).collect()
}
