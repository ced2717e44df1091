//! A script reads only within its project, its aliases and the folders that the user allows.

use jess::lua::{Request, Run, Scripts};
use jess::source::Code;

use super::{only_error, printed, technique_text};
use crate::support::{Project, Ran, jess};

/// A folder in which `app/` is the script's project, and `outside/` is not part of it.
fn disk() -> Project {
    let disk = Project::new();
    disk.write("outside/secret.luau", "return 'the secret'");
    disk.write("outside/notes.txt", "the secret is here");
    disk
}

fn run_main(disk: &Project, text: &str) -> Run {
    Scripts::default().run(&Request::new(disk.write("app/main.jsl", text)))
}

fn alias(name: &str, target: impl AsRef<std::path::Path>) -> String {
    serde_json::json!({ "aliases": { name: target.as_ref() } }).to_string()
}

fn image(path: &str) -> String {
    technique_text(&format!("graph:image('picture', [[{path}]])"))
}

/// Asserts that the script is refused, and gives all that it is told, with `name` left out.
#[track_caller]
fn refusal(disk: &Project, text: &str, name: &str) -> String {
    let run = run_main(disk, text);
    let error = only_error(&run);
    assert_eq!(error.code, Code::OutsideProject, "{error}");
    assert!(error.origin.is_some() && !run.paths.iter().any(|path| path.starts_with(disk.path("outside"))));
    format!("{} {:?}", error.message, error.help).replace(name, "")
}

#[test]
fn a_module_outside_is_refused_alike_whether_or_not_it_exists() {
    let disk = disk();
    let told =
        ["secret", "secrte", "absent"].map(|name| refusal(&disk, &format!("require('../outside/{name}')"), name));
    assert!(told[0] == told[1] && told[1] == told[2], "{told:?}");
    refusal(&disk, "require('@self/../../outside/secret')", "secret");
    refusal(&disk, r"require('..\\outside\\secret')", "secret");
}

#[test]
fn an_image_outside_is_refused_by_a_relative_or_an_absolute_path() {
    let disk = disk();
    let told = ["notes.txt", "absent.png"].map(|name| refusal(&disk, &image(&format!("../outside/{name}")), name));
    assert_eq!(told[0], told[1]);
    refusal(&disk, &image(disk.path("outside/notes.txt").to_str().unwrap()), "notes.txt");
}

#[test]
fn the_project_starts_at_the_nearest_marker() {
    for marker in [".git/HEAD", ".luaurc", ".config.luau"] {
        let disk = disk();
        disk.write(marker, "");
        assert_eq!(printed(run_main(&disk, "print(require('../outside/secret'))")), ["the secret"]);
        disk.write("app/.luaurc", "{}");
        refusal(&disk, "require('../outside/secret')", "secret");
    }
}

#[test]
fn the_user_can_allow_a_folder() {
    let disk = disk();
    let mut request = Request::new(disk.write("app/main.jsl", "print(require('../outside/secret'))"));
    request.allow_read.push(disk.path("outside"));
    assert_eq!(printed(Scripts::default().run(&request)), ["the secret"]);
}

#[test]
fn an_extension_brings_its_own_project() {
    let disk = disk();
    let mut request = Request::new(disk.write("app/main.jsl", technique_text("")));
    let extension = technique_text("print(require('./secret')) graph:image('picture', './picture.png')");
    request.extensions.push(disk.write("outside/extension.jsl", extension));
    assert_eq!(printed(Scripts::default().run(&request)), ["the secret"]);
}

#[test]
fn a_built_in_entry_brings_no_project() {
    let disk = disk();
    disk.write(".git/HEAD", "");
    disk.write("app/.luaurc", "{}");
    disk.write("app/extension.jsl", "require('../outside/secret')");
    disk.jess(&["check", "@jess/techniques/standard", "--with", "app/extension.jsl"]).fails(1, "outside the project");
}

