//! Diagnostics as the window shows them. Lines wrap, and every place is a link to the editor.

use std::ops::Range;

use egui::{Align2, Area, Color32, Context, Id, Label, Rect, RichText, ScrollArea, Sense, Ui, Vec2, pos2, vec2};

use super::theme;
use crate::source::{Diagnostic, Report, SourceOrigin, other_places, token};

const MARGIN: f32 = 8.0;
/// The window shows no more than this many. The terminal gets them all.
const MOST_DIAGNOSTICS: usize = 20;
/// The most characters that are quoted on each side of a token, and of the token itself.
const MOST_QUOTED: usize = 200;

/// Shows errors or warnings. They keep to the top of the viewport, so that most of the last good picture shows.
pub(super) fn show_card(context: &Context, viewport: Rect, diagnostics: &[Diagnostic]) {
    let card = theme::card(color(&diagnostics[0]));
    let room =
        vec2(viewport.width() - MARGIN, viewport.height() * 0.45) - Vec2::splat(MARGIN) - card.total_margin().sum();
    let area = Area::new(Id::unique("diagnostics")).fixed_pos(viewport.min + Vec2::splat(MARGIN));
    area.constrain(false).fade_in(false).show(context, |ui| {
        card.show(ui, |ui| {
            let room = room.max(Vec2::splat(1.0));
            ui.set_max_size(room);
            let scroll = ScrollArea::vertical().auto_shrink([false, true]);
            scroll.max_height(room.y).min_scrolled_height(room.y).show(ui, |ui| show_list(ui, diagnostics));
        });
    });
}

pub(super) fn show_list(ui: &mut Ui, diagnostics: &[Diagnostic]) {
    for (index, diagnostic) in diagnostics.iter().take(MOST_DIAGNOSTICS).enumerate() {
        if index > 0 {
            ui.separator();
        }
        show_diagnostic(ui, diagnostic);
    }
    if diagnostics.len() > MOST_DIAGNOSTICS {
        theme::hint(ui, format!("and {} more", diagnostics.len() - MOST_DIAGNOSTICS));
    }
}

fn color(diagnostic: &Diagnostic) -> Color32 {
    if diagnostic.is_error() { theme::ERROR } else { theme::WARNING }
}

fn show_diagnostic(ui: &mut Ui, diagnostic: &Diagnostic) {
    let (headline, color) = (Report::Short.format(diagnostic), color(diagnostic));
    match &diagnostic.origin {
        Some(origin) => {
            let rest = headline.strip_prefix(&theme::place(origin)).unwrap_or(&headline);
            show_place(ui, origin, rest, color);
        }
        None => show_text(ui, &headline, color),
    }
    for (origin, message) in other_places(diagnostic) {
        show_place(ui, origin, &format!(": {message}"), theme::FAINT);
    }
    if let Some((_, rest)) = diagnostic.message.split_once('\n') {
        show_text(ui, &format!("note: {rest}"), theme::TEXT);
    }
    if let Some(help) = &diagnostic.help {
        show_text(ui, &format!("help: {help}"), theme::VALUE);
    }
}

fn show_text(ui: &mut Ui, text: &str, color: Color32) {
    ui.add(Label::new(RichText::new(text).monospace().color(color)).wrap());
}

/// Shows a link with some words after it, and then the line that it points at.
fn show_place(ui: &mut Ui, origin: &SourceOrigin, words: &str, color: Color32) {
    ui.scope(|ui| {
        (ui.spacing_mut().item_spacing, ui.spacing_mut().interact_size.y) = (Vec2::ZERO, 0.0);
        ui.horizontal_wrapped(|ui| {
            theme::link(ui, origin);
            show_text(ui, words, color);
        });
    });
    show_quote(ui, origin, color);
}

/// Quotes an origin's line, wrapped, with carets under each row that holds a part of its token.
pub(super) fn show_quote(ui: &mut Ui, origin: &SourceOrigin, color: Color32) {
    let Some((text, marked)) = origin.source_line().map(|line| excerpt(line, origin.column)) else { return };
    let (painter, font, corner) = (ui.painter().clone(), theme::code_font(), ui.cursor().min);
    let number = painter.text(corner, Align2::LEFT_TOP, format!("{:>3} ", origin.line), font.clone(), theme::FAINT);
    let left = number.right() + 8.0;
    let width = (ui.available_width() - (left - corner.x) - 10.0).max(40.0);
    let wrapped = painter.layout(text, font.clone(), theme::TEXT, width);
    let (mut top, mut first) = (corner.y, 0);
    for row in &wrapped.rows {
        top = painter.text(pos2(left, top), Align2::LEFT_TOP, row.text(), font.clone(), theme::TEXT).bottom();
        let mut bottom = top;
        for (_, glyph) in (first..).zip(&row.glyphs).filter(|(index, _)| marked.contains(index)) {
            let under = pos2(left + glyph.pos.x, top);
            bottom = painter.text(under, Align2::LEFT_TOP, '^', font.clone(), color).center().y + 2.0;
        }
        (top, first) = (bottom, first + row.glyphs.len());
    }
    painter.vline(number.right(), corner.y..=top, (1.0, theme::LINE));
    ui.allocate_exact_size(vec2(ui.available_width(), top - corner.y), Sense::hover());
}

/// The part of a line that is quoted, and which of its characters are the token at a column.
fn excerpt(line: &str, column: u32) -> (String, Range<usize>) {
    let line = line.trim_start_matches('\u{feff}');
    let token = token(line, column);
    let (before, after) = (line[..token.start].trim_start(), line[token.end..].trim_end());
    let cut = |text: &str| match text.char_indices().nth(MOST_QUOTED) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    };
    let before = match before.char_indices().nth_back(MOST_QUOTED) {
        Some((start, _)) => format!("…{}", &before[start..]),
        None => before.to_owned(),
    };
    // Past the end of a line there is no token, so the caret goes under a space.
    let marked = if token.is_empty() { " ".to_owned() } else { cut(&line[token]) };
    let start = before.chars().count();
    let text = [before, marked.clone(), cut(after)].concat().replace(char::is_control, " ");
    (text, start..start + marked.chars().count())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked(line: &str, column: u32) -> String {
        let (text, marked) = excerpt(line, column);
        assert!(text.chars().count() <= 3 * MOST_QUOTED + 4);
        text.chars().take(marked.end).skip(marked.start).collect()
    }

    #[test]
    fn the_token_stays_marked_whatever_comes_before_it() {
        assert_eq!(marked("\u{feff}\tlocal é = dot(a)", 12), "dot");
        assert_eq!(marked(&format!("{0} dot {0}", "é".repeat(5000)), 5002), "dot");
        assert_eq!(marked("  whole line ", 0), "whole line");
        assert_eq!(marked("x =", 4), " ");
    }
}
