//! Follows aliases, and adds the folders that they name to the script's scope.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use mlua::Lua;

use super::configuration::Configuration;
use super::files::Files;
use super::paths::{BUILTIN, EXTENSIONS, absolute, builtin_name, normalize, split_alias};
use crate::source::{Code, Diagnostic, did_you_mean, scope};

#[derive(Default)]
pub(super) struct Aliases {
    /// The configuration of each folder that has been searched, by the folder's absolute path.
    configurations: RefCell<HashMap<PathBuf, Result<Rc<Configuration>, Diagnostic>>>,
    /// The entry file and its extensions. Their aliases are part of the project for every module.
    pub entries: RefCell<Vec<PathBuf>>,
}

impl Aliases {
    /// The path that an alias stands for. The nearest configuration at or above `folder` that has the alias decides.
    /// `@jess` always means the built-ins.
    pub fn follow(&self, lua: &Lua, files: &Files, folder: &Path, alias: &str) -> Result<PathBuf, Diagnostic> {
        let (mut folder, mut alias) = (folder.to_owned(), alias.to_lowercase());
        let (mut followed, mut rest) = (Vec::new(), PathBuf::new());
        while alias != BUILTIN[1..] {
            let repeats = followed.contains(&alias);
            followed.push(alias.clone());
            if repeats {
                let message = format!("aliases refer to each other in a cycle: @{}", followed.join(" -> @"));
                return Err(Diagnostic::error(Code::Require, message));
            }
            let (defined_in, target) = self.look_up(lua, files, &folder, &alias)?;
            let Some((next, below)) = split_alias(&target) else {
                return refuse_other_share(files, &alias, defined_in.join(target).join(rest));
            };
            (folder, alias, rest) = (defined_in, next.to_lowercase(), Path::new(below).join(rest));
        }
        Ok(Path::new(BUILTIN).join(rest))
    }

    /// Adds to the scope every alias that the entry file, an extension or the file `from` can use.
    ///
    /// Most runs name nothing outside their project, so this is done only when a path would otherwise be refused.
    pub fn allow_all(&self, lua: &Lua, files: &Files, from: Option<&Path>) {
        let mut scripts = self.entries.borrow().clone();
        scripts.extend(from.map(Path::to_owned));
        for script in scripts.iter().filter(|script| builtin_name(script).is_none()) {
            for folder in folders_upward(&script.join("..")) {
                // A broken configuration allows nothing. It is reported to a script that asks it for an alias.
                _ = self.configuration(lua, files, &folder);
            }
        }
    }

    /// Gives the folder whose configuration defines an alias, and the alias's target.
    fn look_up(&self, lua: &Lua, files: &Files, folder: &Path, alias: &str) -> Result<(PathBuf, String), Diagnostic> {
        let mut known = vec![BUILTIN.to_owned()];
        for folder in folders_upward(folder) {
            let configuration = self.configuration(lua, files, &folder)?;
            if let Some(target) = configuration.aliases.get(alias) {
                return Ok((folder, target.clone()));
            }
            if configuration.is_in_scope {
                known.extend(configuration.aliases.keys().map(|name| format!("@{name}")));
            }
        }
        let alias = format!("@{alias}");
        let message = format!("no .luaurc defines the alias \"{alias}\"{}", did_you_mean(&alias, known));
        Err(Diagnostic::error(Code::Require, message))
    }

    /// Reads a folder's configuration once, and adds its aliases to the scope.
    fn configuration(&self, lua: &Lua, files: &Files, folder: &Path) -> Result<Rc<Configuration>, Diagnostic> {
        let key = absolute(folder);
        if let Some(known) = self.configurations.borrow().get(&key) {
            return known.clone();
        }
        let configuration = Configuration::read(lua, files, folder).map(Rc::new);
        let targets = configuration.iter().flat_map(|configuration| configuration.aliases.values());
        for target in targets.filter(|target| split_alias(target).is_none()) {
            allow_target(files, &key, &normalize(&key.join(target)));
        }
        self.configurations.borrow_mut().insert(key, configuration.clone());
        configuration
    }
}

/// A folder and each one above it. A relative folder gives relative ones, which are shorter in messages.
fn folders_upward(folder: &Path) -> impl Iterator<Item = PathBuf> {
    (0..absolute(folder).ancestors().count()).map(move |steps| normalize(&folder.join("../".repeat(steps))))
}

fn refuse_other_share(files: &Files, alias: &str, target: PathBuf) -> Result<PathBuf, Diagnostic> {
    if !files.scope.borrow().is_on_other_share(&target) {
        return Ok(target);
    }
    let message = format!("the alias \"@{alias}\" leads to a network share outside the project");
    Err(Diagnostic::error(Code::OutsideProject, message).with_help("name its folder with --allow-read DIR"))
}

/// Adds what an alias names to the scope: a folder, or a module's file without its extension.
fn allow_target(files: &Files, defined_in: &Path, target: &Path) {
    if files.scope.borrow().is_on_other_share(target) {
        return;
    }
    let defined_in = scope::resolve(defined_in);
    let module_files = EXTENSIONS.map(|extension| target.with_added_extension(extension));
    for path in module_files.iter().map(PathBuf::as_path).chain([target]).map(scope::resolve) {
        if !is_private(&path, &defined_in) {
            files.scope.borrow_mut().allow(&path);
        }
    }
}

/// Whether a path is one that no alias may open, since a configuration can be downloaded with its script.
///
/// Those are the home folder, the folders above it, and hidden folders such as `~/.ssh`. A project that itself lies
/// within a hidden folder may still name its neighbours there. Both paths have their links resolved.
fn is_private(path: &Path, defined_in: &Path) -> bool {
    let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
    let shared = path.iter().zip(defined_in).take_while(|(part, other)| part == other).count();
    let enters_settings = scope::is_in_settings(path) && !scope::is_in_settings(defined_in);
    scope::holds_home(path) || enters_settings || path.iter().skip(shared).chain(path.file_name()).any(is_hidden)
}
