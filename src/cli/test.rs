//! `jess test`

mod junit;

use std::num::NonZero;
use std::path::{Path, PathBuf};

use clap::builder::{FalseyValueParser, PossibleValue};
use clap::{Args, ValueEnum, ValueHint};

use super::check::files;
use super::outputs::OutputGuard;
use super::shared::{self, ReadFlags};
use super::{Failure, Outcome, print};
use crate::corpus::{CaseResult, Event, Format, Runner, Shard, Shared, Status, Verdict};
use crate::inspect::write_atomically;
use crate::source::{Code, Diagnostic, Diagnostics, ReadScope};

/// The most files that run at once by default. More would gain little, since they all wait for one device, and
/// each may hold as much memory as a script can.
const MOST_JOBS: usize = 8;

#[derive(Args)]
pub struct Arguments {
    /// Cases, and folders to search for .jsl files
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Rewrite the goldens that differ, and create those that test.golden names
    #[arg(long, env = "JESS_BLESS", value_parser = FalseyValueParser::new())]
    bless: bool,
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
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    junit: Option<PathBuf>,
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
    let Arguments { paths, bless, adopt, add, size, filters, shard, junit, jobs, keep_wgsl, reads } = arguments;
    let mut outputs = OutputGuard::default();
    if let Some(path) = &junit {
        outputs.claim_report("--junit", path)?;
        junit::refuse_to_replace_other_files(path)?;
    }
    let mut cases = find_cases(&paths, &reads.allow_read)?;
    outputs.protect(&cases)?;
    if let Some(shard) = shard {
        cases = shard.select(cases);
    }
    let runner = Runner {
        bless,
        adopt,
        add,
        new_picture_size: size,
        shared: Shared::new(reads.scripts()).into(),
        allow_read: reads.allow_read,
        filters,
        require_gpu: std::env::var_os("CI").is_some_and(|value| !value.is_empty()),
        wgsl_folder: keep_wgsl,
        keeps_differences: false,
        coverage: false,
    };
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    let verdicts = run_and_show(&runner, &cases, jobs.map_or(cores.min(MOST_JOBS), NonZero::get))?;

    // The summary is printed even if the report cannot be written.
    let written = junit.map_or(Ok(()), |path| write_atomically(&path, junit::report(&verdicts)?.as_bytes()));
    let outcome = summarize(&verdicts);
    written?;
    // With shards, what one filter selects may all lie in another shard.
    if shard.is_none() || verdicts.is_empty() {
        refuse_idle_filters(&runner.filters, &verdicts)?;
    }
    outcome
}

/// The cases in one order however they were named, so that shards divide them without overlap.
fn find_cases(paths: &[PathBuf], allow_read: &[PathBuf]) -> Result<Vec<PathBuf>, Diagnostics> {
    let (mut cases, mut errors) = (Vec::new(), Diagnostics::default());
    for path in paths {
        for file in files(path, &mut errors) {
            let case = file.strip_prefix(".").unwrap_or(&file).to_owned();
            if file != *path {
                errors.extend(check_link(&case, allow_read).err());
            }
            cases.push(case);
        }
    }
    cases.sort();
    cases.dedup();
    if errors.is_empty() { Ok(cases) } else { Err(errors) }
}

/// Refuses a case found in a folder if it is a link out of its project. The user did not name the file that it
/// leads to, and a syntax error would quote that file.
fn check_link(case: &Path, allow_read: &[PathBuf]) -> Result<(), Diagnostic> {
    if !case.is_symlink() {
        return Ok(());
    }
    let mut scope = ReadScope::default();
    scope.allow_project_of(case);
    for folder in allow_read {
        scope.allow(folder);
    }
    scope.check(case)
}

fn run_and_show(runner: &Runner, cases: &[PathBuf], jobs: usize) -> Result<Vec<Verdict>, Failure> {
    let (mut verdicts, mut printed) = (Vec::new(), Ok(()));
    let width = cases.len().to_string().len();
    runner.run(cases, jobs, |index, CaseResult { verdicts: found, .. }| {
        let progress = format!("[{:>width$}/{}]", index + 1, cases.len());
        if printed.is_ok() {
            printed = found.iter().try_for_each(|verdict| show(&progress, verdict));
        }
        verdicts.extend(found);
    });
    print::diagnostics(runner.adapter_warning().as_slice());
    printed.map(|()| verdicts)
}

fn show(progress: &str, verdict: &Verdict) -> Outcome {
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

fn summarize(verdicts: &[Verdict]) -> Outcome {
    let with = |status| verdicts.iter().filter(move |verdict| verdict.status() == status);
    let [passed, failed, skipped] =
        [Status::Passed, Status::Failed, Status::Skipped].map(|status| with(status).count());
    if failed > 0 {
        print::line("\nfailures:")?;
        for verdict in with(Status::Failed) {
            print::line(format_args!("    {}", one_line(&verdict.name())))?;
        }
    }
    let skipped = if skipped > 0 { format!(", {skipped} skipped") } else { String::new() };
    print::line(format_args!("\n{passed} passed, {failed} failed{skipped}"))?;
    if failed > 0 { Err(Failure::Reported) } else { Ok(()) }
}

/// Fails for a filter that selected nothing, since the test that it was meant for has not run.
fn refuse_idle_filters(filters: &[String], verdicts: &[Verdict]) -> Result<(), Diagnostic> {
    let is_idle = |filter: &&str| !verdicts.iter().any(|verdict| verdict.name().contains(filter));
    let idle: Vec<_> = filters.iter().map(String::as_str).filter(is_idle).collect();
    if idle.is_empty() {
        return Ok(());
    }
    Err(Diagnostic::error(Code::Usage, format!("no test matches \"{}\"", idle.join("\" or \""))))
}

/// Keeps a name or a reason from starting a line of its own, which could pass for a result.
fn one_line(text: &str) -> String {
    text.replace('\n', " ")
}
