//! Keeps a command's output files away from the user's own files, and from each other.

use std::path::{Component, Path, PathBuf};

use crate::scene::Image;
use crate::source::{Code, Diagnostic};

/// A file with one of these extensions is never written, whether or not the command reads it.
const SCRIPT_EXTENSIONS: [&str; 3] = ["jsl", "luau", "lua"];

/// The extensions of models, built files, goldens, presets and recordings. A report never replaces one of those, or
/// an image.
const ASSET_EXTENSIONS: [&str; 10] = ["gltf", "glb", "bin", "jess", "wgsl", "graph", "toml", "gif", "mp4", "webm"];

/// Links may form a loop, so no more than this many are followed.
const MOST_LINKS: usize = 40;

/// The files that one command reads and writes.
///
/// Claim each output before any work is done, and protect the inputs as they become known. Whichever call
/// brings a clash to light fails, so nothing may be written until both have been made.
#[derive(Default)]
pub struct OutputGuard {
    inputs: Vec<PathBuf>,
    outputs: Vec<Output>,
}

struct Output {
    flag: &'static str,
    /// The path as the user spelled it.
    path: PathBuf,
    /// The file that writing to the path would replace or make.
    destination: PathBuf,
}

impl OutputGuard {
    /// Notes that `flag` will write to `path`. It fails if that is a script, an input or another flag's output.
    pub fn claim(&mut self, flag: &'static str, path: &Path) -> Result<(), Diagnostic> {
        self.outputs.extend(self.admit(flag, path)?);
        Ok(())
    }

    /// [`Self::claim`] for a report in JSON or XML. A slip such as `--stats *.png` names a file that the command
    /// may never read, so this also refuses to replace any file whose name says that it is something else.
    pub fn claim_report(&mut self, flag: &'static str, path: &Path) -> Result<(), Diagnostic> {
        let Some(output) = self.admit(flag, path)? else { return Ok(()) };
        let is_asset = |path: &Path| has_extension(path, &ASSET_EXTENSIONS) || has_extension(path, Image::EXTENSIONS);
        if output.destination.is_file() && (is_asset(path) || is_asset(&output.destination)) {
            return Err(output.refusal("a file of that name exists, and is not a report"));
        }
        self.outputs.push(output);
        Ok(())
    }

    /// Fails as [`Self::claim`] does, but notes nothing. It suits the many files of a numbered output.
    pub fn check(&self, flag: &'static str, path: &Path) -> Result<(), Diagnostic> {
        self.admit(flag, path).map(drop)
    }

    /// Notes files that the command reads. It fails if one of them is a claimed output.
    pub fn protect(&mut self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<(), Diagnostic> {
        for input in inputs {
            let input = input.as_ref();
            // A file that was looked for in vain cannot be lost, and opening a pipe to compare it would block.
            if input.is_file() {
                self.outputs.iter().try_for_each(|output| output.spare(input))?;
                self.inputs.push(input.to_owned());
            }
        }
        Ok(())
    }

    /// Returns `None` for a pipe or a device, such as `/dev/stdout`. Writing to one replaces nothing.
    fn admit(&self, flag: &'static str, path: &Path) -> Result<Option<Output>, Diagnostic> {
        if path.exists() && !path.is_file() {
            return Ok(None);
        }
        let output = Output { flag, path: path.to_owned(), destination: destination(path) };
        if has_extension(path, &SCRIPT_EXTENSIONS) {
            let help =
                format!("{flag} takes the name of the file to write, so a pattern such as *.jsl cannot follow it");
            return Err(output.refusal("that is the name of a script").with_help(help));
        }
        if has_extension(&output.destination, &SCRIPT_EXTENSIONS) {
            return Err(output.refusal(&format!("it leads to the script {}", output.destination.display())));
        }
        if output.destination.is_file() {
            self.inputs.iter().try_for_each(|input| output.spare(input))?;
        }
        if let Some(other) = self.outputs.iter().find(|other| is_same_place(&other.destination, &output.destination)) {
            return Err(output.refusal(&format!("{} writes the same file", other.flag)));
        }
        Ok(Some(output))
    }
}

impl Output {
    /// Fails if writing this output would replace `input`.
    fn spare(&self, input: &Path) -> Result<(), Diagnostic> {
        if !same_file::is_same_file(&self.destination, input).unwrap_or(false) {
            return Ok(());
        }
        let name = if input == self.path { "it".to_owned() } else { format!("it as {}", input.display()) };
        Err(self.refusal(&format!("this command reads {name}")))
    }

    fn refusal(&self, reason: &str) -> Diagnostic {
        Diagnostic::error(Code::WouldOverwrite, format!("cannot write {}: {reason}", self.path.display()))
            .with_help(format!("give {} another name", self.flag))
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let extension = path.extension().unwrap_or_default();
    extensions.iter().any(|listed| extension.eq_ignore_ascii_case(listed))
}

/// Compares two destinations by name, since neither need exist yet.
fn is_same_place(first: &Path, second: &Path) -> bool {
    // The usual file systems of these platforms ignore letter case.
    if cfg!(any(windows, target_os = "macos")) {
        first.to_string_lossy().to_lowercase() == second.to_string_lossy().to_lowercase()
    } else {
        first == second
    }
}

/// Where a path leads once its missing folders are made, as an absolute path with no links and no `..`.
///
/// `Path::canonicalize` cannot tell: `new/../main.jsl` names nothing until `new` exists.
fn destination(path: &Path) -> PathBuf {
    let mut links_left = MOST_LINKS;
    follow(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()), &mut links_left)
}

fn follow(path: &Path, links_left: &mut usize) -> PathBuf {
    let mut reached = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            reached.pop();
            continue;
        }
        let next = reached.join(component);
        reached = match next.read_link() {
            Ok(target) if *links_left > 0 => {
                *links_left -= 1;
                follow(&reached.join(target), links_left)
            }
            _ => next,
        };
    }
    reached
}
