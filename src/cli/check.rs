//! `jess check`: reports every error and warning, with no GPU.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use serde_json::json;

use super::shared::{SceneFlags, TechniqueFlags};
use super::watch::{self, Job, Results};
use super::{Failure, Outcome, print, search};
use crate::load::{Loader, Recipe, Source};
use crate::lua::Scripts;
use crate::plan::{Capabilities, SceneFeatures};
use crate::scene::{Model, Scene};
use crate::source::{Diagnostics, Report};

#[derive(Args)]
pub struct Arguments {
    /// Scripts, built-ins or built files, and folders to search for .jsl files
    #[arg(required_unless_present = "watch", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Check again after each save, until stopped; PATH is then . by default
    #[arg(long)]
    watch: bool,
    /// How to print diagnostics
    #[arg(long, default_value = "human")]
    format: Format,
    #[command(flatten)]
    technique: TechniqueFlags,
    #[command(flatten)]
    scene: SceneFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// With the source lines, on stderr
    Human,
    /// One line each, on stderr
    Short,
    /// One object a line, on stdout
    Json,
}

pub fn run(mut arguments: Arguments) -> Outcome {
    if arguments.paths.is_empty() {
        arguments.paths.push(".".into());
    }
    let mut checker = Checker::new(&arguments);
    if arguments.watch {
        return watch::run(&arguments.paths, &mut checker);
    }
    checker.update(&BTreeSet::new())?;
    checker.end_round()?;
    if checker.found().has_errors() { Err(Failure::Reported) } else { Ok(()) }
}

/// What is known of the files. Without `--watch` it is updated once.
struct Checker<'a> {
    arguments: &'a Arguments,
    /// The files share one `Scripts`, so that a module which several of them require is parsed once.
    scripts: Scripts,
    search: Option<Search>,
    scene: Results<Diagnostics>,
    /// The scene, if one was named and it opens.
    model: Option<Model>,
    checked: Results<Diagnostics>,
}

#[derive(PartialEq)]
struct Search {
    files: Vec<PathBuf>,
    errors: Diagnostics,
    /// A preset's scene may lie in the project of a technique, so the scene is checked together with this one.
    first: PathBuf,
}

impl Search {
    fn new(paths: &[PathBuf]) -> Self {
        let mut errors = Diagnostics::default();
        let files: Vec<_> = paths.iter().flat_map(|path| search::scripts(path, &mut errors)).collect();
        Self { first: files.first().unwrap_or(&paths[0]).clone(), files, errors }
    }
}

impl Job for Checker<'_> {
    const EXTENSIONS: &'static [&'static str] = &["jsl"];

    fn update(&mut self, saved: &BTreeSet<PathBuf>) -> Result<bool, Failure> {
        let search = Search::new(&self.arguments.paths);
        let is_scene_stale = self.scene.is_stale(&search.first, saved);
        // A pass may name the scene's nodes, so a new version of a scene that was named concerns every file.
        let is_stale = |file: &&PathBuf| self.checked.is_stale(file, saved) || (is_scene_stale && self.has_scene());
        let stale: Vec<_> = search.files.iter().filter(is_stale).collect();
        if stale.is_empty() && !is_scene_stale && self.search.as_ref() == Some(&search) {
            return Ok(false);
        }
        self.print_beginning()?;
        self.checked.keep_only(&search.files);
        self.scene.keep_only(std::slice::from_ref(&search.first));
        if is_scene_stale {
            self.check_scene(&search.first);
        }
        // A new loader has no image from before the save.
        let mut loader = Loader::new(Capabilities::default());
        stale.into_iter().for_each(|file| self.check_file(file, &mut loader));
        self.search = Some(search);
        Ok(true)
    }

    fn end_round(&self) -> Outcome {
        self.print_found(self.search.as_ref().map_or(0, |search| search.files.len()))
    }

    fn files(&self) -> BTreeSet<PathBuf> {
        &self.checked.files() | &self.scene.files()
    }
}

impl<'a> Checker<'a> {
    fn new(arguments: &'a Arguments) -> Self {
        let scripts = arguments.technique.reads.scripts();
        Self { arguments, scripts, search: None, scene: Results::default(), model: None, checked: Results::default() }
    }

    fn has_scene(&self) -> bool {
        !self.scene.files().is_empty()
    }

