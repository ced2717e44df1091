//! Writes a tuned value into the script that declares it, as its default.

use std::ops::Range;
use std::path::Path;

use crate::host::Host;
use crate::inspect::write_atomically;
use crate::load::Loaded;
use crate::lua::{Form, OptionValue, WrittenDefault};
use crate::shader::{Constant, DeclarationKind, Scalar};
use crate::source::{Code, Diagnostic, SourceOrigin};

const BOM: &[u8] = "\u{feff}".as_bytes();
const COMPUTED: &str = "its default is computed, not written out";

/// The new text for some bytes of a script.
type Edit = (Range<usize>, String);

/// A default, and the value that is to replace it.
enum Change {
    Parameter(Constant, Constant),
    Option(OptionValue, OptionValue),
}

/// Replaces the literals of the default of the parameter or option with this full name, and returns their place.
/// Every other byte of the file stays as it is.
pub fn write_default(host: &Host, name: &str) -> Result<SourceOrigin, Diagnostic> {
    let refusal =
        |why: &str| Diagnostic::error(Code::CannotWrite, format!("cannot write \"{name}\" to its source: {why}"));
    let loaded = host.loaded().ok_or_else(|| refusal("no technique has loaded"))?;
    let (change, origin) = change(host, loaded, name).ok_or_else(|| refusal("the technique no longer declares it"))?;
    let (origin, text) = origin
        .and_then(|origin| Some((origin, origin.file.text.as_deref()?)))
        .ok_or_else(|| refusal("a built file keeps no source"))?;
    let path = Path::new(&origin.file.name);
    let bytes = edits(loaded, name, &change, origin, text).and_then(|edits| edited(path, text, edits));
    write_atomically(path, &bytes.map_err(|why| refusal(&why).at(origin.clone()))?)?;
    Ok(origin.clone())
}

fn change<'a>(host: &Host, loaded: &'a Loaded, name: &str) -> Option<(Change, Option<&'a SourceOrigin>)> {
    if let Some(option) = loaded.options().find(|option| option.name == name) {
        return Some((Change::Option(option.default.clone(), option.value.clone()), Some(&option.origin)));
    }
    let parameter = loaded.plan().parameters.iter().find(|parameter| parameter.name == name)?;
    Some((Change::Parameter(parameter.default, host.parameter(name)?), parameter.origin.as_ref()))
}

/// The edits, in order, or why there can be none.
fn edits(loaded: &Loaded, name: &str, change: &Change, origin: &SourceOrigin, text: &str) -> Result<Vec<Edit>, String> {
    if Path::new(&origin.file.name).starts_with("@jess") {
        return Err("it is declared in a module that is built into jess, so keep it in a preset".to_owned());
    }
    let written = WrittenDefault::find(text, origin.line, origin.column).ok_or(COMPUTED)?;
    let others: Vec<_> = declared(loaded).filter(|(other, at)| *other != name && at.file == origin.file).collect();
    let other_at = |place: (u32, u32)| others.iter().find(|(_, at)| (at.line, at.column) == place);
    if let Some((other, _)) = other_at((origin.line, origin.column)) {
        return Err(format!("the same call declares \"{other}\", whose default would change too"));
    }
    if let Some((line, _)) = written.twins.iter().find(|&&place| other_at(place).is_none()) {
        return Err(format!("it is also declared on line {line}, and the two defaults have to agree"));
    }
    let first = written.literals[0].clone();
    match (change, written.form) {
        (Change::Option(old, new), Form::Bare) => Ok(vec![(first.clone(), option(&text[first], old, new)?)]),
        (Change::Option(..), _) => Err(COMPUTED.to_owned()),
        (Change::Parameter(old, new), Form::Hex) => Ok(vec![(first.clone(), hex(&text[first], old, new)?)]),
        (Change::Parameter(old, new), _) => components(text, &written, old, new).ok_or_else(|| COMPUTED.to_owned()),
    }
}

/// Every option and parameter with its origin, including those of passes that were culled.
fn declared(loaded: &Loaded) -> impl Iterator<Item = (&str, &SourceOrigin)> {
    let passes = loaded.compiled().into_iter().flat_map(|compiled| &compiled.passes);
    let declarations = passes.flat_map(|pass| pass.program.declarations()).map(|(_, declaration)| declaration);
    let parameters = declarations.filter(|declaration| matches!(declaration.kind, DeclarationKind::Parameter { .. }));
    let planned = loaded.plan().parameters.iter().map(|parameter| (&parameter.name, &parameter.origin));
    let parameters = parameters.map(|parameter| (&parameter.name, &parameter.origin)).chain(planned);
    let options = loaded.options().map(|option| (option.name.as_str(), &option.origin));
    parameters.filter_map(|(name, origin)| Some((name.as_str(), origin.as_ref()?))).chain(options)
}

