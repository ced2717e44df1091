//! Results as lines on stdout.

use super::suite::{Summary, share_of_lines};
use crate::cli::{Outcome, print};
use crate::corpus::{Coverage, Event, Status, Verdict};

pub(super) fn show(progress: &str, verdict: &Verdict) -> Outcome {
    let line = |verb: &str, text: &str| print::line(format_args!("{progress} {verb:<7} {}", one_line(text)));
    let name = verdict.name();
    match (verdict.status(), &verdict.skipped) {
        (Status::Failed, _) => line("FAILED", &name)?,
        (_, Some(reason)) => line("skipped", &format!("{name} ({reason})"))?,
        _ => line("ok", &name)?,
    }
    verdict.printed.iter().for_each(print::note);
    print::diagnostics(&verdict.diagnostics);
    for (event, path) in &verdict.events {
        let path = path.to_string_lossy();
        match event {
            Event::Wrote => line("wrote", &path)?,
            Event::Adopted => line("adopted", &path)?,
            Event::Removed => line("removed", &path)?,
            Event::Ignored(reason) => line("ignored", &format!("{path} ({reason})"))?,
        }
    }
    Ok(())
}

pub(super) fn summarize(summary: &Summary, coverage: Option<&Coverage>) -> Outcome {
    if let Some(coverage) = coverage {
        print::diagnostics(&coverage.gaps);
        print::line(format_args!("\ncovered {}", share_of_lines(coverage.totals())))?;
    }
    let unused = summary.unused_goldens.iter().map(|path| path.to_string_lossy().into_owned());
    list("goldens that no test uses", unused.collect())?;
    list("failures", summary.with(Status::Failed).map(Verdict::name).collect())?;
    print::line(format_args!("\n{}", summary.totals()))
}

fn list(heading: &str, items: Vec<String>) -> Outcome {
    if !items.is_empty() {
        print::line(format_args!("\n{heading}:"))?;
    }
    items.iter().try_for_each(|item| print::line(format_args!("    {}", one_line(item))))
}

/// Keeps a name or a reason from starting a line of its own, which could pass for a result.
fn one_line(text: &str) -> String {
    text.replace('\n', " ")
}