    fn check_scene(&mut self, first: &Path) {
        let Arguments { technique, scene, .. } = self.arguments;
        let mut files = Vec::from_iter(technique.preset.clone());
        self.model = None;
        let carries = |recipe: &Recipe| matches!(Loader::new(Capabilities::default()).carried(recipe), Ok(Some(_)));
        let found = match technique.recipe(first).and_then(|recipe| Ok((scene.staging(&recipe)?, recipe))) {
            Ok((staging, _)) if staging.is_blank() => Diagnostics::default(),
            // A built file's own scene is checked with that file.
            Ok((staging, recipe)) if staging.follows_technique() && carries(&recipe) => Diagnostics::default(),
            Ok((staging, _)) => match staging.open(None, &mut files) {
                Ok(model) => self.model.insert(model).warnings().iter().cloned().collect(),
                Err(error) => error.into(),
            },
            Err(errors) => errors,
        };
        self.scene.insert(first, files.into_iter().collect(), found);
    }

    fn check_file(&mut self, file: &Path, loader: &mut Loader) {
        let technique = &self.arguments.technique;
        let source = Source::file(file).with_scripts(self.scripts.clone());
        let checked = technique.recipe(file).and_then(|recipe| self.check(&Recipe { source, ..recipe }, loader));
        let found = checked.unwrap_or_else(|errors| errors);
        loader.take_printed().iter().for_each(print::note);
        let files = loader.paths().into_iter().map(Path::to_owned).chain(technique.preset.clone());
        self.checked.insert(file, files.collect(), found);
    }

    /// Checks a technique over the scene that it carries, or else over the one that the flags name.
    fn check(&self, recipe: &Recipe, loader: &mut Loader) -> Result<Diagnostics, Diagnostics> {
        let mut own = None;
        if let Some(carried) = loader.carried(recipe)?
            && let Ok(staging) = self.arguments.scene.staging(recipe)
            && staging.follows_technique()
        {
            own = Some(staging.open(Some(carried), &mut Vec::new())?);
        }
        let scene = own.as_ref().or(self.model.as_ref()).map(Model::scene_to_draw);
        loader.scene = scene.map_or(SceneFeatures::NONE, Scene::features);
        let of_model = own.iter().flat_map(Model::warnings).cloned();
        Ok(of_model.chain(loader.check_for(recipe, scene)).collect())
    }

    /// Every diagnostic that holds now. One that several files lead to comes once.
    fn found(&self) -> Diagnostics {
        let Some(Search { files, errors, first }) = &self.search else { return Diagnostics::default() };
        let checked = files.iter().filter_map(|file| self.checked.get(file));
        let all = self.scene.get(first).into_iter().chain([errors]).chain(checked);
        all.flat_map(|found| found.iter().cloned()).collect()
    }

    /// Editors match the lines that begin and end a round, so those must stay as the manual gives them.
    fn print_beginning(&self) -> Outcome {
        match self.arguments.format {
            _ if !self.arguments.watch => {}
            Format::Json => print::line(json!({ "event": "begin" }))?,
            Format::Human | Format::Short => print::note("[watch] checking"),
        }
        Ok(())
    }

    fn print_found(&self, files: usize) -> Outcome {
        let found = self.found();
        match self.arguments.format {
            Format::Human => print::diagnostics(&found),
            Format::Short => found.iter().for_each(|diagnostic| print::note(Report::Short.format(diagnostic))),
            Format::Json => found.iter().try_for_each(|diagnostic| print::line(Report::Json.format(diagnostic)))?,
        }
        let errors = found.iter().filter(|diagnostic| diagnostic.is_error()).count();
        let warnings = found.len() - errors;
        match (self.arguments.format, self.arguments.watch) {
            (Format::Json, true) => {
                print::line(json!({ "event": "end", "files": files, "errors": errors, "warnings": warnings }))?;
            }
            (_, true) => print::note(format_args!("[watch] {}", summary(files, errors, warnings))),
            (Format::Human, false) => print::note(summary(files, errors, warnings)),
            (_, false) => {}
        }
        Ok(())
    }
}

fn summary(files: usize, errors: usize, warnings: usize) -> String {
    let [files, errors, warnings] =
        [(files, "file"), (errors, "error"), (warnings, "warning")].map(|(number, noun)| print::count(number, noun));
    format!("checked {files}: {errors}, {warnings}")
}
