use std::num::NonZero;
use std::path::PathBuf;

use clap::builder::{FalseyValueParser, PossibleValue};
use clap::{Args, ValueEnum, ValueHint};

use super::check::files;
use super::{Failure, Outcome, print};
use crate::corpus::{Golden, Runner, Shard, Status, Verdict, junit};
use crate::inspect::write_atomically;
use crate::source::{Code, Diagnostic, Diagnostics};

/// Each case may hold as much memory as a script can, and they all wait for one device.
const MOST_JOBS: usize = 8;

#[derive(Args)]
pub struct Arguments {
    /// Cases, and folders to search for .jsl files
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Rewrite the goldens that differ, and create those that test.golden names
    #[arg(long, env = "JESS_BLESS", value_parser = FalseyValueParser::new())]
    bless: bool,
    /// Create these goldens beside each technique or program that lacks them
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    add: Vec<Golden>,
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
}

impl ValueEnum for Golden {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.extension()))
    }
}

pub fn run(arguments: Arguments) -> Outcome {
    let Arguments { paths, bless, add, filters, shard, junit: junit_path, jobs, keep_wgsl } = arguments;
    let all = find_cases(&paths)?;
    let cases = match shard {
        Some(shard) => shard.select(all),
        None => all,
    };
    let require_gpu = std::env::var_os("CI").is_some_and(|value| !value.is_empty());
    let runner = Runner { bless, add, filters, require_gpu, wgsl_folder: keep_wgsl, shared: Default::default() };
    let jobs = jobs.map_or_else(
        || std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_JOBS)),
        NonZero::get,
    );

    let (mut verdicts, mut printed) = (Vec::new(), Ok(()));
    runner.run(&cases, jobs, |index, found| {
        let progress = format!("[{:>width$}/{}]", index + 1, cases.len(), width = cases.len().to_string().len());
        if printed.is_ok() {
            printed = found.iter().try_for_each(|verdict| show(&progress, verdict));
        }
        verdicts.extend(found);
    });
    printed?;
    let written = junit_path.map_or(Ok(()), |path| write_atomically(&path, junit(&verdicts)?.as_bytes()));
    let outcome = summarize(&verdicts);
    written?;
    if verdicts.is_empty() && !runner.filters.is_empty() {
        return Err(
            Diagnostic::error(Code::Usage, format!("no test matches \"{}\"", runner.filters.join("\" or \""))).into()
        );
    }
    outcome
}

/// In one order however they were named, so that shards partition them.
fn find_cases(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Diagnostics> {
    let mut errors = Diagnostics::default();
    let found = paths.iter().flat_map(|path| files(path, &mut errors));
    let mut cases: Vec<_> = found.map(|path| path.strip_prefix(".").unwrap_or(&path).to_owned()).collect();
    cases.sort();
    cases.dedup();
    if errors.is_empty() { Ok(cases) } else { Err(errors) }
}

fn show(progress: &str, verdict: &Verdict) -> Outcome {
    let name = printable(verdict);
    print::line(match (verdict.status(), &verdict.skipped) {
        (Status::Failed, _) => format!("{progress} FAILED  {name}"),
        (_, Some(reason)) => format!("{progress} skipped {name} ({reason})"),
        _ => format!("{progress} ok      {name}"),
    })?;
    verdict.printed.iter().for_each(print::note);
    print::diagnostics(&verdict.diagnostics);
    verdict.blessed.iter().try_for_each(|path| print::line(format_args!("{progress} wrote   {}", path.display())))
}

fn summarize(verdicts: &[Verdict]) -> Outcome {
    let with = |status| verdicts.iter().filter(move |verdict| verdict.status() == status);
    let [passed, failed, skipped] =
        [Status::Passed, Status::Failed, Status::Skipped].map(|status| with(status).count());
    if failed > 0 {
        print::line("\nfailures:")?;
        with(Status::Failed).try_for_each(|verdict| print::line(format_args!("    {}", printable(verdict))))?;
    }
    let skipped = if skipped > 0 { format!(", {skipped} skipped") } else { String::new() };
    print::line(format_args!("\n{passed} passed, {failed} failed{skipped}"))?;
    if failed > 0 { Err(Failure::Reported) } else { Ok(()) }
}

/// A name cannot break its line.
fn printable(verdict: &Verdict) -> String {
    verdict.name().replace(char::is_control, " ")
}
