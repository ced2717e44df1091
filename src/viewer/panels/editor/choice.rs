//! Chooses the command that opens a place: the user's own, an installed editor, or the system's opener.

use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::known::{self, Home, Place};

const EXAMPLE: &str = "Set JESS_EDITOR to a command such as: code --goto {file}:{line}:{column}";

pub(super) fn command(place: &Place) -> Result<Command, String> {
    let mut lacks_terminal = None;
    for variable in ["JESS_EDITOR", "VISUAL", "EDITOR"] {
        let Some(words) = words_of(variable)? else { continue };
        match configured(&words, place, variable == "JESS_EDITOR") {
            Some(command) => return Ok(command),
            None => lacks_terminal = lacks_terminal.or(words.into_iter().next()),
        }
    }
    let installed = known::INSTALLED.split(' ').find(|name| find(name).is_some());
    let fallback = installed.and_then(|name| configured(&[name.to_owned()], place, false));
    fallback.or_else(|| opener(&place.file)).ok_or_else(|| match lacks_terminal {
        Some(editor) => format!("Found no terminal to run {editor} in. Set TERMINAL to one."),
        None => format!("Found no editor. {EXAMPLE}"),
    })
}

/// The words of a command in the environment. It is `None` if the variable is unset or blank.
fn words_of(variable: &str) -> Result<Option<Vec<String>>, String> {
    let text = std::env::var_os(variable).unwrap_or_default().to_string_lossy().into_owned();
    // People write a path with spaces in it and no quotes.
    if Path::new(&text).is_absolute() && Path::new(&text).is_file() {
        return Ok(Some(vec![text]));
    }
    let text = if cfg!(windows) { text.replace('\\', "/") } else { text };
    let words = shell_words::split(&text).map_err(|error| format!("Cannot read {variable}: {error}"))?;
    Ok((!words.is_empty()).then_some(words))
}

/// The command for an editor that the user named. It is `None` if that needs a terminal and there is none.
fn configured(words: &[String], place: &Place, is_for_jess: bool) -> Option<Command> {
    let (home, added) = known::editor(words).unzip();
    let is_template = words.iter().any(|word| word.contains("{file}"));
    let added = if is_template { &[] } else { added.unwrap_or(&["{file}"]) };
    let arguments = words[1..].iter().map(String::as_str).chain(added.iter().copied()).map(|word| place.fill(word));
    let program = find(&words[0]).unwrap_or_else(|| words[0].as_str().into());
    let line: Vec<OsString> = std::iter::once(program.into()).chain(arguments).collect();
    match home {
        Some(Home::Terminal) => in_terminal(&line),
        // By custom, VISUAL and EDITOR may name a program that needs a terminal.
        None if !is_for_jess => in_terminal(&line).or_else(|| Some(direct(&line))),
        _ => Some(direct(&line)),
    }
}

fn direct(line: &[OsString]) -> Command {
    let mut command = Command::new(&line[0]);
    command.args(&line[1..]);
    command
}

#[cfg(windows)]
fn in_terminal(line: &[OsString]) -> Option<Command> {
    // `conhost` runs its arguments as a program, in a console of its own.
    let mut command = Command::new(find("conhost")?);
    command.args(line);
    Some(command)
}

/// The viewer prints to its own terminal, so an editor gets a new one.
#[cfg(not(windows))]
fn in_terminal(line: &[OsString]) -> Option<Command> {
    let installed = || known::TERMINALS.iter().find(|(name, _)| find(name).is_some()).map(|it| vec![it.0.to_owned()]);
    let words = words_of("TERMINAL").ok().flatten().or_else(installed)?;
    let known = known::TERMINALS.iter().find(|(name, _)| *name == known::plain_name(&words[0]));
    let before_command = known.map_or(&["-e"][..], |(_, arguments)| arguments);
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    command.args(before_command.iter().filter(|&argument| !words.iter().any(|word| word == argument))).args(line);
    Some(command)
}

/// The system's way to edit a text file, which cannot go to a line.
fn opener(file: &Path) -> Option<Command> {
    if cfg!(windows) {
        return Some(direct(&["notepad".into(), file.into()]));
    }
    if cfg!(target_os = "macos") {
        return Some(direct(&["open".into(), "-t".into(), file.into()]));
    }
    // A desktop may run what it is asked to open, and a built file can name any file as a source.
    let is_source = file.extension().is_some_and(|extension| extension == "jsl" || extension == "luau");
    let mut start = [0; 2];
    let is_plain = std::fs::File::open(file).is_ok_and(|mut file| file.read_exact(&mut start).is_ok());
    if !is_source || !is_plain || start == *b"#!" || is_executable(file) {
        return None;
    }
    open::commands(file).into_iter().find(|command| find(&command.get_program().to_string_lossy()).is_some())
}

/// Looks for a program in the folders of `PATH`. On Windows, many editors are started by a `.cmd` file.
fn find(name: &str) -> Option<PathBuf> {
    let endings: &[&str] = if cfg!(windows) { &[".exe", ".cmd"] } else { &[""] };
    let path = std::env::var_os("PATH").filter(|_| !name.contains('/'))?;
    let folders = std::env::split_paths(&path).filter(|folder| folder.is_absolute());
    let mut files = folders.flat_map(|folder| endings.iter().map(move |ending| folder.join([name, ending].concat())));
    files.find(|file| is_executable(file))
}

fn is_executable(file: &Path) -> bool {
    let metadata = file.metadata().ok().filter(std::fs::Metadata::is_file);
    #[cfg(unix)]
    let metadata = metadata.filter(|it| std::os::unix::fs::MetadataExt::mode(it) & 0o111 != 0);
    metadata.is_some()
}
