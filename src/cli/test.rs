//! `jess test`

mod junit;
mod page;
mod reports;
mod suite;
mod terminal;
mod watch;

use std::num::NonZero;
use std::path::PathBuf;

use clap::builder::{FalseyValueParser, PossibleValue};
use clap::{Args, ValueEnum, ValueHint};

use self::reports::Reports;
use self::suite::{Suite, Summary};
use super::outputs::OutputGuard;
use super::shared::{self, ReadFlags};
use super::watch::Results;
use super::{Failure, Outcome};
use crate::corpus::{Format, Runner, Shard, Shared, Status};
use crate::source::{Code, Diagnostic, Diagnostics};

/// The most files that run at once by default. More would gain little, since they all wait for one device, and
/// each may hold as much memory as a script can.
const MOST_JOBS: usize = 8;

#[derive(Args)]
pub struct Arguments {
    /// Cases, and folders to search for .jsl files
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// After each save, run the cases that it reaches again, until stopped
    #[arg(long)]
    watch: bool,
    /// Rewrite the goldens that differ, and create those that test.golden names
    #[arg(long, env = "JESS_BLESS", value_parser = FalseyValueParser::new())]
    bless: bool,
    /// Bless, but keep a picture from another family of adapters, and write this family's beside it
    #[arg(long)]
    bless_family: bool,
    /// Mark the goldens that jess 0.1 wrote, so that --bless may replace them
    #[arg(long)]
    adopt: bool,
    /// Create these goldens beside each technique or program that lacks them
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    add: Vec<Format>,
    /// The size of the pictures that --add png creates [default: 256x144]
    #[arg(long, value_name = "WxH", value_parser = shared::size, requires = "add")]
    size: Option<[u32; 2]>,
    /// Run only the tests whose path or name holds this text
    #[arg(long = "filter", value_name = "TEXT")]
    filters: Vec<String>,
    /// Run only the Ith of N parts of the files
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    reports: Reports,
    /// How many files to run at once [default: one for each core, up to 8]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Write every WGSL module that the tests make into this folder
    #[arg(long, value_name = "DIR", env = "JESS_WGSL_DIR", value_hint = ValueHint::DirPath)]
    keep_wgsl: Option<PathBuf>,
    #[command(flatten)]
    reads: ReadFlags,
}

impl ValueEnum for Format {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::BESIDE_TECHNIQUES
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.extension()))
    }
}

pub fn run(arguments: Arguments) -> Outcome {
    let Arguments {
        paths,
        watch,
        bless,
        bless_family,
        adopt,
        add,
        size,
        filters,
        shard,
        reports,
        jobs,
        keep_wgsl,
        reads,
    } = arguments;
    let mut outputs = OutputGuard::default();
    reports.claim(&mut outputs)?;
    let scripts = if reports.shows_coverage() { reads.scripts().counting_lines() } else { reads.scripts() };
    let runner = Runner {
        bless: bless || bless_family,
        blesses_family: bless_family,
        adopt,
        add,
        new_picture_size: size,
        shared: Shared::new(scripts).into(),
        allow_read: reads.allow_read,
        filters,
        require_gpu: std::env::var_os("CI").is_some_and(|value| !value.is_empty()),
        wgsl_folder: keep_wgsl,
        keeps_differences: reports.shows_differences(),
    };
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    let jobs = jobs.map_or(cores.min(MOST_JOBS), NonZero::get);
    let mut suite = Suite { runner, paths, shard, jobs, results: Results::default() };

    let mut errors = Diagnostics::default();
    let cases = suite.find_cases(&mut errors);
    outputs.protect(&cases)?;
    if watch {
        return watch::run(suite, reports);
    }
    if !errors.is_empty() {
        return Err(errors.into());
    }
    let cases = suite.own_share(cases);
    suite.run(&cases, |_| ())?;
    conclude(&suite, &suite.summary(&cases), &reports)
}

/// Writes the reports and prints the summary. It fails if a test has.
fn conclude(suite: &Suite, summary: &Summary, reports: &Reports) -> Outcome {
    let coverage = reports.coverage(summary);
    // The summary is printed even if a report cannot be written.
    let written = reports.write(summary, coverage.as_ref());
    terminal::summarize(summary, coverage.as_ref())?;
    written?;
    // With shards, what one filter selects may all lie in another shard.
    if suite.shard.is_none() || summary.verdicts().next().is_none() {
        refuse_idle_filters(&suite.runner.filters, summary)?;
    }
    if summary.with(Status::Failed).next().is_some() { Err(Failure::Reported) } else { Ok(()) }
}

/// Fails for a filter that selected nothing, since the test that it was meant for has not run.
fn refuse_idle_filters(filters: &[String], summary: &Summary) -> Result<(), Diagnostic> {
    let is_idle = |filter: &&str| !summary.verdicts().any(|verdict| verdict.name().contains(filter));
    let idle: Vec<_> = filters.iter().map(String::as_str).filter(is_idle).collect();
    if idle.is_empty() {
        return Ok(());
    }
    Err(Diagnostic::error(Code::Usage, format!("no test matches \"{}\"", idle.join("\" or \""))))
}
