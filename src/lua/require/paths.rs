//! Works on the text of paths. Nothing here asks the disk.

use std::path::{Component, Path, PathBuf};

/// The folder that the paths of built-in modules start with.
pub(super) const BUILTIN: &str = "@jess";

/// What the name of a module's file may end in.
pub(super) const EXTENSIONS: [&str; 3] = ["jsl", "luau", "lua"];

/// A built-in's path below `@jess`, with `/` on every system.
pub(super) fn builtin_name(path: &Path) -> Option<String> {
    let parts: Vec<_> = path.strip_prefix(BUILTIN).ok()?.iter().map(|part| part.to_string_lossy()).collect();
    Some(parts.join("/"))
}

/// The one spelling of a path by which a module is known.
pub(super) fn absolute(path: &Path) -> PathBuf {
    if path.starts_with(BUILTIN) {
        return normalize(path);
    }
    normalize(&std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned()))
}

/// Resolves `.` and `..` by the text alone, as Luau's `require` does.
pub(super) fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match (component, normal.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => drop(normal.pop()),
            _ => normal.push(component),
        }
    }
    normal
}

/// The path of a module as `require` sees it: with no extension, and its folder's for an `init` file.
pub(super) fn module_path(file: &Path) -> PathBuf {
    match file.file_stem() {
        Some(stem) if stem == "init" => normalize(&file.join("..")),
        _ => file.with_extension(""),
    }
}

/// A module's name: its file's stem, or its folder's name for an `init` file.
pub(crate) fn stem(path: &Path) -> String {
    module_path(&absolute(path)).file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// A path as a script wrote it. A backslash separates folders on every system.
pub(super) fn with_slashes(written: &str) -> String {
    written.replace('\\', "/")
}

/// Splits `@alias/rest` into the alias and the rest.
pub(super) fn split_alias(written: &str) -> Option<(&str, &str)> {
    let written = written.strip_prefix('@')?;
    let (alias, rest) = written.split_once('/').unwrap_or((written, ""));
    Some((alias, rest.trim_start_matches('/')))
}

pub(super) fn is_script(path: &Path) -> bool {
    EXTENSIONS.iter().any(|extension| path.extension().is_some_and(|found| found == *extension))
}
