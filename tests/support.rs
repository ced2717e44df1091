//! What tests of several layers share.

use std::path::Path;

/// Compares `actual` with a file under `tests/`, or rewrites the file when `JESS_BLESS=1`.
#[track_caller]
pub fn golden(path: &str, actual: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(path);
    if std::env::var_os("JESS_BLESS").is_some_and(|value| value == "1") {
        std::fs::write(&path, actual).unwrap();
    }
    let expected = std::fs::read_to_string(&path).unwrap_or_default();
    assert!(actual == expected, "{} differs; the output is now:\n{actual}", path.display());
}

/// How many random cases to try. `JESS_RANDOM_SCALE` multiplies them, for a longer search.
#[cfg(feature = "cli")]
pub fn cases(count: u64) -> u64 {
    count * std::env::var("JESS_RANDOM_SCALE").map_or(1, |scale| scale.parse().unwrap())
}

/// A built file with its blocks opened as the manual says, which gives the layout of version 3. A test can then search
/// it or edit it in place.
#[cfg(feature = "cli")]
pub fn inflated(file: &[u8]) -> Vec<u8> {
    let number = |bytes: &[u8]| u64::from_le_bytes(bytes[..8].try_into().unwrap());
    let mut rest = &file[24..];
    let mut block = |length: u64, texels: u64| {
        let (stored, after) = rest[8..].split_at(number(rest) as usize);
        rest = after;
        if stored.len() as u64 == length {
            return stored.to_vec();
        }
        let mut planes = miniz_oxide::inflate::decompress_to_vec(stored).unwrap();
        let (texels, stride) = (texels as usize, (length / texels) as usize);
        for at in (0..planes.len()).filter(|at| stride > 1 && at % texels > 0) {
            planes[at] = planes[at].wrapping_add(planes[at - 1]);
        }
        (0..planes.len()).map(|at| planes[at % stride * texels + at / stride]).collect()
    };
    let text = block(number(&file[16..]), number(&file[16..]));
    let manifest: serde_json::Value = serde_json::from_slice(&text).unwrap();
    let mut contents = [&file[16..24], &text].concat();
    for image in manifest["images"].as_array().unwrap() {
        let texels = image["size"][0].as_u64().unwrap() * image["size"][1].as_u64().unwrap();
        let stride = match image["format"].as_str().unwrap() {
            "Rgba32Float" => 16,
            "Rgba16Float" => 8,
            _ => 4,
        };
        contents.extend(block(texels * stride, texels));
    }
    for length in manifest["buffers"].as_array().unwrap().iter().map(|length| length.as_u64().unwrap()) {
        contents.extend(block(length, length));
    }
    [&file[..8], &3_u32.to_le_bytes(), &crc32fast::hash(&contents).to_le_bytes(), &contents].concat()
}

#[cfg(feature = "cli")]
pub use commands::*;

#[cfg(feature = "cli")]
mod commands {
    use std::path::{Path, PathBuf};
    use std::process::Command;

    /// The binary, to be run in `folder`, with no colour and no blessing.
    pub fn jess(folder: &Path) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_jess"));
        command.current_dir(folder).env_remove("CLICOLOR_FORCE").env_remove("JESS_BLESS");
        // The viewer must neither read nor change what it keeps for the user.
        command.env("XDG_STATE_HOME", folder.join(".state"));
        // Mesa complains on stderr without it.
        command.env("XDG_RUNTIME_DIR", std::env::var_os("XDG_RUNTIME_DIR").unwrap_or(std::env::temp_dir().into()));
        command
    }

    /// A temporary folder. Its name has a space and an accent, as a user's may.
    pub struct Project(tempfile::TempDir);

    impl Project {
        pub fn new() -> Self {
            // On macOS, the temporary folder is reached through a link, and a command would report another path.
            let parent = std::env::temp_dir();
            let parent = if cfg!(unix) { parent.canonicalize().unwrap() } else { parent };
            Self(tempfile::Builder::new().prefix("jess café ").tempdir_in(parent).unwrap())
        }

        pub fn path(&self, name: &str) -> PathBuf {
            self.0.path().join(name)
        }

        /// Writes in place, making folders as needed.
        pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
            let path = self.path(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(&path, contents).unwrap();
            path
        }

        pub fn jess(&self, arguments: &[&str]) -> Ran {
            Ran::of(jess(self.0.path()).args(arguments))
        }
    }

    /// What a finished command left.
    #[derive(Debug)]
    pub struct Ran {
        pub status: i32,
        pub stdout: String,
        pub stderr: String,
    }

    impl Ran {
        pub fn of(command: &mut Command) -> Self {
            let output = command.output().unwrap();
            let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
            Self { status: output.status.code().unwrap_or(-1), stdout, stderr }
        }

        /// Asserts status 0, and gives stdout.
        #[track_caller]
        pub fn succeeds(self) -> String {
            assert!(self.status == 0, "status {}:\n{}{}", self.status, self.stdout, self.stderr);
            self.stdout
        }

        /// Asserts the status, and that stderr contains the text.
        #[track_caller]
        pub fn fails(self, status: i32, text: &str) {
            let Self { status: actual, stderr, .. } = self;
            // Tests write paths with slashes, and messages on Windows have backslashes.
            let slashed = |text: &str| text.replace(std::path::MAIN_SEPARATOR, "/");
            assert!(
                actual == status && slashed(&stderr).contains(&slashed(text)),
                "expected {status} and {text:?}, got {actual}:\n{stderr}"
            );
        }
    }
}
