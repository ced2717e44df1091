//! Builds a page. Markup must be a constant, so whatever is known only at run time cannot be taken for it.

use std::fmt::Display;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;

use crate::cli::print::printable;

#[derive(Default)]
pub(super) struct Html(String);

impl Html {
    pub fn markup(&mut self, markup: &'static str) -> &mut Self {
        self.0 += markup;
        self
    }

    /// Control characters are spelled out, as on the terminal.
    pub fn text(&mut self, text: impl Display) -> &mut Self {
        for letter in printable(&text.to_string()).chars() {
            match letter {
                '&' => self.0 += "&amp;",
                '<' => self.0 += "&lt;",
                '>' => self.0 += "&gt;",
                _ => self.0.push(letter),
            }
        }
        self
    }

    /// Unlike text, a number may stand in an attribute.
    pub fn number(&mut self, number: usize) -> &mut Self {
        self.0 += &number.to_string();
        self
    }

    pub fn base64(&mut self, bytes: &[u8]) -> &mut Self {
        STANDARD.encode_string(bytes, &mut self.0);
        self
    }

    /// An element that holds only text. `class` may be empty.
    pub fn element(&mut self, tag: &'static str, class: &'static str, text: impl Display) -> &mut Self {
        self.markup("<").markup(tag);
        if !class.is_empty() {
            self.markup(" class=\"").markup(class).markup("\"");
        }
        self.markup(">").text(text).markup("</").markup(tag).markup(">")
    }

    pub fn finish(self) -> String {
        self.0
    }
}
