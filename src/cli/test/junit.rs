//! Verdicts as JUnit XML, with a suite for each file.
//!
//! The XML writer escapes markup, but lets through characters that XML forbids. So every text goes through [`printable`].

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use crate::cli::print::printable;
use crate::corpus::{Status, Verdict};
use crate::source::{Code, Diagnostic, Report};

pub(super) fn report(verdicts: &[&Verdict]) -> Result<String, Diagnostic> {
    let mut report = quick_junit::Report::new("jess");
    report.set_time(verdicts.iter().map(|verdict| verdict.time).sum());
    report.add_test_suites(verdicts.chunk_by(|first, second| first.file == second.file).map(suite));
    report
        .to_string()
        .map_err(|error| Diagnostic::error(Code::CannotWrite, format!("cannot make the JUnit report: {error}")))
}

fn suite(verdicts: &[&Verdict]) -> TestSuite {
    let mut suite = TestSuite::new(printable(&verdicts[0].file));
    suite
        .set_time(verdicts.iter().map(|verdict| verdict.time).sum())
        .add_test_cases(verdicts.iter().copied().map(case));
    suite
}

fn case(verdict: &Verdict) -> TestCase {
    let mut case = TestCase::new(printable(verdict.unit.as_ref().unwrap_or(&verdict.file)), status(verdict));
    case.set_classname(printable(&verdict.file)).set_time(verdict.time);
    if !verdict.printed.is_empty() {
        case.set_system_out(printable(&verdict.printed.join("\n")));
    }
    case
}

fn status(verdict: &Verdict) -> TestCaseStatus {
    let (mut status, message) = match verdict.status() {
        Status::Passed => return TestCaseStatus::success(),
        Status::Skipped => (TestCaseStatus::skipped(), verdict.skipped.clone()),
        Status::Failed => {
            let first = verdict.diagnostics.iter().find(|diagnostic| diagnostic.is_error());
            (TestCaseStatus::non_success(NonSuccessKind::Failure), first.map(|error| Report::Short.format(error)))
        }
    };
    let details: Vec<_> = verdict.diagnostics.iter().map(|diagnostic| Report::Human.format(diagnostic)).collect();
    status.set_message(printable(&message.unwrap_or_default())).set_description(printable(&details.join("\n\n")));
    status
}
