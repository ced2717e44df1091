//! Tells a list from the tables that only look like one. Luau's `#` and `ipairs` would skip parts of those.

use mlua::{Table, Value};

/// `None` if the table's keys are just 1, 2, 3 and so on. Otherwise, what the table is, as in "a list that starts at 0".
pub(crate) fn not_a_list(table: &Table) -> Option<String> {
    let length = table.sequence_values::<Value>().count();
    // Of several faults the least is reported, since a table's order is arbitrary and a message should not be.
    let fault = table.pairs::<Value, Value>().flatten().filter_map(|(key, _)| stray(&key, length)).min()?;
    Some(match fault {
        Stray::Zero => "a list that starts at 0: a Luau list starts at 1".into(),
        Stray::PastGap => format!("a list with a gap at item {}", length + 1),
        Stray::Name(name) => format!("a table with the key {name:?}"),
        Stray::Other => "a table with a key that is not a position from 1".into(),
    })
}

/// A key that does not belong in a list.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Stray {
    Zero,
    PastGap,
    Name(String),
    Other,
}

/// `length` is the number of items before the first gap.
fn stray(key: &Value, length: usize) -> Option<Stray> {
    if let Some(name) = key.as_string().filter(|name| name.as_bytes().len() <= 64) {
        return Some(Stray::Name(name.to_string_lossy()));
    }
    let number = key.as_number().or(key.as_integer().map(|number| number as f64));
    match number.filter(|number| number.fract() == 0.0 && *number >= 0.0) {
        Some(0.0) => Some(Stray::Zero),
        Some(position) => (position > length as f64).then_some(Stray::PastGap),
        None => Some(Stray::Other),
    }
}
