//! The language server behind `jess lsp`.
//!
//! All that it knows comes from running scripts, as `jess check` does. It opens no GPU and writes no file.
//!
//! One thread owns all state and never runs a script, so it always answers. Each run is a job on a thread of its own,
//! with a snapshot of the open documents. An edit cancels the jobs that it outdates, and their results are dropped.
//!
//! | Part | One job |
//! | --- | --- |
//! | `settings`, `uri`, `text` | The flags, the names of files, and positions and tokens in text that may not parse |
//! | `documents` | The open documents |
//! | `job` | Runs one entry file as a technique, an extension or a file of tests |
//! | `places` | Turns origins into the protocol's locations |
//! | `check` | Diagnostics: which files to run and when, and their quick fixes |
//! | `ask` | Hover, inlay hints, completion and definitions |
//! | `transport`, `server` | The protocol |

mod ask;
mod check;
mod documents;
mod job;
mod places;
mod server;
mod settings;
mod text;
mod transport;
mod uri;

pub(crate) use server::serve;
pub(crate) use settings::Settings;
