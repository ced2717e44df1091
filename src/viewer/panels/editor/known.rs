//! The editors and terminals whose arguments jess knows.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Where to put the cursor. All counts are from 1.
pub(super) struct Place {
    pub file: PathBuf,
    pub line: u32,
    /// The column in characters.
    pub column: usize,
    /// The column in bytes.
    pub byte: usize,
}

/// Where an editor shows itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Home {
    Window,
    Terminal,
}

const JOINED: &[&str] = &["{file}:{line}:{column}"];
const PLUS: &[&str] = &["+{line}:{column}", "{file}"];
const FLAGS: &[&str] = &["--line", "{line}", "--column", "{column}", "{file}"];
const VIM: &[&str] = &["+call cursor({line},{byte})", "{file}"];

/// The names of some programs, where they show, and the arguments that take them to a place.
const EDITORS: &[(&str, Home, &[&str])] = &[
    ("code code-insiders code-oss codium vscodium cursor windsurf", Home::Window, &["--goto", JOINED[0]]),
    ("zed zeditor zedit subl sublime_text", Home::Window, JOINED),
    ("kate kwrite geany", Home::Window, FLAGS),
    ("idea clion rustrover pycharm webstorm goland rider phpstorm rubymine studio", Home::Window, FLAGS),
    ("emacs emacsclient gedit gnome-text-editor", Home::Window, PLUS),
    ("gvim mvim", Home::Window, VIM),
    ("mate", Home::Window, &["--line", "{line}:{column}", "{file}"]),
    ("notepad++", Home::Window, &["-n{line}", "-c{column}", "{file}"]),
    ("notepad", Home::Window, &["{file}"]),
    ("vim nvim", Home::Terminal, VIM),
    ("vi joe mg", Home::Terminal, &["+{line}", "{file}"]),
    ("hx helix", Home::Terminal, JOINED),
    ("micro", Home::Terminal, PLUS),
    ("kak", Home::Terminal, &["+{line}:{byte}", "{file}"]),
    ("nano", Home::Terminal, &["+{line},{column}", "{file}"]),
];

/// The editors to look for when the user has named none.
pub(super) const INSTALLED: &str =
    "code codium cursor zeditor subl kate gnome-text-editor gedit kwrite geany gvim notepad++";

/// Terminals, in the order that they are looked for, each with the arguments that come before a command.
#[cfg(not(windows))]
pub(super) const TERMINALS: &[(&str, &[&str])] = &[
    ("xdg-terminal-exec", &[]),
    ("x-terminal-emulator", &["-e"]),
    ("gnome-terminal", &["--"]),
    ("ptyxis", &["--"]),
    ("konsole", &["-e"]),
    ("xfce4-terminal", &["-x"]),
    ("kitty", &[]),
    ("alacritty", &["-e"]),
    ("wezterm", &["start", "--"]),
    ("foot", &[]),
    ("xterm", &["-e"]),
];

/// A program's name without its folder, its extension, or the `64` that JetBrains adds on Windows.
pub(super) fn plain_name(program: &str) -> String {
    let stem = Path::new(program).file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    stem.trim_end_matches("64").to_owned()
}

/// Where a command's editor shows, and the arguments to add to it. It is `None` for an editor that jess does not know.
pub(super) fn editor(words: &[String]) -> Option<(Home, &'static [&'static str])> {
    let name = plain_name(words.first()?);
    let &(_, home, arguments) = EDITORS.iter().find(|(names, ..)| names.split(' ').any(|known| known == name))?;
    let has = |flags: &[&str]| words.iter().any(|word| flags.contains(&word.as_str()));
    let home = match name.as_str() {
        "emacs" | "emacsclient" if has(&["-nw", "-t", "--tty", "--no-window-system"]) => Home::Terminal,
        "vim" if has(&["-g"]) => Home::Window,
        _ => home,
    };
    Some((home, arguments))
}

impl Place {
    /// Fills in one word of a template. The path goes in last, so braces in it stay as they are.
    pub fn fill(&self, word: &str) -> OsString {
        let word = word.replace("{line}", &self.line.to_string()).replace("{column}", &self.column.to_string());
        let word = word.replace("{byte}", &self.byte.to_string());
        let mut filled = OsString::new();
        for (index, part) in word.split("{file}").enumerate() {
            if index > 0 {
                filled.push(&self.file);
            }
            filled.push(part);
        }
        filled
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_family_of_editors_gets_its_own_arguments() {
        let place = Place { file: "/a b/{line}.jsl".into(), line: 4, column: 7, byte: 8 };
        for (command, home, arguments) in [
            ("/usr/bin/code --wait", Home::Window, "--goto|/a b/{line}.jsl:4:7"),
            ("Subl.exe", Home::Window, "/a b/{line}.jsl:4:7"),
            ("idea64.exe", Home::Window, "--line|4|--column|7|/a b/{line}.jsl"),
            ("emacsclient -n", Home::Window, "+4:7|/a b/{line}.jsl"),
            ("emacs -nw", Home::Terminal, "+4:7|/a b/{line}.jsl"),
            ("nvim", Home::Terminal, "+call cursor(4,8)|/a b/{line}.jsl"),
            ("nano", Home::Terminal, "+4,7|/a b/{line}.jsl"),
        ] {
            let (found, words) = editor(&shell_words::split(command).unwrap()).unwrap();
            let filled: Vec<_> = words.iter().map(|word| place.fill(word).into_string().unwrap()).collect();
            assert_eq!((found, filled.join("|").as_str()), (home, arguments));
        }
    }
}
