//! Looks into a loaded or running technique: the probe, graph JSON, WGSL text, captures and pictures.

// The viewer uses only a part of this folder. The commands use the rest.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod atomic;
mod background;
mod capture;
mod describe;
mod modules;
mod picture;
pub(crate) mod probe;
mod replay;

pub(crate) use atomic::{cannot_write, draft_beside, is_pipe_or_device, put_in_place, write_atomically};
pub(crate) use background::{Background, Pending};
pub(crate) use capture::{Contents, parse_capture};
pub use describe::describe;
pub(crate) use modules::{all_modules, one_module, wgsl_text};
pub(crate) use picture::{PngAlpha, picture_format, save_picture};
