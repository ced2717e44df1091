//! What `--set NAME=VALUE` names, and what its value means.

use std::collections::BTreeMap;

use super::note::Note;
use super::source::{Content, Declared};
use super::{Loaded, Recipe};
use crate::shader::{Constant, DeclarationKind, Scalar, Type};
use crate::source::{Code, Diagnostic, Diagnostics, Severity, did_you_mean, find_by_tail, has_tail};

/// After the name of a texture, this names its colour space.
pub(crate) const COLOR_SPACE: &str = ":colorSpace";

/// What a name can set.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Parameter(Type),
    #[cfg(feature = "lua")]
    Option,
    Texture,
    ColorSpace,
}

/// Every name that a technique lets the host set. One tail may not name two things of any kinds.
#[derive(Default)]
pub(crate) struct SettingNames {
    names: Vec<String>,
    kinds: Vec<Kind>,
}

/// A recipe's settings by their full names.
#[derive(Default)]
pub(crate) struct Settings {
    pub parameters: BTreeMap<String, Constant>,
    /// Options and textures, which decide the plan.
    pub others: Vec<(String, String)>,
    /// The notes of the options among them. A texture's path needs none once it has been resolved.
    pub notes: Vec<Note>,
    /// Whether any setting was left out, be it with a warning or for a file that was refused.
    pub has_skipped: bool,
    /// One for each setting that was skipped.
    pub warnings: Diagnostics,
}

/// What has been set for a technique's images and texture slots, by their full names.
#[derive(Default, PartialEq)]
pub(crate) struct Textures {
    pub files: BTreeMap<String, String>,
    pub is_srgb: BTreeMap<String, bool>,
}

impl SettingNames {
    /// The parameters of culled passes count, so that a setting never becomes an error just because
    /// its effect cannot be seen.
    pub fn of(loaded: &Loaded) -> Self {
        Self::of_all(std::slice::from_ref(loaded))
    }

    /// The names that any of some plans has.
    pub fn of_all(plans: &[Loaded]) -> Self {
        let mut all = BTreeMap::new();
        for loaded in plans {
            let planned = loaded.plan().parameters.iter().map(|parameter| (&*parameter.name, parameter.default.ty()));
            let parameters = unplanned_parameters(loaded).chain(planned);
            all.extend(parameters.map(|(name, ty)| (name.to_owned(), Kind::Parameter(ty))));
            for name in texture_names(&loaded.planned.declared) {
                all.extend([(format!("{name}{COLOR_SPACE}"), Kind::ColorSpace), (name, Kind::Texture)]);
            }
            #[cfg(feature = "lua")]
            all.extend(loaded.options().map(|option| (option.name.clone(), Kind::Option)));
        }
        let (names, kinds) = all.into_iter().unzip();
        Self { names, kinds }
    }

    pub fn find(&self, tail: &str) -> Result<(&str, Kind), Diagnostic> {
        match find_by_tail("parameter, option or texture", tail, &self.names) {
            Ok(index) => Ok((&self.names[index], self.kinds[index])),
            Err(message) if self.names.is_empty() => {
                Err(Diagnostic::error(Code::UnknownName, message).with_help("this technique has none"))
            }
            Err(message) => {
                let listed = self.names.iter().zip(&self.kinds).filter(|(_, kind)| **kind != Kind::ColorSpace);
                let listed: Vec<_> = listed.map(|(name, _)| name.as_str()).collect();
                Err(Diagnostic::error(Code::UnknownName, message).with_help(format!("there are {}", listed.join(", "))))
            }
        }
    }

    /// Whether a setting names something here, with a value that suits a parameter.
    pub fn accepts(&self, (tail, text): &(String, String)) -> bool {
        self.find(tail).and_then(|(name, kind)| Settings::default().add(name, kind, text, None)).is_ok()
    }

    /// Later settings of a name replace earlier ones.
    pub fn resolve(&self, recipe: &Recipe) -> Result<Settings, Diagnostics> {
        let (mut resolved, mut errors) = (Settings::default(), Diagnostics::default());
        for setting @ (tail, text) in &recipe.settings {
            let note = recipe.note(setting);
            let Err(error) = self.find(tail).and_then(|(name, kind)| resolved.add(name, kind, text, note)) else {
                continue;
            };
            resolved.has_skipped = true;
            let error = error.at(note.and_then(|note| note.origin.clone()));
            let may_be_gone = || error.code == Code::UnknownName && self.overrides_option(recipe);
            if note.is_some_and(|note| note.is_optional || may_be_gone()) {
                resolved.warnings.push(Diagnostic { severity: Severity::Warning, ..error });
            } else {
                errors.push(error);
            }
        }
        if errors.is_empty() { Ok(resolved) } else { Err(errors) }
    }

    /// Whether an option is set over the preset. That may take away a parameter which the preset rightly names.
    fn overrides_option(&self, recipe: &Recipe) -> bool {
        let mut typed = recipe.settings.iter().filter(|setting| recipe.note(setting).is_none());
        typed.any(|(tail, _)| self.find(tail).is_ok_and(|(_, kind)| kind.is_option()))
    }
}

impl Kind {
    fn is_option(self) -> bool {
        !matches!(self, Self::Parameter(_) | Self::Texture | Self::ColorSpace)
    }
}