/// It is `None` unless the literals spell the old default. A script's own `vec3` may do anything with its arguments.
fn components(text: &str, written: &WrittenDefault, old: &Constant, new: &Constant) -> Option<Vec<Edit>> {
    let numbers: Vec<_> = written.literals.iter().map(|bytes| number(&text[bytes.clone()])).collect::<Option<_>>()?;
    Constant::from_numbers(old.ty(), &numbers).filter(|spelled| spelled.numbers().eq(old.numbers()))?;
    let spell = |number: f64| match new.ty().scalar() {
        // A script may not hold a large whole number that a Float would round, so that gets all its digits.
        Some(Scalar::Float) if number.abs() < 16_777_216.0 => (number as f32).to_string(),
        _ => number.to_string(),
    };
    let mut words: Vec<_> = new.numbers().map(spell).collect();
    if words.len() == numbers.len() {
        let differs = old.numbers().zip(new.numbers()).map(|(old, new)| old != new);
        let edits = written.literals.iter().cloned().zip(words).zip(differs);
        return Some(edits.filter_map(|(edit, differs)| differs.then_some(edit)).collect());
    }
    // One number stands for every component.
    if words.iter().all(|word| *word == words[0]) {
        words.truncate(1);
    }
    (written.form == Form::Flat || words.len() == 1).then(|| vec![(written.literals[0].clone(), words.join(", "))])
}

/// The value of a Luau number, with any sign.
fn number(literal: &str) -> Option<f64> {
    let digits = literal.replace(['_', ' ', '\t'], "").to_lowercase();
    let (sign, digits) = digits.strip_prefix('-').map_or((1.0, &*digits), |digits| (-1.0, digits));
    let whole = |digits: &str, radix| u64::from_str_radix(digits, radix).ok().map(|number| number as f64);
    let size = match digits.split_at_checked(2) {
        Some(("0x", digits)) => whole(digits, 16),
        Some(("0b", digits)) => whole(digits, 2),
        _ => digits.parse().ok(),
    };
    Some(sign * size?)
}

/// The nearest colour that six hex digits can give.
fn hex(literal: &str, old: &Constant, new: &Constant) -> Result<String, String> {
    let digits = |color: &Constant| {
        let encode =
            |light: f64| if light <= 0.003_130_8 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
        color.numbers().map(|light| format!("{:02x}", (encode(light) * 255.0).round() as u8)).collect::<String>()
    };
    let written = literal.trim_matches(['"', '\'', '#']);
    let doubled: String = written.chars().flat_map(|digit| [digit; 2]).collect();
    if ![written, &doubled].iter().any(|spelled| spelled.eq_ignore_ascii_case(&digits(old))) {
        return Err(COMPUTED.to_owned());
    }
    if !new.numbers().all(|light| (0.0..=1.0).contains(&light)) {
        return Err("its default is in hex digits, which cannot give a channel below 0 or above 1".to_owned());
    }
    if digits(new) == digits(old) {
        return Err("its default is in hex digits, which come no nearer to this colour".to_owned());
    }
    let is_upper = written.bytes().any(|digit| digit.is_ascii_uppercase());
    Ok(literal.replace(written, &if is_upper { digits(new).to_uppercase() } else { digits(new) }))
}

fn option(literal: &str, old: &OptionValue, new: &OptionValue) -> Result<String, String> {
    match (old, new) {
        (OptionValue::Number(old), _) if number(literal) == Some(*old) => Ok(new.to_string()),
        (OptionValue::Bool(old), _) if literal == old.to_string() => Ok(new.to_string()),
        (_, OptionValue::Text(new)) if literal.starts_with(['"', '\'', '[']) => {
            let quote = if literal.starts_with('\'') { '\'' } else { '"' };
            let escape = |letter: char| match letter {
                _ if letter == quote || letter == '\\' => format!("\\{letter}"),
                _ if letter.is_control() => letter.escape_unicode().to_string(),
                _ => letter.to_string(),
            };
            Ok(format!("{quote}{}{quote}", new.chars().map(escape).collect::<String>()))
        }
        _ => Err(COMPUTED.to_owned()),
    }
}

/// The file's bytes with the edits made, provided that it still holds the text that ran.
fn edited(path: &Path, text: &str, edits: Vec<Edit>) -> Result<Vec<u8>, String> {
    let unreadable = |error: std::io::Error| format!("the file cannot be read: {error}");
    let found = path.metadata().map_err(unreadable)?;
    if !found.is_file() || found.permissions().readonly() {
        return Err("the file is read-only".to_owned());
    }
    let mut bytes = std::fs::read(path).map_err(unreadable)?;
    if bytes.starts_with(&[0xff, 0xfe]) || bytes.starts_with(&[0xfe, 0xff]) {
        return Err("the file is UTF-16, so save it as UTF-8 first".to_owned());
    }
    let start = if bytes.starts_with(BOM) { BOM.len() } else { 0 };
    if String::from_utf8_lossy(&bytes[start..]) != text {
        return Err("the file has changed since it was loaded".to_owned());
    }
    for (range, new) in edits.into_iter().rev() {
        let [from, to] = [range.start, range.end].map(|offset| start + undecoded(&bytes[start..], offset));
        bytes.splice(from..to, new.bytes());
    }
    Ok(bytes)
}

/// The position in a file's bytes of a position in its text. They differ after a byte that is not UTF-8, such as an
/// accent in a comment that was saved as Latin-1, since the text has a replacement character for it.
fn undecoded(bytes: &[u8], mut offset: usize) -> usize {
    let mut passed = 0;
    for chunk in bytes.utf8_chunks() {
        if offset <= chunk.valid().len() {
            break;
        }
        offset -= chunk.valid().len() + char::REPLACEMENT_CHARACTER.len_utf8();
        passed += chunk.valid().len() + chunk.invalid().len();
    }
    passed + offset
}
