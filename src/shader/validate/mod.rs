//! Finds every mistake in a program, once.

mod interface;
mod stages;
mod uniformity;

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::{ExpressionId, Program, Usage, ValidationError, ValidationErrorKind};
use crate::source::SourceOrigin;

/// A program with no mistakes, and what the lowering needs to know about it.
#[derive(Debug)]
pub struct ValidProgram<'a> {
    pub(super) program: &'a Program,
    pub(super) usage: Arc<Usage>,
    /// The samples that cannot choose a mip, and whose textures have only one.
    pub(super) at_level_zero: HashSet<ExpressionId>,
}

impl Program {
    /// Checks the declarations, and all that the stages reach.
    pub fn validate(&self) -> Result<ValidProgram<'_>, Vec<ValidationError>> {
        let usage = self.usage();
        let mut report = Report { program: self, errors: Vec::new() };
        interface::check_declarations(&mut report);
        report.live_mistakes();
        stages::check(&mut report, &usage);
        interface::check_stages(&mut report, &usage);
        let at_level_zero = uniformity::check(&mut report, &usage);
        if report.errors.is_empty() {
            Ok(ValidProgram { program: self, usage, at_level_zero })
        } else {
            Err(report.errors)
        }
    }
}

struct Report<'a> {
    program: &'a Program,
    errors: Vec<ValidationError>,
}

impl Report<'_> {
    fn at(&mut self, origin: Option<&SourceOrigin>, kind: ValidationErrorKind, related: Option<&SourceOrigin>) {
        self.errors.push(ValidationError { kind, origin: origin.cloned(), related: related.cloned() });
    }

    fn node(&mut self, id: ExpressionId, kind: ValidationErrorKind, related: Option<ExpressionId>) {
        let program = self.program;
        self.at(program.origin(id), kind, related.and_then(|related| program.origin(related)));
    }

    fn live_mistakes(&mut self) {
        if !self.program.errors.is_empty() {
            let live = BTreeSet::from_iter(self.program.live());
            // A statement outside any stage is never live, but is a mistake all the same.
            let counts = |id, kind: &_| live.contains(id) || matches!(kind, ValidationErrorKind::OutsideStage { .. });
            self.errors.extend(
                self.program
                    .errors
                    .iter()
                    .filter(|(id, error)| counts(*id, &error.kind))
                    .map(|(_, error)| error.clone()),
            );
        }
    }
}
