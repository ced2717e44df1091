//! The work that a click or Find NaN asks for, which runs in the background.

use super::listing::Place;
use crate::gpu::Pixels;
use crate::host::Moment;
use crate::inspect::probe::{Assertions, NonFinite, Probe, ProbeablePass, Query};
use crate::source::Diagnostics;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Probe,
    /// Searches first, and probes what it finds.
    FindNan,
}

pub(super) struct Job {
    pub kind: Kind,
    /// The passes that can be probed.
    pub passes: Vec<ProbeablePass>,
    /// What to probe, unless a search finds something else.
    pub aim: Option<(Query, [u32; 2])>,
    /// The expression to draw over the whole frame.
    pub expression: Option<Place>,
}

pub(super) struct Findings {
    pub nan: Option<NonFinite>,
    /// Every job checks them.
    pub assertions: Result<Assertions, Diagnostics>,
    pub probe: Option<Result<Probe, Diagnostics>>,
    /// It is `None` if the probe does not have the expression.
    pub picture: Option<Pixels>,
}

impl Kind {
    pub fn status(self) -> &'static str {
        match self {
            Self::Probe => "Probing…",
            Self::FindNan => "Looking for a NaN…",
        }
    }
}

impl Job {
    pub fn run(mut self, moment: &Moment) -> Result<Findings, Diagnostics> {
        let nan = if self.kind == Kind::FindNan { moment.find_nan()? } else { None };
        if let Some(found) = nan.as_ref().filter(|found| self.passes.iter().any(|pass| pass.name == found.pass)) {
            let earlier = self.aim.take().map(|(query, _)| query).filter(|query| query.pass == found.pass);
            self.aim = Some((earlier.unwrap_or(Query { pass: found.pass.clone(), iteration: None }), found.pixel));
        }
        let mut picture = None;
        let probe = self.aim.map(|(query, pixel)| {
            let probe = moment.probe(&query, pixel)?;
            let reading = self.expression.and_then(|place| place.find(&probe));
            picture = reading.map(|reading| moment.probe_picture(&query, reading.expression)).transpose()?;
            Ok(probe)
        });
        Ok(Findings { nan, assertions: moment.check_assertions(), probe, picture })
    }
}
