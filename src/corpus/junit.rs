//! Verdicts as JUnit XML, with a suite for each file.

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{Status, Verdict};
use crate::source::{Code, Diagnostic, Report};

pub(crate) fn junit(verdicts: &[Verdict]) -> Result<String, Diagnostic> {
    let mut report = quick_junit::Report::new("jess");
    report.set_time(verdicts.iter().map(|verdict| verdict.time).sum());
    report.add_test_suites(verdicts.chunk_by(|first, second| first.file == second.file).map(suite));
    report
        .to_string()
        .map_err(|error| Diagnostic::error(Code::CannotWrite, format!("cannot make the JUnit report: {error}")))
}

fn suite(verdicts: &[Verdict]) -> TestSuite {
    let mut suite = TestSuite::new(&verdicts[0].file);
    suite.set_time(verdicts.iter().map(|verdict| verdict.time).sum()).add_test_cases(verdicts.iter().map(case));
    suite
}

fn case(verdict: &Verdict) -> TestCase {
    let mut case = TestCase::new(verdict.unit.as_ref().unwrap_or(&verdict.file), status(verdict));
    case.set_classname(&verdict.file).set_time(verdict.time);
    if !verdict.printed.is_empty() {
        case.set_system_out(verdict.printed.join("\n"));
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
    status.set_message(message.unwrap_or_default()).set_description(details.join("\n\n"));
    status
}
