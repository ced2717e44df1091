//! Finds the file that a script or a command names.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use mlua::Lua;

use super::aliases::Aliases;
use super::files::Files;
use super::paths::{EXTENSIONS, builtin_name, is_script, module_path, normalize, split_alias, with_slashes};
use crate::source::{Code, Diagnostic, did_you_mean, scope};

/// A module's file.
pub(super) struct Resolved {
    pub path: PathBuf,
    /// The alias through which it was reached, if any. That becomes the owner of its origins.
    pub owner: Option<String>,
}

/// Resolves the paths that one file names.
pub(super) struct Resolver<'a> {
    pub lua: &'a Lua,
    pub files: &'a Files,
    pub aliases: &'a Aliases,
    /// The file of each module that the run has found. Finding one asks the disk a dozen times.
    pub found: &'a RefCell<HashMap<PathBuf, PathBuf>>,
    pub from: &'a Path,
}

impl Resolver<'_> {
    /// Finds the module that a `require` names, by Luau's rules.
    pub fn module(&self, request: &str) -> Result<Resolved, Diagnostic> {
        let request = with_slashes(request);
        let module = module_path(self.from);
        let folder = normalize(&module.join(".."));
        let (path, owner) = match split_alias(&request) {
            Some((alias, rest)) if alias.eq_ignore_ascii_case("self") => (module.join(rest), None),
            Some((alias, rest)) => {
                (self.aliases.follow(self.lua, self.files, &folder, alias)?.join(rest), Some(alias.into()))
            }
            None if request.starts_with("./") || request.starts_with("../") => (folder.join(&request), None),
            None => {
                let message = format!("a module's path starts with ./, ../ or @: did you mean \"./{request}\"?");
                return Err(Diagnostic::error(Code::Require, message));
            }
        };
        let module = normalize(&path);
        if let Some(file) = self.found.borrow().get(&module) {
            return Ok(Resolved { path: file.clone(), owner });
        }
        let file = self.module_file(&module, &request)?;
        self.found.borrow_mut().insert(module, file.clone());
        Ok(Resolved { path: file, owner })
    }

    /// The path of a data file, such as an image. It starts from the folder of the file that names it.
    pub fn data_file(&self, written: &str) -> Result<PathBuf, Diagnostic> {
        let path = normalize(&self.from.join("..").join(with_slashes(written)));
        if !self.files.scope.borrow().contains(&path) {
            self.aliases.allow_all(self.lua, self.files, Some(self.from));
            self.files.scope.borrow().check(&path)?;
        }
        Ok(path)
    }

    /// Finds `from` itself, which a command has named. The user chose it, so it is not checked against the scope.
    pub fn entry(&self) -> Result<PathBuf, Diagnostic> {
        let (files, path) = (self.files, self.from);
        files.depend_on(path);
        if files.exists(path) {
            return Ok(path.to_owned());
        }
        let name = path.to_string_lossy();
        if builtin_name(path).is_some() {
            return self.module_file(&normalize(path), &name);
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

    fn may_read(&self, path: &Path) -> bool {
        if self.files.is_in_scope(path) {
            return true;
        }
        self.aliases.allow_all(self.lua, self.files, Some(self.from));
        self.files.is_in_scope(path)
    }

    /// Finds the one file that a module's path can mean. `request` is how the script wrote that path.
    fn module_file(&self, module: &Path, request: &str) -> Result<PathBuf, Diagnostic> {
        let candidates: Vec<_> = [module.to_owned(), module.join("init")]
            .into_iter()
            .flat_map(|stem| EXTENSIONS.map(|extension| stem.with_added_extension(extension)))
            .collect();
        let is_usable = |path: &&PathBuf| self.files.exists(path) && self.check(path, request).is_ok();
        let found: Vec<_> = candidates.iter().filter(is_usable).collect();
        if found.is_empty() {
            // A refusal comes before "no module", so that it is the same whether or not the file exists.
            candidates.iter().try_for_each(|path| self.check(path, request))?;
        }
        candidates.iter().for_each(|path| self.files.depend_on(path));
        let message = match found[..] {
            [only] => return Ok(only.clone()),
            [] => format!("no module is at \"{request}\"{}", self.suggest(module, request)),
            [first, second, ..] => {
                format!("\"{request}\" is ambiguous: it could be {} or {}", first.display(), second.display())
            }
        };
        Err(Diagnostic::error(Code::Require, message))
    }

    /// Refuses a file that may not be run as a module.
    fn check(&self, path: &Path, request: &str) -> Result<(), Diagnostic> {
        if !self.may_read(path) {
            // The path may come from an alias that is defined outside the scope, so the message has the request.
            let message = format!("cannot require \"{request}\": it is outside the project");
            let help = "move the module into the project, give its folder an alias, or use --allow-read DIR";
            return Err(Diagnostic::error(Code::OutsideProject, message).with_help(help));
        }
        // A syntax error quotes its file. Through a link, that would show any text file below an alias.
        if !self.files.is_virtual(path) && path.is_symlink() && !is_script(&scope::resolve(path)) {
            let message = format!("cannot require \"{request}\": it is a link to a file that is not a script");
            return Err(Diagnostic::error(Code::Require, message));
        }
        Ok(())
    }

    fn suggest(&self, module: &Path, request: &str) -> String {
        let (Some(folder), Some((head, name))) = (module.parent(), request.rsplit_once('/')) else {
            return String::new();
        };
        let name = if is_script(module) { name.rsplit_once('.').map_or(name, |(stem, _)| stem) } else { name };
        let names = self.files.names_in(folder);
        let modules = names.iter().filter(|name| is_script(name)).map(|name| name.with_extension(""));
        // A broken link or a folder can have the very name that was asked for.
        did_you_mean(name, modules.map(|stem| format!("{head}/{}", stem.display())).filter(|path| path != request))
    }
}
