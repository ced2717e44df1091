//! Finding the name that an author meant.

use super::inquiry::{answer, inquiry_in};

/// `: did you mean "x"?` for the candidate nearest to a misspelt name, or nothing if none is near.
/// It ends a message, so the suggestion survives in the one-line form.
pub(crate) fn did_you_mean<S: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = S>) -> String {
    if let Some(inquiry) = inquiry_in(name) {
        answer(inquiry, candidates);
        return String::new();
    }
    let letters = |text: &str| text.to_lowercase().chars().take(64).collect::<Vec<_>>();
    let typed = letters(name);
    let score = |candidate: &str| {
        let tail = candidate.rsplit('/').next().unwrap_or(candidate);
        distance(&typed, &letters(candidate)).min(distance(&typed, &letters(tail)))
    };
    candidates
        .into_iter()
        .map(|candidate| (score(candidate.as_ref()), candidate.as_ref().to_owned()))
        .filter(|(edits, _)| *edits <= typed.len().max(3) / 3)
        .min()
        .map_or_else(String::new, |(_, nearest)| format!(": did you mean \"{nearest}\"?"))
}

/// The first few names in quotes and a count of the rest, or `None` if there are no names.
#[cfg(feature = "gpu")]
pub(crate) fn list_names(names: &[&str]) -> Option<String> {
    const LISTED: usize = 12;
    let quoted: Vec<_> = names.iter().take(LISTED).map(|name| format!("\"{name}\"")).collect();
    match names.len() {
        0 => None,
        1..=LISTED => Some(quoted.join(", ")),
        count => Some(format!("{} and {} more", quoted.join(", "), count - LISTED)),
    }
}

/// Whether `tail` is `name`, or the part of it after some `/`.
pub(crate) fn has_tail(name: &str, tail: &str) -> bool {
    name.strip_suffix(tail).is_some_and(|head| head.is_empty() || head.ends_with('/'))
}

/// The position of the name that equals `tail`, or else of the only one that ends in it.
/// `kind` says what the names are, for the message.
pub(crate) fn find_by_tail<S: AsRef<str>>(kind: &str, tail: &str, names: &[S]) -> Result<usize, String> {
    let name = |index: usize| names[index].as_ref();
    let matches: Vec<_> = (0..names.len()).filter(|&index| has_tail(name(index), tail)).collect();
    match (matches.iter().find(|&&index| name(index) == tail), &matches[..]) {
        (Some(&index), _) | (None, &[index]) => Ok(index),
        (None, []) => Err(format!("no {kind} is named \"{tail}\"{}", did_you_mean(tail, names))),
        (None, _) => {
            let choices: Vec<_> = matches.into_iter().map(name).collect();
            Err(format!("\"{tail}\" is ambiguous: it could be {}", choices.join(" or ")))
        }
    }
}

/// Edits between two words, where swapping neighbours is one edit.
fn distance(a: &[char], b: &[char]) -> usize {
    let mut rows: Vec<Vec<usize>> = (0..=a.len()).map(|i| (i..=i + b.len()).collect()).collect();
    for i in 1..=a.len() {
        for j in 1..=b.len() {
            let replace = rows[i - 1][j - 1] + usize::from(a[i - 1] != b[j - 1]);
            let mut best = replace.min(rows[i - 1][j] + 1).min(rows[i][j - 1] + 1);
            if i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1] {
                best = best.min(rows[i - 2][j - 2] + 1);
            }
            rows[i][j] = best;
        }
    }
    rows[a.len()][b.len()]
}
