//! Each file's totals, which open to show its source.

use std::path::Path;

use super::html::Html;
use crate::cli::test::suite::share_of_lines;
use crate::corpus::{Coverage, FileCoverage, LineCoverage};
use crate::source::Report;

/// Past this many lines, a page gets slow to open. Later files then show only their totals.
const MOST_LINES: usize = 200_000;

const LEGEND: &str = r#"<p class="legend">
<span class="covered">covered</span>
<span class="missed">never run</span>
<span class="unreached">built, but the GPU never ran it</span>
</p>
"#;

/// Files within `base` are named from there.
pub(super) fn write(html: &mut Html, coverage: &Coverage, base: &Path) {
    html.markup("<section id=\"coverage\">\n");
    html.element("h2", "", format_args!("Coverage: {}", share_of_lines(coverage.totals()))).markup(LEGEND);
    for gap in &coverage.gaps {
        html.element("pre", "warning", Report::Human.format(gap));
    }
    let mut room = MOST_LINES;
    for (path, file) in &coverage.files {
        html.markup("<details class=\"file\">");
        totals(html, path.strip_prefix(base).unwrap_or(path), file);
        match room.checked_sub(file.text.lines().count()) {
            Some(left) => {
                room = left;
                source(html, file);
            }
            None => _ = html.element("p", "remark", "The page has no room for this file. The LCOV file has its lines."),
        }
        html.markup("</details>\n");
    }
    html.markup("</section>\n");
}

fn totals(html: &mut Html, name: &Path, file: &FileCoverage) {
    let (covered, all) = file.totals();
    html.markup("<summary><meter value=\"").number(covered).markup("\" max=\"").number(all).markup("\"></meter>");
    html.text(name.display()).element("span", "remark", share_of_lines((covered, all)));
    let unreached = file.lines.values().filter(|line| line.hits == 0 && line.is_on_gpu).count();
    if unreached > 0 {
        html.element("span", "unreached", format_args!("{unreached} not run by the GPU"));
    }
    html.markup("</summary>");
}

/// A line's state is given in words as well as in colour.
fn source(html: &mut Html, file: &FileCoverage) {
    html.markup("<pre class=\"source\">");
    for (text, number) in file.text.lines().zip(1..) {
        let (class, count) = match file.lines.get(&number) {
            None => ("", String::new()),
            Some(LineCoverage { hits: 0, is_on_gpu: true }) => ("unreached", "GPU 0".to_owned()),
            Some(LineCoverage { hits: 0, .. }) => ("missed", "0".to_owned()),
            Some(LineCoverage { hits, .. }) => ("covered", hits.to_string()),
        };
        html.markup("<span class=\"").markup(class).markup("\">");
        html.element("span", "gutter", format_args!("{number:>5} {count:>7}")).text(text).markup("</span>");
    }
    html.markup("</pre>");
}
