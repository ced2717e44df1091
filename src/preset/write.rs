//! From a preset to its file. Saving over a preset edits it, so that its comments and its order stay.

use std::collections::BTreeMap;
use std::path::Path;

use glam::DVec3;
use toml_edit::{Decor, DocumentMut, Item, RawString, Table, TableLike, Value};

use super::read::{read_text, setting_text};
use super::{BUILTIN_SCENE, Preset, VERSION, paths};
use crate::inspect::write_atomically;
use crate::source::{Code, Diagnostic, Diagnostics};

type Entries = Vec<(String, Value)>;
/// Full names, by the shorter names that stand for them.
type Tails = BTreeMap<String, String>;

impl Preset {
    /// The text of a file that is to lie in `folder`.
    pub fn to_toml(&self, folder: &Path) -> String {
        self.written_over(DocumentMut::new(), folder)
    }

    /// Writes the file whole or not at all. If there is one already, it has to be a preset that can be read.
    pub fn write(&self, path: &Path) -> Result<(), Diagnostic> {
        let refusal = |errors: Diagnostics| {
            let message = format!("cannot write {}: it exists, and cannot be read as a preset", path.display());
            let cause = errors.first().map(Diagnostic::to_string).unwrap_or_default();
            Diagnostic::error(Code::WouldOverwrite, message).with_help(cause)
        };
        let old = if path.exists() { read_text(path).map_err(|error| refusal(error.into()))? } else { String::new() };
        let body = old.trim_start_matches('\u{feff}');
        if !body.trim().is_empty() {
            Self::parse(&old, path).map_err(refusal)?;
        }
        let mut text = self.written_over(body.parse().unwrap_or_default(), path.parent().unwrap_or(Path::new("")));
        if old.contains("\r\n") {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        text.insert_str(0, &old[..old.len() - body.len()]);
        // A file that is past the limits could never be opened again.
        if let Some(error) = Self::parse(&text, path).err().and_then(|errors| errors.into_iter().next()) {
            return Err(Diagnostic::error(error.code, format!("cannot write {}: {}", path.display(), error.message)));
        }
        write_atomically(path, text.as_bytes())
    }

    fn written_over(&self, mut document: DocumentMut, folder: &Path) -> String {
        let mut dropped = String::new();
        document.entry("version").or_insert(toml_edit::value(VERSION));
        let tables = [("set", Some(self.set(folder))), ("camera", self.camera()), ("scene", self.scene(folder))];
        for (name, entries) in tables {
            let Some(mut entries) = entries else { continue };
            let item = document.entry(name).or_insert_with(|| new_table(name, &entries));
            let Some(table) = item.as_table_like_mut() else { continue };
            let tails = if name == "set" { &self.tails } else { &Tails::new() };
            update(table, "", tails, &mut entries, &mut dropped);
            for (key, value) in entries {
                // An option may have the name of a scope that is written as a table, as `bloom` has.
                if let Some(scope) = table.remove(&key) {
                    spell_out(table, &key, &scope);
                }
                table.insert(&key, Item::Value(value));
            }
        }
        if !dropped.is_empty() {
            let trailing = document.trailing().as_str().unwrap_or_default();
            document.set_trailing(format!("{trailing}\n{dropped}"));
        }
        document.to_string()
    }

    fn set(&self, folder: &Path) -> Entries {
        let value = |name: &String, text: &String| match self.textures.contains(name) {
            true => paths::spell(folder, text.as_ref()).into(),
            false => natural(text),
        };
        self.settings.iter().map(|(name, text)| (name.clone(), value(name, text))).collect()
    }

    fn camera(&self) -> Option<Entries> {
        let staging = self.staging.as_ref().filter(|_| !self.unsaid.camera)?;
        let point = |point: DVec3| natural(&point.to_array().map(|number| number.to_string()).join(","));
        let [eye, look_at] = staging.aim();
        Some(given([
            ("name", staging.camera.as_deref().map(Value::from)),
            ("eye", eye.map(point)),
            ("look-at", look_at.map(point)),
            ("fov", staging.fov_degrees.map(|degrees| natural(&degrees.to_string()))),
        ]))
    }

    fn scene(&self, folder: &Path) -> Option<Entries> {
        let staging = self.staging.as_ref().filter(|_| !self.unsaid.scene)?;
        let file = staging.path.as_ref().map_or(BUILTIN_SCENE.to_owned(), |path| paths::spell(folder, path));
        let list = |nodes: &[String]| (!nodes.is_empty()).then(|| nodes.iter().collect());
        Some(given([
            ("file", (!self.unsaid.file).then(|| file.into())),
            ("animation", staging.animation.as_deref().map(Value::from)),
            ("variant", staging.variant.as_deref().map(Value::from)),
            ("select", list(&staging.select)),
            ("hide", list(&staging.hide)),
        ]))
    }
}

fn new_table(name: &str, entries: &Entries) -> Item {
    let mut table = Table::new();
    if name == "camera" && entries.is_empty() {
        table.decor_mut().set_suffix(" # With no keys here, the camera frames the scene.");
    }
    Item::Table(table)
}

fn given<const N: usize>(entries: [(&str, Option<Value>); N]) -> Entries {
    entries.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
}

/// A boolean, a number or a list if that reads back as the same text, and otherwise a string.
fn natural(text: &str) -> Value {
    let number = |word: &str| {
        let whole = word.parse::<i64>().ok().filter(|_| word != "-0").map(Value::from);
        whole.or_else(|| word.parse::<f64>().ok().map(Value::from))
    };
    let value = match text.parse::<bool>() {
        Ok(is_on) => Some(is_on.into()),
        Err(_) if text.contains(',') => text.split(',').map(number).collect(),
        Err(_) => number(text),
    };
    value.filter(|value| setting_text(value).as_deref() == Some(text)).unwrap_or_else(|| text.into())
}

/// Gives each key of a table its value from `entries`, which loses that entry, and removes the keys that have none.
/// `dropped` gains the removed lines that had comments, as comments.
fn update(table: &mut dyn TableLike, scope: &str, tails: &Tails, entries: &mut Entries, dropped: &mut String) {
    let mut unwanted = Vec::new();
    for (key, item) in table.iter_mut() {
        let name = format!("{scope}{}", key.get());
        if let Some(inner) = item.as_table_like_mut() {
            update(inner, &format!("{name}/"), tails, entries, dropped);
        } else if let Some(old) = item.as_value_mut() {
            let full = tails.get(&name).unwrap_or(&name);
            let position = entries.iter().position(|(known, _)| known == full);
            match position.map(|position| entries.remove(position).1) {
                Some(new) if setting_text(&new).is_some() && setting_text(&new) == setting_text(old) => {}
                Some(mut new) => {
                    *new.decor_mut() = old.decor().clone();
                    *old = new;
                }
                None => {
                    dropped.push_str(&as_comment(key.leaf_decor(), &name, old));
                    unwanted.push(key.get().to_owned());
                }
            }
        }
    }
    unwanted.iter().for_each(|key| drop(table.remove(key)));
}

/// A line with the comments above and beside it, commented out. It is empty if the line has no comments.
fn as_comment(key: &Decor, name: &str, value: &Value) -> String {
    let (above, beside) = (comment(key.prefix()), comment(value.decor().suffix()));
    if above.is_empty() && beside.is_empty() {
        return String::new();
    }
    let line = format!("{} = {} {beside}", toml_edit::Key::new(name), value.clone().decorated("", ""));
    let lines = above.lines().map(str::to_owned).chain(line.trim_end().lines().map(|line| format!("# {line}")));
    lines.map(|line| line + "\n").collect()
}

fn comment(decor: Option<&RawString>) -> &str {
    decor.and_then(RawString::as_str).unwrap_or_default().trim()
}

/// Adds the values of a scope's table to the table above it, under their longer names.
fn spell_out(table: &mut dyn TableLike, name: &str, scope: &Item) {
    let Some(inner) = scope.as_table_like() else { return };
    let header = scope.as_table().map(Table::decor);
    let mut heading: Vec<_> = header.iter().flat_map(|it| [comment(it.prefix()), comment(it.suffix())]).collect();
    for (key, item) in inner.iter() {
        let name = format!("{name}/{key}");
        let Some(value) = item.as_value() else {
            spell_out(table, &name, item);
            continue;
        };
        heading.push(comment(inner.key(key).and_then(|key| key.leaf_decor().prefix())));
        let above: String = heading.drain(..).filter(|text| !text.is_empty()).map(|text| format!("{text}\n")).collect();
        let key = toml_edit::Key::new(name).with_leaf_decor(Decor::new(above, " "));
        table.entry_format(&key).or_insert(Item::Value(value.clone()));
    }
}
