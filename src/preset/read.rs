//! From a file to a preset, with an error at the place of each mistake.

use std::collections::BTreeSet;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use glam::{DVec3, Vec3};
use toml_edit::{Document, Item, TableLike, Value};

use super::{BUILTIN_SCENE, Preset, Unsaid, VERSION, paths};
use crate::host::Staging;
use crate::load::note::Note;
use crate::scene::{OrbitCamera, Sphere};
use crate::source::{Code, Diagnostic, Diagnostics, SourceFile, SourceOrigin, did_you_mean};

pub(super) const MOST_BYTES: usize = 1 << 20;
pub(super) const MOST_SETTINGS: usize = 4096;
const MOST_ERRORS: usize = 20;

impl Preset {
    /// Reads a preset of the user's own, which may name any file. See [`Preset::open`] for one that may not.
    pub fn read(path: &Path) -> Result<Self, Diagnostics> {
        Self::parse(&read_text(path)?, path)
    }

    /// Reads a preset from text. Messages call it `path`, and its own paths start from that file's folder.
    pub fn parse(text: &str, path: &Path) -> Result<Self, Diagnostics> {
        if text.len() > MOST_BYTES {
            return Err(too_large(path).into());
        }
        let text = text.trim_start_matches('\u{feff}');
        let mut reader = Reader {
            file: SourceFile::new("preset", path.to_string_lossy(), Some(text.to_owned())),
            text,
            line_starts: std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect(),
            folder: path.parent().unwrap_or(Path::new("")),
            preset: Self::default(),
            names: BTreeSet::new(),
            errors: Diagnostics::default(),
        };
        let document = Document::parse(text)
            .map_err(|error| reader.error(error.span(), format!("this is not valid TOML: {}", error.message())))?;
        reader.version(document.as_table())?;
        reader.tables(document.as_table());
        if reader.errors.is_empty() { Ok(reader.preset) } else { Err(reader.errors) }
    }
}

pub(super) fn read_text(path: &Path) -> Result<String, Diagnostic> {
    let mut bytes = Vec::new();
    let read = path.metadata().and_then(|found| {
        // A pipe or a device might never end.
        if !found.is_file() {
            return Err(io::Error::other("not a file"));
        }
        std::fs::File::open(path)?.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes)
    });
    read.map_err(|error| {
        let cause = if error.kind() == io::ErrorKind::NotFound { "no such file".to_owned() } else { error.to_string() };
        Diagnostic::error(Code::CannotRead, format!("cannot read {}: {cause}", path.display()))
    })?;
    if bytes.len() > MOST_BYTES {
        return Err(too_large(path));
    }
    String::from_utf8(bytes).map_err(|_| {
        Diagnostic::error(Code::Preset, format!("{} is not UTF-8 text, so it is not a preset", path.display()))
            .with_help("if an editor saved it as UTF-16 or in a code page, save it as UTF-8")
    })
}

fn too_large(path: &Path) -> Diagnostic {
    Diagnostic::error(Code::SizeLimit, format!("{} is larger than the limit of 1 MiB for a preset", path.display()))
}

/// A value as `--set` takes it. It is `None` for a kind of value that nothing can be set to.
pub(super) fn setting_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.value().clone()),
        Value::Boolean(is_on) => Some(is_on.value().to_string()),
        _ => numbers_text(value),
    }
}

/// A matrix may be a list of columns.
fn numbers_text(value: &Value) -> Option<String> {
    match value {
        Value::Integer(number) => Some(number.value().to_string()),
        Value::Float(number) => number.value().is_finite().then(|| number.value().to_string()),
        Value::Array(list) if !list.is_empty() => {
            Some(list.iter().map(numbers_text).collect::<Option<Vec<_>>>()?.join(","))
        }
        _ => None,
    }
}

fn number(value: &Value) -> Option<f32> {
    exact_number(value).map(|number| number as f32)
}

/// It has to be within the range of a 32-bit float.
fn exact_number(value: &Value) -> Option<f64> {
    value.as_float().or_else(|| Some(value.as_integer()? as f64)).filter(|&number| (number as f32).is_finite())
}

fn point(value: &Value) -> Option<DVec3> {
    let numbers: Option<Vec<_>> = value.as_array()?.iter().map(exact_number).collect();
    Some(DVec3::from_array(numbers?.try_into().ok()?))
}

