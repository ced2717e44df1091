//! Puts the values that were seen at one place into words.

use crate::lua::observer::Seen;
use crate::shader::{Constant, Type};

/// How many of a variable's values or a table's fields are spelled out.
const MOST_LISTED: usize = 8;

/// The distinct types of the values, as in `Float | Vec3f`. There are none if luau-lsp knows as much.
pub(super) fn types(values: &[Seen]) -> Option<String> {
    let mut types: Vec<_> = values.iter().filter_map(type_name).collect();
    types.sort();
    types.dedup();
    (!types.is_empty()).then(|| types.join(" | "))
}

fn type_name(value: &Seen) -> Option<String> {
    Some(match value {
        Seen::Shader(ty, _) => ty.to_string(),
        Seen::Plain(text) if text.starts_with('"') => "string".into(),
        Seen::Plain(text) if text == "true" || text == "false" => "boolean".into(),
        Seen::Plain(_) => "number".into(),
        Seen::Fields(fields) => {
            format!("{{ {} }}", list(fields.iter().map(|(name, ty)| format!("{}: {ty}", name.escape_debug())), 16))
        }
        Seen::Resource(_) | Seen::Other => return None,
    })
}

pub(super) fn shader_types(values: &[Seen]) -> impl Iterator<Item = Type> {
    values.iter().filter_map(|value| if let Seen::Shader(ty, _) = value { Some(*ty) } else { None })
}

/// The values, if all of them are known at load time.
pub(super) fn constants(values: &[Seen]) -> Option<Vec<String>> {
    let text = |value: &Seen| match value {
        Seen::Shader(_, constant) => constant.as_ref().map(constant_text),
        Seen::Plain(text) => Some(text.clone()),
        _ => None,
    };
    values.iter().map(text).collect()
}

pub(super) fn constant_text(constant: &Constant) -> String {
    let numbers = constant.to_string().replace(',', ", ");
    if constant.ty().components() > 1 { format!("({numbers})") } else { numbers }
}

pub(super) fn short_list(items: Vec<String>) -> String {
    list(items.into_iter(), MOST_LISTED)
}

pub(super) fn list(items: impl Iterator<Item = String>, most: usize) -> String {
    let mut items: Vec<_> = items.take(most + 1).collect();
    if items.len() > most {
        items[most] = "…".into();
    }
    items.join(", ")
}

/// Where a branch or a loop runs. In a function that is called several times, it can be both.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Time {
    Load,
    Gpu,
    Both,
}

impl Time {
    pub fn of_condition(values: &[Seen]) -> Self {
        Self::of(values, |value| *value == Seen::Shader(Type::BOOL, None))
    }

    pub fn of_loop(values: &[Seen]) -> Self {
        Self::of(values, |value| matches!(value, Seen::Plain(text) if text == "true"))
    }

    fn of(values: &[Seen], is_on_gpu: impl Fn(&Seen) -> bool) -> Self {
        match values.iter().filter(|value| is_on_gpu(value)).count() {
            0 => Self::Load,
            count if count == values.len() => Self::Gpu,
            _ => Self::Both,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Load => "load time",
            Self::Gpu => "GPU",
            Self::Both => "load time | GPU",
        }
    }
}

/// Markdown that shows a user's text as it is.
pub(super) fn code(text: &str) -> String {
    let text = text.replace(char::is_control, "\u{fffd}");
    let (fence, space) = (fence(&text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{space}{text}{space}{fence}")
}

pub(super) fn code_block(text: &str) -> String {
    let fence = fence(text, 3);
    format!("{fence}luau\n{text}\n{fence}")
}

/// More backticks than the text has in a row.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}
