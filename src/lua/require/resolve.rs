//! Finds the file that a `require` names, by Luau's rules.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::files::Files;
use super::paths::{BUILTIN, absolute, builtin_name, module_path, normalize};
use crate::source::{Code, Diagnostic, did_you_mean};

const EXTENSIONS: [&str; 2] = ["jsl", "luau"];

/// The parser of a `.luaurc` recurses at each one, with no limit of its own.
const MOST_BRACKETS: usize = 1000;

/// A module's file, and the owner that the way to it gives it.
pub(crate) struct Resolved {
    pub path: PathBuf,
    pub owner: Option<String>,
}

#[derive(serde::Deserialize)]
struct Configuration {
    #[serde(default)]
    aliases: BTreeMap<String, String>,
}

/// Finds what the file `from` means by `request`.
pub(crate) fn resolve(files: &Files, from: &Path, request: &str) -> Result<Resolved, Diagnostic> {
    let module = module_path(from);
    let folder = normalize(&module.join(".."));
    let (path, owner) = match split_alias(request) {
        Some(("self", rest)) => (module.join(rest), None),
        Some((alias, rest)) => (follow_alias(files, &folder, alias, &mut Vec::new())?.join(rest), Some(alias.into())),
        None if request.starts_with("./") || request.starts_with("../") => (folder.join(request), None),
        None => {
            let message = format!("a module's path starts with ./, ../ or @: did you mean \"./{request}\"?");
            return Err(Diagnostic::error(Code::Require, message));
        }
    };
    Ok(Resolved { path: find_file(files, &normalize(&path), request)?, owner })
}

/// Finds the file that a command names.
pub(crate) fn resolve_entry(files: &Files, path: &Path) -> Result<PathBuf, Diagnostic> {
    if files.exists(path) {
        return Ok(path.to_owned());
    }
    let name = path.to_string_lossy();
    if builtin_name(path).is_some() {
        return find_file(files, &normalize(path), &name);
    }
    let reason = match path.metadata() {
        Ok(found) if found.is_dir() => "it is a folder".to_owned(),
        Ok(_) => "it is not a regular file".to_owned(),
        Err(_) => {
            let names = files.names_in(path.parent().unwrap_or(path));
            let names = names.iter().filter(|name| is_script(name)).map(|name| name.to_string_lossy());
            format!("no such file{}", did_you_mean(&path.file_name().unwrap_or_default().to_string_lossy(), names))
        }
    };
    Err(Diagnostic::error(Code::CannotRead, format!("cannot read {name}: {reason}")))
}

fn split_alias(request: &str) -> Option<(&str, &str)> {
    let request = request.strip_prefix('@')?;
    let (alias, rest) = request.split_once('/').unwrap_or((request, ""));
    Some((alias, rest.trim_start_matches('/')))
}

/// The nearest `.luaurc` at or above `folder` that defines the alias decides. `@jess` is always the built-ins.
fn follow_alias(files: &Files, folder: &Path, alias: &str, followed: &mut Vec<String>) -> Result<PathBuf, Diagnostic> {
    let alias = alias.to_lowercase();
    if alias == BUILTIN[1..] {
        return Ok(BUILTIN.into());
    }
    let repeats = followed.contains(&alias);
    followed.push(alias.clone());
    if repeats {
        return Err(Diagnostic::error(
            Code::Require,
            format!("aliases refer to each other in a cycle: @{}", followed.join(" -> @")),
        ));
    }
    let mut known = vec![BUILTIN.to_owned()];
    for steps in 0..absolute(folder).ancestors().count() {
        let folder = normalize(&folder.join("../".repeat(steps)));
        let aliases = read_aliases(files, &folder.join(".luaurc"))?;
        if let Some((_, target)) = aliases.iter().find(|(name, _)| name.to_lowercase() == alias) {
            return match split_alias(target) {
                Some((next, rest)) => Ok(follow_alias(files, &folder, next, followed)?.join(rest)),
                None => Ok(folder.join(target)),
            };
        }
        known.extend(aliases.into_keys().map(|name| format!("@{name}")));
    }
    let alias = format!("@{alias}");
    Err(Diagnostic::error(
        Code::Require,
        format!("no .luaurc defines the alias \"{alias}\"{}", did_you_mean(&alias, known)),
    ))
}

fn read_aliases(files: &Files, path: &Path) -> Result<BTreeMap<String, String>, Diagnostic> {
    if !files.exists(path) {
        return Ok(BTreeMap::new());
    }
    let text = files.read(path)?;
    if text.matches(['[', '{']).count() > MOST_BRACKETS {
        return Err(Diagnostic::error(
            Code::SizeLimit,
            format!("cannot read {}: it has over {MOST_BRACKETS} brackets", path.display()),
        ));
    }
    json5::from_str(&text)
        .map(|configuration: Configuration| configuration.aliases)
        .map_err(|error| Diagnostic::error(Code::CannotRead, format!("cannot read {}: {error}", path.display())))
}

fn find_file(files: &Files, module: &Path, request: &str) -> Result<PathBuf, Diagnostic> {
    let candidates = [module.to_owned(), module.join("init")]
        .into_iter()
        .flat_map(|stem| EXTENSIONS.map(|extension| stem.with_added_extension(extension)));
    match &candidates.filter(|path| files.exists(path)).collect::<Vec<_>>()[..] {
        [only] => Ok(only.clone()),
        [] => Err(Diagnostic::error(
            Code::Require,
            format!("no module is at \"{request}\"{}", suggest(files, module, request)),
        )),
        [first, second, ..] => {
            let (first, second) = (first.display(), second.display());
            Err(Diagnostic::error(
                Code::Require,
                format!("\"{request}\" is ambiguous: it could be {first} or {second}"),
            ))
        }
    }
}

fn suggest(files: &Files, module: &Path, request: &str) -> String {
    let (Some(folder), Some((head, name))) = (module.parent(), request.rsplit_once('/')) else { return String::new() };
    let name = if is_script(module) { name.rsplit_once('.').map_or(name, |(stem, _)| stem) } else { name };
    let names = files.names_in(folder);
    let modules = names.iter().filter(|name| is_script(name)).map(|name| name.with_extension(""));
    did_you_mean(name, modules.map(|stem| format!("{head}/{}", stem.display())))
}

fn is_script(path: &Path) -> bool {
    EXTENSIONS.iter().any(|extension| path.extension().is_some_and(|found| found == *extension))
}