impl Settings {
    fn add(&mut self, name: &str, kind: Kind, text: &str, note: Option<&Note>) -> Result<(), Diagnostic> {
        match kind {
            Kind::Parameter(ty) => drop(self.parameters.insert(name.to_owned(), parse(name, ty, text)?)),
            // The load reports a file that was refused, unless a later setting replaces it.
            Kind::Texture => {
                let file = note.map_or(Some(text), |note| note.file.as_deref().ok());
                self.has_skipped |= file.is_none();
                replace(&mut self.others, name, file);
            }
            _ => {
                replace(&mut self.others, name, Some(text));
                let setting = (name.to_owned(), text.to_owned());
                self.notes.extend(note.map(|note| Note { setting, ..note.clone() }));
            }
        }
        Ok(())
    }
}

impl Textures {
    /// These settings are needed before there is a plan, and so before the parameters are known.
    pub fn of(declared: &Declared, recipe: &Recipe) -> Result<Self, Diagnostic> {
        let names = if recipe.settings.is_empty() { Vec::new() } else { texture_names(declared) };
        let (mut files, mut spaces) = (BTreeMap::new(), BTreeMap::new());
        for setting @ (tail, _) in &recipe.settings {
            #[cfg(feature = "lua")]
            if declared.options().any(|option| option.name == *tail) {
                continue;
            }
            let (tail, list) = tail.strip_suffix(COLOR_SPACE).map_or((&**tail, &mut files), |tail| (tail, &mut spaces));
            if names.iter().any(|name| has_tail(name, tail))
                && let Ok(index) = find_by_tail("texture", tail, &names)
            {
                list.insert(&names[index], (&setting.1, recipe.note(setting)));
            }
        }
        let mut textures = Self::default();
        for (name, (text, note)) in files {
            textures.files.insert(name.clone(), note.map_or(Ok(text.clone()), |note| note.file.clone())?);
        }
        for (name, (text, note)) in spaces {
            let is_srgb = is_srgb(name, text).map_err(|error| error.at(note.and_then(|note| note.origin.clone())))?;
            textures.is_srgb.insert(name.clone(), is_srgb);
        }
        Ok(textures)
    }
}

fn is_srgb(texture: &str, color_space: &str) -> Result<bool, Diagnostic> {
    match color_space.to_lowercase().as_str() {
        "srgb" => Ok(true),
        "linear" => Ok(false),
        _ => {
            let hint = did_you_mean(color_space, ["srgb", "linear"]);
            let message =
                format!("the colour space of \"{texture}\" must be srgb or linear, not \"{color_space}\"{hint}");
            Err(Diagnostic::error(Code::Setting, message))
        }
    }
}

/// Gives a name one value in a list of settings, or none.
pub(crate) fn replace(settings: &mut Vec<(String, String)>, name: &str, value: Option<&str>) {
    settings.retain(|(known, _)| known != name);
    settings.extend(value.map(|value| (name.to_owned(), value.to_owned())));
}

/// A parameter's value from its components between commas, or from one number for them all.
pub(crate) fn parse(name: &str, ty: Type, text: &str) -> Result<Constant, Diagnostic> {
    let number = |word: &str| word.trim().parse().ok().filter(|number: &f64| number.is_finite());
    let numbers: Option<Vec<_>> = text.split(',').map(number).collect();
    numbers.and_then(|numbers| Constant::from_numbers(ty, &numbers)).ok_or_else(|| mismatch(name, ty, text))
}

pub(crate) fn mismatch(name: &str, ty: Type, text: &str) -> Diagnostic {
    let (one, several) = match ty.scalar() {
        Some(Scalar::Int) => ("a whole number of 32 bits", "whole numbers of 32 bits"),
        Some(Scalar::UInt) => ("a whole number from 0 to 4294967295", "whole numbers from 0 to 4294967295"),
        _ => ("a finite number", "finite numbers"),
    };
    let expected = match ty.components() {
        1 => one.to_owned(),
        count => format!("{count} {several} between commas"),
    };
    Diagnostic::error(
        Code::Setting,
        format!("cannot set the {ty} parameter \"{name}\" to \"{text}\": expected {expected}"),
    )
}

fn texture_names(declared: &Declared) -> Vec<String> {
    match &declared.content {
        Content::Technique(technique) => technique.texture_names(),
        Content::Built(built) => built.plan.images.iter().map(|image| image.name.clone()).collect(),
        #[cfg(feature = "lua")]
        Content::Library(_) => Vec::new(),
    }
}

/// The parameters that culled passes and assertions read.
fn unplanned_parameters(loaded: &Loaded) -> impl Iterator<Item = (&str, Type)> {
    let culled = loaded.compiled().into_iter().flat_map(|compiled| &compiled.passes).filter(|pass| pass.culled);
    let declarations = culled.flat_map(|pass| pass.program.declarations()).map(|(_, declaration)| declaration);
    let asserted = loaded.technique().into_iter().flat_map(|technique| technique.asserted_declarations());
    declarations.chain(asserted).filter(|declaration| !declaration.per_draw).filter_map(
        |declaration| match &declaration.kind {
            DeclarationKind::Parameter { default, .. } => Some((&*declaration.name, default.ty())),
            _ => None,
        },
    )
}
