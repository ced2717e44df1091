//! The page that `--report` writes.
//!
//! It is one file with its pictures inside. So it opens from anywhere, and one rename replaces the whole of an earlier
//! report. Names and messages come from scripts: they go into the page only through [`Html::text`], and never into its
//! script, its style or an attribute.

mod coverage;
mod difference;
mod html;

use std::path::Path;

use self::difference::Room;
use self::html::Html;
use super::suite::Summary;
use crate::corpus::{Coverage, Status, Verdict};
use crate::source::Report;

/// Shows that a page is a report, and may be replaced. Every later release must recognise it.
pub(super) const MARK: &str = r#"<meta name="generator" content="jess test">"#;

const HEAD: &str = r#"
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
"#;

/// Covered files within `base` are named from there.
pub(super) fn write(summary: &Summary, coverage: Option<&Coverage>, base: &Path) -> String {
    let mut html = Html::default();
    html.markup("<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n").markup(MARK).markup(HEAD);
    html.element("title", "", format_args!("jess test: {}", summary.totals()));
    html.markup("<style>\n").markup(include_str!("page.css")).markup("</style>\n");

    let failures: Vec<_> = summary.with(Status::Failed).collect();
    html.element("h1", if failures.is_empty() { "passed" } else { "failed" }, summary.totals());
    contents(&mut html, &failures);
    let mut room = Room::default();
    for (index, verdict) in failures.iter().enumerate() {
        failure(&mut html, index, verdict, &mut room);
    }
    unused_goldens(&mut html, summary);
    if let Some(coverage) = coverage {
        coverage::write(&mut html, coverage, base);
    }
    folded_list(&mut html, "Skipped", summary.with(Status::Skipped));
    folded_list(&mut html, "Passed", summary.with(Status::Passed));
    html.markup("<script type=\"module\">\n").markup(include_str!("page.js")).markup("</script>\n");
    html.finish()
}

fn contents(html: &mut Html, failures: &[&Verdict]) {
    if failures.len() < 2 {
        return;
    }
    html.markup("<nav><ol>\n");
    for (index, verdict) in failures.iter().enumerate() {
        html.markup("<li><a href=\"#failure-").number(index).markup("\">").text(verdict.name()).markup("</a></li>\n");
    }
    html.markup("</ol></nav>\n");
}

fn failure(html: &mut Html, index: usize, verdict: &Verdict, room: &mut Room) {
    html.markup("<section class=\"failure\" id=\"failure-").number(index).markup("\">\n");
    html.element("h2", "", verdict.name());
    messages(html, verdict);
    for difference in &verdict.differences {
        difference::write(html, difference, room);
    }
    html.markup("</section>\n");
}

fn messages(html: &mut Html, verdict: &Verdict) {
    if !verdict.printed.is_empty() {
        html.element("pre", "printed", verdict.printed.join("\n"));
    }
    for diagnostic in verdict.diagnostics.iter() {
        let class = if diagnostic.is_error() { "error" } else { "warning" };
        html.element("pre", class, Report::Human.format(diagnostic));
    }
}

fn unused_goldens(html: &mut Html, summary: &Summary) {
    if summary.unused_goldens.is_empty() {
        return;
    }
    html.markup("<section id=\"unused\">\n<h2>Goldens that no test uses</h2>\n<ul>\n");
    for path in &summary.unused_goldens {
        html.element("li", "", path.display());
    }
    html.markup("</ul>\n</section>\n");
}

fn folded_list<'a>(html: &mut Html, heading: &'static str, verdicts: impl Iterator<Item = &'a Verdict>) {
    let verdicts: Vec<_> = verdicts.collect();
    if verdicts.is_empty() {
        return;
    }
    html.markup("<details class=\"tests\">").element("summary", "", format_args!("{heading}: {}", verdicts.len()));
    html.markup("<ul>\n");
    for verdict in verdicts {
        html.markup("<li>").text(verdict.name());
        if let Some(reason) = &verdict.skipped {
            html.element("span", "remark", format_args!(" ({reason})"));
        }
        messages(html, verdict);
        html.markup("</li>\n");
    }
    html.markup("</ul></details>\n");
}
