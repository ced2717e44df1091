//! A fragment's values, laid out by source line.

use std::fmt;

use crate::shader::instrument::{Record, Recorded};
use crate::shader::{Constant, ExpressionId, ExpressionKind, Program};
use crate::source::{SourceOrigin, token};

/// How many values the text shows for one expression that Luau built many times.
const MOST_REPEATS: usize = 4;

/// What a pass did at one pixel.
#[derive(Clone, Debug)]
pub(crate) struct Probe {
    pub pass: String,
    pub pixel: [u32; 2],
    pub fate: Fate,
    /// The fragment's value for each colour target.
    pub outputs: Vec<Constant>,
    /// Sorted by file and then by line. The `@jess` modules come last.
    pub lines: Vec<Line>,
}

/// What became of the fragment that is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fate {
    Drawn,
    Hidden,
    Discarded,
    NotCovered,
}

#[derive(Clone, Debug)]
pub(crate) struct Line {
    pub origin: SourceOrigin,
    /// Sorted by column, and then in the order that the script built them.
    pub readings: Vec<Reading>,
}

#[derive(Clone, Debug)]
pub(crate) struct Reading {
    pub expression: ExpressionId,
    pub column: u32,
    /// The variable that takes the value, or else the name or operator at that column.
    pub label: String,
    pub value: Constant,
    /// The iteration of the innermost loop that the value was computed in.
    pub iteration: Option<u32>,
}

impl Probe {
    pub(super) fn new(pass: String, pixel: [u32; 2], fate: Fate, program: &Program, record: Option<&Record>) -> Self {
        let values = record.iter().flat_map(|record| &record.values);
        let mut placed: Vec<_> = values.filter_map(|reading| Some((program.origin(reading.0)?, reading))).collect();
        placed.sort_by_key(|(origin, _)| {
            (origin.file.name.starts_with('@'), &origin.file.name, origin.line, origin.column)
        });
        let line = |readings: &[(&SourceOrigin, &Recorded)]| {
            let text = readings[0].0.source_line().unwrap_or_default();
            let reading = |&(origin, &(expression, value, iteration)): &(&SourceOrigin, _)| Reading {
                expression,
                column: origin.column,
                label: label(program, expression, text, origin.column),
                value,
                iteration,
            };
            let mut shown: Vec<_> = readings.iter().map(reading).collect();
            // `x ^ 4` is two multiplications at one column, and only the last is its value.
            shown.dedup_by(|next, step| {
                let is_step = text[token(text, step.column.max(1))] == *"^"
                    && step.column == next.column
                    && program[next.expression].operands.contains(&step.expression);
                if is_step {
                    std::mem::swap(next, step);
                }
                is_step
            });
            shown.dedup_by_key(|reading| (reading.column, reading.value, reading.iteration));
            Line { origin: readings[0].0.clone(), readings: shown }
        };
        let lines =
            placed.chunk_by(|(a, _), (b, _)| a.line == b.line && a.file.name == b.file.name).map(line).collect();
        Self { pass, pixel, fate, outputs: record.and_then(|record| record.outputs.clone()).unwrap_or_default(), lines }
    }
}

fn label(program: &Program, expression: ExpressionId, line: &str, column: u32) -> String {
    if let Some(name) = program.variable_name(expression) {
        return name.to_owned();
    }
    // Reading a variable or a loop's counter has no token of its own. It has the place of whatever uses the value.
    if let (ExpressionKind::Get, &[read]) = (&program[expression].kind, &program[expression].operands[..]) {
        return if program[read].kind == ExpressionKind::Loop { "counter" } else { "variable" }.into();
    }
    line[token(line, column.max(1))].to_owned()
}

fn text(value: &Constant) -> String {
    format!("{value:?}").replace(',', ", ")
}

impl Reading {
    pub fn text(&self) -> String {
        text(&self.value) + &self.iteration.map_or_else(String::new, |iteration| format!(" in iteration {iteration}"))
    }

    pub fn is_finite(&self) -> bool {
        self.value.numbers().all(f64::is_finite)
    }
}

impl fmt::Display for Fate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Drawn => "the pass draws this pixel",
            Self::Hidden => "the pass shades this pixel, but a depth, stencil or alpha test drops it",
            Self::Discarded => "the pass discards this pixel",
            Self::NotCovered => "the pass draws nothing at this pixel",
        })
    }
}

impl fmt::Display for Probe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "pass \"{}\", pixel {},{}: {}", self.pass, self.pixel[0], self.pixel[1], self.fate)?;
        for (index, output) in self.outputs.iter().enumerate() {
            write!(f, "\noutput {index} = {}", text(output))?;
        }
        for lines in self.lines.chunk_by(|a, b| a.origin.file.name == b.origin.file.name) {
            write!(f, "\n\n{}", lines[0].origin.file.name)?;
            lines.iter().try_for_each(|line| write!(f, "\n{line}"))?;
        }
        Ok(())
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.origin.line;
        write!(f, "{line:>5} | {}", self.origin.source_line().unwrap_or_default().trim())?;
        for repeats in self.readings.chunk_by(|a, b| a.column == b.column) {
            let place = format!("{line}:{}", repeats[0].column);
            for reading in repeats.iter().take(MOST_REPEATS) {
                write!(f, "\n      |     {place:<8} {} = {}", reading.label, reading.text())?;
            }
            if repeats.len() > MOST_REPEATS {
                write!(f, "\n      |     {place:<8} and {} more", repeats.len() - MOST_REPEATS)?;
            }
        }
        Ok(())
    }
}
