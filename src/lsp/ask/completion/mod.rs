//! Completion.
//!
//! The text seldom parses while it is being typed. So the word at the cursor is replaced, the line is repaired, and
//! that text is run. If it does not reach the cursor, what an earlier text showed is used instead.

mod members;
mod repair;

use std::ops::Range;
use std::path::PathBuf;

use lsp_types::{CompletionItem, CompletionItemKind, CompletionItemTextEdit, CompletionList, TextEdit};

use super::context::{is_required, key_of, kind_named, table_of_key};
use super::insight::Insight;
use super::names::NameKind;
use crate::lsp::documents::Document;
use crate::lsp::job::Job;
use crate::lsp::text::{Kind, Text, Tokens};
use crate::source::Inquiry;

pub(super) struct Completion<'a> {
    pub job: &'a Job,
    pub document: &'a Document,
    pub entries: &'a [PathBuf],
    pub earlier: Option<&'a Insight>,
}

struct Offer {
    label: String,
    /// What is written in place of the word.
    text: String,
    detail: Option<String>,
    kind: CompletionItemKind,
}

impl Completion<'_> {
    pub fn at(&self, cursor: usize) -> Option<CompletionList> {
        let tokens = Tokens::new(&self.document.text.content);
        let last = tokens.first_from(cursor).checked_sub(1).filter(|_| !tokens.is_in_comment(cursor))?;
        let touches = tokens.bytes(last).end >= cursor;
        if let Some((inside, is_closed)) = tokens.inside(last).filter(|(inside, _)| cursor <= inside.end) {
            let word = inside.start..if is_closed { inside.end } else { cursor };
            return self.list(self.strings(&tokens, last, word.clone(), is_closed)?, word, false);
        }
        let is_word = touches && (tokens.is(last, Kind::Name) || tokens.is(last, Kind::Keyword));
        let (word, before) = if is_word { (tokens.bytes(last), last.checked_sub(1)?) } else { (cursor..cursor, last) };
        match tokens.word(before) {
            // Longer swizzles are offered as the word grows, so the editor has to ask again.
            "." => self.list(self.members(&tokens, before, word.clone())?, word, true),
            "{" | "," | ";" => self.list(self.keys(word.clone())?, word, false),
            _ => None,
        }
    }

    fn list(&self, offers: Vec<Offer>, word: Range<usize>, is_incomplete: bool) -> Option<CompletionList> {
        let range = self.document.text.range(word);
        let item = |(position, Offer { label, text, detail, kind })| CompletionItem {
            label,
            detail,
            kind: Some(kind),
            sort_text: Some(format!("{position:04}")),
            text_edit: Some(CompletionItemTextEdit::TextEdit(TextEdit { range, new_text: text })),
            ..Default::default()
        };
        let items: Vec<_> = offers.into_iter().enumerate().map(item).collect();
        (!items.is_empty()).then(|| CompletionList { is_incomplete, items, ..Default::default() })
    }

    /// The document's text with some bytes replaced.
    fn replaced(&self, bytes: Range<usize>, new: &str) -> String {
        let text = &self.document.text.content;
        [&text[..bytes.start], new, &text[bytes.end..]].concat()
    }

    /// Runs the entry files with another text for the document.
    fn run(&self, text: &str, is_enough: impl Fn(&Insight) -> bool) -> Insight {
        let mut job = self.job.clone();
        job.documents.change(&self.document.uri, self.document.version, |_| Text::new(text));
        Insight::gather(&job, &self.document.key, self.entries, is_enough)
    }

    /// The words that would do where `text` has the name of an inquiry, which ends at the byte `end`. Where a
    /// technique's names of some kind would do, they come with a detail.
    fn inquire(
        &self,
        inquiry: &Inquiry,
        text: &str,
        end: usize,
        kind: Option<NameKind>,
    ) -> Vec<(String, Option<String>)> {
        let repaired = repair::repair(self.job, text, end);
        let is_enough = |insight: &Insight| match kind {
            Some(kind) => insight.named(kind).next().is_some(),
            None => !inquiry.answers().is_empty(),
        };
        let insight = repaired.map(|text| self.run(&text, is_enough)).unwrap_or_default();
        let Some(kind) = kind else { return inquiry.answers().into_iter().map(|word| (word, None)).collect() };
        let insights = std::iter::once(&insight).chain(self.earlier);
        let names = insights.flat_map(|insight| insight.named(kind)).map(|placed| &placed.name);
        let mut names: Vec<_> = names.map(|name| (name.name.clone(), Some(name.detail.clone()))).collect();
        names.retain(|(name, _)| !name.contains(inquiry.name()));
        names.sort();
        names.dedup_by(|first, second| first.0 == second.0);
        names
    }

    /// Formats, the choices of an option, modules, and the names of passes, targets and parameters.
    fn strings(&self, tokens: &Tokens, index: usize, word: Range<usize>, is_closed: bool) -> Option<Vec<Offer>> {
        let (inquiry, quote) = (Inquiry::open(), &tokens.word(index)[..1]);
        let is_module = is_required(tokens, index);
        if is_module && self.job.settings.is_beside_luau_lsp {
            return None;
        }
        let folder = tokens.text[word.clone()].rfind('/').filter(|_| is_module).map_or(0, |slash| slash + 1);
        let new = format!("{}{quote}", inquiry.name());
        let text = self.replaced(word.start + folder..word.end + usize::from(is_closed), &new);
        let words = self.inquire(&inquiry, &text, word.start + folder + new.len(), kind_named(tokens, index));
        let offer = |(label, detail): (String, Option<String>)| {
            let text = label.replace('\\', "\\\\").replace('\n', "\\n").replace(quote, &format!("\\{quote}"));
            let kind = if detail.is_some() { CompletionItemKind::Reference } else { CompletionItemKind::EnumMember };
            Offer { label, text, detail, kind: if is_module { CompletionItemKind::Module } else { kind } }
        };
        Some(words.into_iter().map(offer).collect())
    }

    /// The keys that a table of options takes, and does not have yet.
    fn keys(&self, word: Range<usize>) -> Option<Vec<Offer>> {
        let inquiry = Inquiry::open();
        let rest = self.document.text.content[word.end..].trim_start_matches([' ', '\t']);
        let has_value = rest.starts_with('=') && !rest.starts_with("==");
        let new = format!("{}{}", inquiry.name(), if has_value { "" } else { "=0 " });
        let text = self.replaced(word.clone(), &new);
        let tokens = Tokens::new(&text);
        let index = tokens.first_from(word.start);
        let table = table_of_key(&tokens, index)?;
        // What a pass can bind depends on its program, which only the inquiry takes into account.
        let kind = kind_named(&tokens, index).filter(|_| key_of(&tokens, table) != Some("bind"));
        let words = self.inquire(&inquiry, &text, word.start + new.len(), kind);

        let is_key = |&at: &usize| tokens.word(at + 1) == "=" && tokens.parent(at) == Some(table);
        let fields = table..tokens.partner(table).unwrap_or(index);
        let given: Vec<_> = fields.filter(is_key).map(|at| tokens.word(at)).collect();
        let offer = |(label, detail): (String, Option<String>)| {
            let spelled = Tokens::new(&label);
            let is_name = spelled.is(0, Kind::Name) && spelled.word(0) == label;
            let key = if is_name { label.clone() } else { format!("[{label:?}]") };
            Offer { label, text: if has_value { key } else { key + " = " }, detail, kind: CompletionItemKind::Property }
        };
        Some(words.into_iter().filter(|(word, _)| !given.contains(&word.as_str())).map(offer).collect())
    }
}