#[test]
fn an_alias_opens_a_library_and_the_aliases_of_that_library() {
    let disk = disk();
    disk.write("app/.luaurc", r#"{ "aliases": { "lib": "../lib/src", "one": "../single", "art": "../art" } }"#);
    disk.write("lib/.luaurc", alias("base", disk.path("base")));
    disk.write("lib/src/init.luau", "return require('@self/part') .. require('@base/unit')");
    disk.write("lib/src/part.luau", "return 'part'");
    disk.write("base/unit.luau", "return 'unit'");
    disk.write("single.luau", "return 'single'");
    assert_eq!(printed(run_main(&disk, "print(require('@lib'), require('@one'))")), ["partunit\tsingle"]);
    // The folders are open to a path that does not name the alias, too.
    assert_eq!(printed(run_main(&disk, "print(require('../lib/src/part'))")), ["part"]);
    assert!(run_main(&disk, &image("../art/bricks.png")).technique.is_some());
    refusal(&disk, "require('@lib/../../outside/secret')", "secret");
}

#[test]
fn a_configuration_above_the_project_is_used_but_never_quoted() {
    let disk = disk();
    disk.write("app/.luaurc", "{}");
    disk.write(".luaurc", alias("private", "./outside"));
    assert_eq!(printed(run_main(&disk, "print(require('@private/secret'))")), ["the secret"]);
    assert_eq!(only_error(&run_main(&disk, "require('@privat')")).message, "no .luaurc defines the alias \"@privat\"");
    disk.write(".luaurc", r#"{ "aliases": "the secret" }"#);
    let error = only_error(&run_main(&disk, "require('@private')"));
    assert!(error.message.ends_with(".luaurc: it is not a valid configuration file"), "{error}");
}

#[test]
fn no_alias_opens_the_home_folder_or_a_hidden_one() {
    let disk = Project::new();
    let home = disk.path("home/me");
    for folder in ["", ".ssh/", ".config/keys/", "libraries/", "AppData/", "Library/"] {
        disk.write(&format!("home/me/{folder}key.luau"), "return 1");
    }
    let root = home.ancestors().last().unwrap();
    let below_root = home.strip_prefix(root).unwrap().join("key");
    for (target, module, is_open) in [
        (root.to_str().unwrap(), below_root.to_str().unwrap(), false),
        ("../../..", "me/key", false),
        ("../..", "key", false),
        ("../../.ssh", "key", false),
        ("../../.config/keys", "key", false),
        ("../../libraries", "key", true),
        ("../../AppData", "key", !cfg!(windows)),
        ("../../Library", "key", !cfg!(target_os = "macos")),
    ] {
        disk.write("home/me/downloads/app/.luaurc", alias("a", target));
        disk.write("home/me/downloads/app/main.jsl", format!("require([[@a/{module}]])"));
        let mut command = jess(&home.join("downloads/app"));
        let ran = Ran::of(command.env("HOME", &home).env("USERPROFILE", &home).args(["check", "main.jsl"]));
        assert_eq!((ran.status == 0, ran.stderr.contains("outside the project")), (is_open, !is_open), "{target}");
    }
}

#[test]
fn scripts_in_memory_need_no_project() {
    let disk = disk();
    let mut scripts = Scripts::default();
    disk.write("app/beside.luau", "return 'on disk'");
    scripts.insert(disk.path("outside/held.luau"), "return 'in memory'");
    let main = "print(require('./beside'), require('../outside/held'), (pcall(require, '../outside/secret')))";
    scripts.insert(disk.path("app/main.jsl"), main);
    assert_eq!(printed(scripts.run(&Request::new(disk.path("app/main.jsl")))), ["on disk\tin memory\tfalse"]);
}

#[cfg(unix)]
mod links {
    use super::*;

    fn link(disk: &Project, name: &str, target: &str) {
        std::fs::create_dir_all(disk.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(disk.path(target), disk.path(name)).unwrap();
    }

    #[test]
    fn a_link_out_of_the_project_is_refused_alike_whether_or_not_its_target_exists() {
        let disk = disk();
        link(&disk, "app/first.luau", "outside/secret.luau");
        link(&disk, "app/second.luau", "outside/absent.luau");
        let told = ["first", "second"].map(|name| refusal(&disk, &format!("require('./{name}')"), name));
        assert_eq!(told[0], told[1]);

        link(&disk, "app/folder", "outside");
        let told = ["secret", "secrte"].map(|name| refusal(&disk, &format!("require('./folder/{name}')"), name));
        assert_eq!(told[0], told[1]);
        refusal(&disk, &image("./folder/notes.txt"), "notes");

        link(&disk, "app/.luaurc", "outside/notes.txt");
        assert!(!refusal(&disk, "require('@a/b')", ".luaurc").contains("secret"));
    }

    #[test]
    fn a_link_within_the_project_is_followed() {
        let disk = disk();
        disk.write("app/real.luau", "return 'real'");
        link(&disk, "app/linked.luau", "app/real.luau");
        link(&disk, "shortcut", "app");
        disk.write("app/main.jsl", "print(require('./linked'))");
        assert_eq!(printed(Scripts::default().run(&Request::new(disk.path("shortcut/main.jsl")))), ["real"]);
    }

    #[test]
    fn a_link_cannot_pass_off_a_text_file_below_an_alias_as_a_module() {
        let disk = disk();
        disk.write("app/.luaurc", alias("a", "../outside"));
        link(&disk, "app/notes.luau", "outside/notes.txt");
        let error = only_error(&run_main(&disk, "require('./notes')"));
        assert_eq!(error.message, "cannot require \"./notes\": it is a link to a file that is not a script");
    }
}
