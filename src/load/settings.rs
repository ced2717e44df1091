//! What `--set NAME=VALUE` names, and what its value means.

use std::collections::BTreeMap;

use super::Loaded;
use super::source::{Content, Declared};
use crate::shader::{Constant, DeclarationKind, Scalar, Type};
use crate::source::{Code, Diagnostic, Diagnostics, find_by_tail, has_tail};
use crate::technique::Compiled;

/// What a name can set.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Parameter(Type),
    #[cfg(feature = "lua")]
    Option,
    Texture,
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
            let parameters = loaded.compiled().into_iter().flat_map(declared_parameters).chain(planned);
            all.extend(parameters.map(|(name, ty)| (name.to_owned(), Kind::Parameter(ty))));
            all.extend(texture_names(&loaded.planned.declared).into_iter().map(|name| (name, Kind::Texture)));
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
                Err(Diagnostic::error(Code::UnknownName, message)
                    .with_help(format!("there are {}", self.names.join(", "))))
            }
        }
    }

    /// Later settings of a name replace earlier ones.
    pub fn resolve(&self, settings: &[(String, String)]) -> Result<Settings, Diagnostics> {
        let (mut resolved, mut errors) = (Settings::default(), Diagnostics::default());
        for (tail, text) in settings {
            errors.extend(self.find(tail).and_then(|(name, kind)| resolved.add(name, kind, text)).err());
        }
        if errors.is_empty() { Ok(resolved) } else { Err(errors) }
    }
}

impl Settings {
    fn add(&mut self, name: &str, kind: Kind, text: &str) -> Result<(), Diagnostic> {
        if let Kind::Parameter(ty) = kind {
            self.parameters.insert(name.to_owned(), parse(name, ty, text)?);
        } else {
            replace(&mut self.others, name, Some(text));
        }
        Ok(())
    }
}

/// Gives a name one value in a list of settings, or none.
pub(crate) fn replace(settings: &mut Vec<(String, String)>, name: &str, value: Option<&str>) {
    settings.retain(|(known, _)| known != name);
    settings.extend(value.map(|value| (name.to_owned(), value.to_owned())));
}

/// The settings that fill texture slots, by full name. They are needed before there is a plan, and
/// so before the parameters are known.
pub(crate) fn textures(declared: &Declared, settings: &[(String, String)]) -> Vec<(String, String)> {
    let names = if settings.is_empty() { Vec::new() } else { texture_names(declared) };
    let mut textures = BTreeMap::new();
    for (tail, path) in settings.iter().filter(|(tail, _)| names.iter().any(|name| has_tail(name, tail))) {
        #[cfg(feature = "lua")]
        if declared.options().any(|option| option.name == *tail) {
            continue;
        }
        if let Ok(index) = find_by_tail("texture", tail, &names) {
            textures.insert(names[index].clone(), path.clone());
        }
    }
    textures.into_iter().collect()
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

fn declared_parameters(compiled: &Compiled) -> impl Iterator<Item = (&str, Type)> {
    let declarations = compiled.passes.iter().filter(|pass| pass.culled).flat_map(|pass| pass.program.declarations());
    declarations.map(|(_, declaration)| declaration).filter(|declaration| !declaration.per_draw).filter_map(
        |declaration| match &declaration.kind {
            DeclarationKind::Parameter { default, .. } => Some((&*declaration.name, default.ty())),
            _ => None,
        },
    )
}