fn name_or_index(value: &Value) -> Option<String> {
    let index = || value.as_integer().filter(|&index| index >= 0).map(|index| index.to_string());
    value.as_str().map(str::to_owned).or_else(index)
}

struct Reader<'a> {
    file: Arc<SourceFile>,
    text: &'a str,
    line_starts: Vec<usize>,
    folder: &'a Path,
    preset: Preset,
    /// The names in `[set]` so far.
    names: BTreeSet<String>,
    errors: Diagnostics,
}

impl Reader<'_> {
    /// The version is checked before all else, since a later one may have keys that this release does not know.
    fn version(&self, top: &dyn TableLike) -> Result<(), Diagnostic> {
        let Some(item) = top.get("version") else {
            let error = self.error(None, "this is not a preset, since it has no version");
            return Err(error.with_help(format!("a preset starts with the line: version = {VERSION}")));
        };
        match item.as_integer() {
            Some(1..=VERSION) => Ok(()),
            Some(version) if version > VERSION => {
                let message = format!("this preset has version {version}, and this jess reads up to version {VERSION}");
                Err(self.error(item.span(), message).with_help("a later release wrote it, so update jess"))
            }
            _ => Err(self.error(item.span(), format!("the version must be the number {VERSION}"))),
        }
    }

    fn tables(&mut self, top: &dyn TableLike) {
        self.check_keys(top, "a preset", &["version", "set", "camera", "scene"]);
        let [set, camera, scene] = ["set", "camera", "scene"].map(|key| {
            let item = top.get(key)?;
            if !item.is_table_like() {
                self.fail(item.span(), format!("\"{key}\" must be a table, which starts with the line [{key}]"));
            }
            item.as_table_like()
        });
        set.inspect(|set| self.settings(*set, ""));
        if camera.is_some() || scene.is_some() {
            let mut staging = Staging::default();
            camera.inspect(|camera| self.camera(*camera, &mut staging));
            scene.inspect(|scene| self.scene(*scene, &mut staging));
            let file = scene.is_none_or(|scene| !scene.contains_key("file"));
            self.preset.unsaid = Unsaid { file, scene: scene.is_none(), camera: camera.is_none() };
            self.preset.staging = Some(staging);
        }
    }

    /// A table within `[set]` is a scope.
    fn settings(&mut self, table: &dyn TableLike, scope: &str) {
        for (key, item) in table.iter() {
            let (name, span) = (format!("{scope}{key}"), table.key(key).and_then(|key| key.span()));
            if let Some(inner) = item.as_table_like() {
                self.settings(inner, &format!("{name}/"));
            } else if self.names.len() == MOST_SETTINGS {
                let error = self.error(span, format!("a preset may have at most {MOST_SETTINGS} settings"));
                if self.errors.is_empty() {
                    self.errors.push(Diagnostic { code: Code::SizeLimit, ..error });
                }
                return;
            } else if !self.names.insert(name.clone()) {
                self.fail(span, format!("\"{name}\" is set twice"));
            } else if let Some(text) = item.as_value().and_then(setting_text) {
                let file = Ok(paths::follow(self.folder, &text).to_string_lossy().into_owned());
                let (setting, origin) = ((name, text), Some(self.origin(span)));
                self.preset.settings.push(setting.clone());
                self.preset.notes.push(Note { setting, origin, file, is_optional: false });
            } else {
                let expected = "a finite number, a list of numbers, true, false or a string";
                self.fail(item.span().or(span), format!("\"{name}\" must be {expected}"));
            }
        }
    }

    fn camera(&mut self, table: &dyn TableLike, staging: &mut Staging) {
        const POINT: &str = "three numbers, such as [0, 1.5, -4]";
        self.check_keys(table, "[camera]", &["name", "eye", "look-at", "fov"]);
        staging.camera = self.name(table, "name", staging);
        let [exact_eye, exact_look_at] = ["eye", "look-at"].map(|key| self.value(table, key, POINT, point));
        *staging = std::mem::take(staging).aimed(exact_eye, exact_look_at);
        staging.fov_degrees = self.value(table, "fov", "a number of degrees", number);
        // Each key is tried together with those before it, so that an error lies at the key which causes it.
        let Staging { eye, look_at, fov_degrees, .. } = *staging;
        let eye = eye.filter(|&eye| look_at.is_some() || eye != Vec3::ZERO);
        // At map coordinates, two different points may round to the same one.
        let eye = eye.filter(|_| eye != look_at || exact_eye == exact_look_at);
        for (key, eye, look_at) in [("fov", None, None), ("look-at", None, look_at), ("eye", eye, look_at)] {
            if let Err(error) = OrbitCamera::framing(Sphere::default()).aim(eye, look_at, fov_degrees) {
                return self.errors.push(error.at(self.origin(table.get(key).and_then(Item::span))));
            }
        }
    }

    fn scene(&mut self, table: &dyn TableLike, staging: &mut Staging) {
        self.check_keys(table, "[scene]", &["file", "animation", "variant", "select", "hide"]);
        let text = |value: &Value| value.as_str().filter(|text| !text.is_empty()).map(str::to_owned);
        let file = self.value(table, "file", "the path of a .gltf or .glb file", text);
        staging.path = file.filter(|file| file != BUILTIN_SCENE).map(|file| paths::follow(self.folder, &file));
        self.preset.scene_origin = table.get("file").map(|item| self.origin(item.span()));
        staging.animation = self.name(table, "animation", staging);
        staging.variant = self.name(table, "variant", staging);
        staging.select = self.nodes(table, "select", staging);
        staging.hide = self.nodes(table, "hide", staging);
    }

    /// Reads a name or an index, and notes its place in the staging.
    fn name(&mut self, table: &dyn TableLike, key: &str, staging: &mut Staging) -> Option<String> {
        let name = self.value(table, key, "a name or an index", name_or_index)?;
        staging.origins.push((name.clone(), self.origin(table.get(key)?.span())));
        Some(name)
    }

    /// Reads one node or a list of them, and notes their places in the staging.
    fn nodes(&mut self, table: &dyn TableLike, key: &str, staging: &mut Staging) -> Vec<String> {
        let placed = |value: &Value| Some((name_or_index(value)?, value.span()));
        let nodes = self.value(table, key, "a list of names or indices", |value| match value.as_array() {
            Some(list) => list.iter().map(placed).collect(),
            None => Some(vec![placed(value)?]),
        });
        let nodes: Vec<_> = nodes.unwrap_or_default();
        // Finding a column takes a walk along its line, and one line may list a whole city.
        let first = nodes.iter().take(MOST_SETTINGS);
        staging.origins.extend(first.map(|(name, span)| (name.clone(), self.origin(span.clone()))));
        nodes.into_iter().map(|(name, _)| name).collect()
    }

    fn value<T>(
        &mut self,
        table: &dyn TableLike,
        key: &str,
        expected: &str,
        read: impl FnOnce(&Value) -> Option<T>,
    ) -> Option<T> {
        let item = table.get(key)?;
        let value = item.as_value().and_then(read);
        if value.is_none() {
            self.fail(item.span().or_else(|| table.key(key)?.span()), format!("\"{key}\" must be {expected}"));
        }
        value
    }

    fn check_keys(&mut self, table: &dyn TableLike, place: &str, known: &[&str]) {
        let room = MOST_ERRORS.saturating_sub(self.errors.len());
        for (key, _) in table.iter().filter(|(key, _)| !known.contains(key)).take(room) {
            let message = format!("{place} has no key \"{key}\"{}", did_you_mean(key, known));
            let error = self.error(table.key(key).and_then(|key| key.span()), message);
            self.errors.push(error.with_help(format!("its keys are {}", known.join(", "))));
        }
    }

    fn fail(&mut self, span: Option<Range<usize>>, message: String) {
        if self.errors.len() < MOST_ERRORS {
            self.errors.push(self.error(span, message));
        }
    }

    fn error(&self, span: Option<Range<usize>>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(Code::Preset, message).at(self.origin(span))
    }

    fn origin(&self, span: Option<Range<usize>>) -> SourceOrigin {
        let byte = self.text.floor_char_boundary(span.map_or(0, |span| span.start));
        let line = self.line_starts.partition_point(|&start| start <= byte);
        let column = self.text[self.line_starts[line - 1]..byte].chars().count() + 1;
        SourceOrigin::in_file(self.file.clone(), line as u32, column as u32)
    }
}
