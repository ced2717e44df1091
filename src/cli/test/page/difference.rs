//! The two sides of a failed comparison, as markup. `page.js` adds the wipe, the zoom and the choice of view.

use std::time::Duration;

use similar::{ChangeTag, TextDiff};

use super::html::Html;
use crate::corpus::{Difference, Pictures, Png, Sides};

/// Browsers struggle with a page that holds more PNG than this.
const MOST_PICTURE_BYTES: usize = 128 << 20;
const MOST_DIFF_LINES: usize = 2000;
/// After this long, a diff settles for more changed lines than the fewest.
const DIFF_TIME: Duration = Duration::from_secs(1);

/// How many more bytes of pictures the page takes.
pub(super) struct Room(usize);

impl Default for Room {
    fn default() -> Self {
        Self(MOST_PICTURE_BYTES)
    }
}

pub(super) fn write(html: &mut Html, difference: &Difference, room: &mut Room) {
    html.element("h3", "", format_args!("Compared with {}", difference.name));
    match &difference.sides {
        Sides::Texts { expected, actual } => texts(html, expected, actual),
        Sides::Pictures(found) if found.bytes() <= room.0 => {
            room.0 -= found.bytes();
            pictures(html, found);
        }
        Sides::Pictures(_) | Sides::Dropped => {
            html.element("p", "remark", "The page has no room for these pictures. The message says where they are.");
        }
    }
}

fn pictures(html: &mut Html, Pictures { views, highlighted }: &Pictures) {
    html.markup("<div class=\"comparison\">\n");
    if views.iter().all(|view| view.expected.is_none()) {
        html.element("p", "remark", "There is no expected picture to show.");
    }
    html.markup("<div class=\"panes\">\n");
    for view in views {
        html.markup("<div class=\"view\">").element("span", "name", &view.name);
        if let Some(expected) = &view.expected {
            figure(html, "expected", expected);
        }
        figure(html, "actual", &view.actual);
        html.markup("</div>\n");
    }
    if let Some(highlighted) = highlighted {
        figure(html, "difference", highlighted);
    }
    html.markup("</div>\n</div>\n");
}

fn figure(html: &mut Html, role: &'static str, png: &Png) {
    let [width, height] = png.size.map(|side| side as usize);
    html.markup("<figure class=\"").markup(role).markup("\">");
    html.element("figcaption", "", format_args!("{role}, {width}x{height}"));
    html.markup("<div class=\"pane\"><img alt=\"").markup(role);
    html.markup("\" width=\"").number(width).markup("\" height=\"").number(height);
    html.markup("\" src=\"data:image/png;base64,").base64(&png.bytes).markup("\"></div></figure>\n");
}

fn texts(html: &mut Html, expected: &str, actual: &str) {
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(expected, actual);
    let mut lines = Vec::new();
    for hunk in diff.unified_diff().iter_hunks() {
        lines.push(("remark", hunk.header().to_string()));
        for change in hunk.iter_changes() {
            let class = match change.tag() {
                ChangeTag::Delete => "removed",
                ChangeTag::Insert => "added",
                ChangeTag::Equal => "",
            };
            lines.push((class, format!("{}{}", change.tag(), change.value().trim_end_matches('\n'))));
        }
    }
    html.markup("<pre class=\"diff\">");
    for (class, line) in lines.iter().take(MOST_DIFF_LINES) {
        html.element("span", class, line);
    }
    if lines.len() > MOST_DIFF_LINES {
        html.element("span", "remark", format_args!("({} more lines)", lines.len() - MOST_DIFF_LINES));
    }
    html.markup("</pre>\n");
}
