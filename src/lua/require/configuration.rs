//! Reads the aliases from a folder's `.luaurc` or `.config.luau`.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use mlua::chunk::ChunkMode;
use mlua::{Lua, MultiValue, Table, Value};

use super::files::Files;
use super::paths::with_slashes;
use crate::lua::binding::{LONGEST_STRING, Read, describe, diagnose};
use crate::lua::limits::count_text;
use crate::lua::syntax::{check, one_line};
use crate::source::{Code, Diagnostic};

const JSON_NAME: &str = ".luaurc";
const LUAU_NAME: &str = ".config.luau";

/// The parser of a `.luaurc` recurses at each bracket, and has no limit of its own.
const MOST_BRACKETS: usize = 1000;
/// Each alias widens the scope, which every later path is compared with.
const MOST_ALIASES: usize = 1000;

/// What a folder's configuration file says. A folder with no such file has no aliases.
#[derive(Default)]
pub(super) struct Configuration {
    /// Each alias, in lower case, and the path that it stands for.
    pub aliases: BTreeMap<String, String>,
    /// Whether the file lies in the script's scope. If it does not, no message may repeat any of it.
    pub is_in_scope: bool,
}

#[derive(serde::Deserialize)]
struct JsonFile {
    #[serde(default)]
    aliases: BTreeMap<String, String>,
}

impl Configuration {
    pub fn read(lua: &Lua, files: &Files, folder: &Path) -> Result<Self, Diagnostic> {
        let Some(path) = find(files, folder)? else { return Ok(Self::default()) };
        let is_in_scope = files.is_in_scope(&path);
        let aliases = read_aliases(lua, files, &path).map_err(|error| {
            if is_in_scope {
                return error;
            }
            cannot_read(Code::Require, &path, "it is not a valid configuration file")
                .with_help("it lies outside the project, so name its folder with --allow-read DIR to see why")
        })?;
        let aliases = aliases.into_iter().map(|(name, target)| (name.to_lowercase(), with_slashes(&target)));
        Ok(Self { aliases: aliases.collect(), is_in_scope })
    }
}

fn find(files: &Files, folder: &Path) -> Result<Option<PathBuf>, Diagnostic> {
    let mut found = Vec::new();
    for path in [JSON_NAME, LUAU_NAME].map(|name| folder.join(name)) {
        // The file may lie above the scope, but a link could stand for any file of the user's.
        if !files.is_virtual(&path) && path.is_symlink() {
            files.scope.borrow().check(&path)?;
        }
        files.depend_on(&path);
        if files.exists(&path) {
            found.push(path);
        }
    }
    if let [json, luau] = &found[..] {
        let message = format!("{} and {} configure the same folder", json.display(), luau.display());
        return Err(Diagnostic::error(Code::Require, message).with_help("Luau allows only one of the two"));
    }
    Ok(found.pop())
}

fn read_aliases(lua: &Lua, files: &Files, path: &Path) -> Result<BTreeMap<String, String>, Diagnostic> {
    let text = files.read(path)?;
    let aliases = if path.ends_with(LUAU_NAME) { from_luau(lua, path, &text)? } else { from_json(path, &text)? };
    if aliases.len() > MOST_ALIASES {
        return Err(cannot_read(Code::SizeLimit, path, format!("it has over {} aliases", count_text(MOST_ALIASES))));
    }
    if aliases.values().any(|target| target.len() > LONGEST_STRING) {
        let reason = format!("an alias's path is longer than the limit of {} bytes", count_text(LONGEST_STRING));
        return Err(cannot_read(Code::SizeLimit, path, reason));
    }
    Ok(aliases)
}

fn from_json(path: &Path, text: &str) -> Result<BTreeMap<String, String>, Diagnostic> {
    if text.matches(['[', '{']).count() > MOST_BRACKETS {
        return Err(cannot_read(Code::SizeLimit, path, format!("it has over {} brackets", count_text(MOST_BRACKETS))));
    }
    let file: JsonFile =
        json5::from_str(text).map_err(|error| cannot_read(Code::Require, path, one_line(&error.to_string())))?;
    Ok(file.aliases)
}

/// Runs a `.config.luau`, which returns `{ luau = { aliases = { name = "path" } } }`.
fn from_luau(lua: &Lua, path: &Path, text: &str) -> Result<BTreeMap<String, String>, Diagnostic> {
    let bytecode = check(text)
        .map_err(|error| cannot_read(Code::Syntax, path, format!("line {}: {}", error.position.line, error.message)))?;
    let failed = |error: mlua::Error| cannot_read(Code::Require, path, diagnose(lua, &error).message);
    let wrong = |reason: String| cannot_read(Code::Require, path, reason);

    let returned = run(lua, &bytecode).map_err(failed)?.into_vec();
    let [Value::Table(root)] = &returned[..] else { return Err(wrong("it must return one table".into())) };
    let mut table = root.clone();
    for key in ["luau", "aliases"] {
        table = match table.raw_get(key).map_err(failed)? {
            Value::Nil => return Ok(BTreeMap::new()),
            Value::Table(inner) => inner,
            other => return Err(wrong(format!("\"{key}\" must be a table, not {}", describe(&other)))),
        };
    }
    let mut aliases = BTreeMap::new();
    for pair in table.pairs::<Value, Value>().take(MOST_ALIASES + 1) {
        let (name, target) = pair.map_err(failed)?;
        let alias = String::read(&name).zip(String::read(&target));
        aliases.extend([alias.ok_or_else(|| wrong("each of \"aliases\" must be a name with a path".into()))?]);
    }
    Ok(aliases)
}

/// The file runs within the script's limits. It has globals of its own, and no `require`.
fn run(lua: &Lua, bytecode: &[u8]) -> mlua::Result<MultiValue> {
    let environment: Table = lua.create_table()?;
    environment.set_metatable(Some(lua.create_table_from([("__index", lua.globals())])?))?;
    lua.load(bytecode)
        .set_name(format!("={LUAU_NAME}"))
        .set_mode(ChunkMode::Binary)
        .set_environment(environment)
        .call(())
}

fn cannot_read(code: Code, path: &Path, reason: impl Display) -> Diagnostic {
    Diagnostic::error(code, format!("cannot read {}: {reason}", path.display()))
}
