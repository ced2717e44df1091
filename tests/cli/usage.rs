//! What holds for every command.

use std::process::Stdio;

use super::{project, run};
use crate::support::{Ran, jess};

#[test]
fn bad_usage_is_status_2() {
    let project = project();
    for (line, text) in [
        ("", "Usage"),
        ("rendre", "render"),
        ("render chain.jsl", "--output"),
        ("render chain.jsl -o a.png --size 0x4", "above zero"),
        ("render chain.jsl -o a.png --size 64", "1280x720"),
        ("render chain.jsl -o a.png --frames 0", "--frames"),
        ("render chain.jsl -o a.png --time nan", "expected a number"),
        ("render chain.jsl -o a.png --eye 1,2", "three numbers"),
        ("render chain.jsl -o a.png --target first:mop(1)", ":mip(N)"),
        ("render chain.jsl --pixel 1", "10,20"),
        ("graph chain.jsl --set tint", "NAME=VALUE"),
        ("graph chain.jsl --format xml", "json"),
        ("check", "PATH"),
    ] {
        run(&project, line).fails(2, text);
    }
}

#[test]
fn bad_input_is_status_1_and_prints_no_result() {
    let project = project();
    project.write("library.luau", "return {}");
    project.write("binary.jsl", (0..=255).collect::<Vec<u8>>());
    project.write("cut.jess", b"\x89JESS\r\n\x1a\x01\0\0");
    for command in ["graph", "wgsl", "build -o out.jess"] {
        for (file, text) in [
            ("missing.jsl", "missing.jsl"),
            ("my~shaders", "my shaders"),
            ("my~shaders/bröken.jsl", "bröken.jsl:3:38 (bröken): dot("),
            ("library.luau", "library.luau"),
            ("binary.jsl", "binary.jsl"),
            ("helmet.glb", "name it with --scene"),
            ("cut.jess", "cut.jess is damaged: it ends too soon"),
            ("@jess/techniques/standrd", "did you mean"),
            ("chain.jsl --set tnit=1", r#"did you mean "tint"?"#),
            ("chain.jsl --with missing.jsl", "missing.jsl"),
        ] {
            let ran = run(&project, &format!("{command} {file}"));
            assert_eq!(ran.stdout, "");
            ran.fails(1, text);
        }
    }
    assert!(!project.path("out.jess").exists());
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_status() {
    let project = project();
    for (arguments, status) in [(&["completions", "bash"][..], 0), (&["check", "--format=json", "my shaders"], 1)] {
        let (_, writer) = std::io::pipe().unwrap();
        let ran = Ran::of(jess(&project.path("")).args(arguments).stdout(writer));
        assert_eq!((ran.status, &ran.stderr[..]), (status, ""));
    }
    let (_, writer) = std::io::pipe().unwrap();
    assert_eq!(Ran::of(jess(&project.path("")).args(["check", "my shaders"]).stderr(Stdio::from(writer))).status, 1);
}

#[test]
fn colour_follows_the_environment() {
    let project = project();
    let is_coloured = |variables: &[(&str, &str)]| {
        let mut command = jess(&project.path(""));
        Ran::of(command.args(["check", "my shaders"]).env_remove("NO_COLOR").envs(variables.iter().copied()))
            .stderr
            .contains('\x1b')
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn with_no_adapter_only_drawing_fails() {
    let project = project();
    let without = |arguments: &[&str]| Ran::of(jess(&project.path("")).args(arguments).env("WGPU_BACKEND", "noop"));
    without(&["render", "chain.jsl", "-o", "a.png"]).fails(1, "adapter");
    for command in [&["check"][..], &["graph"], &["wgsl"], &["build", "-o", "a.jess"]] {
        without(&[command, &["chain.jsl"]].concat()).succeeds();
    }
}

#[test]
fn completions_name_the_commands_and_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = run(&project(), &format!("completions {shell}")).succeeds();
        assert!(script.contains("profile") && script.contains("look-at"), "{shell}");
    }
}

#[test]
fn the_manual_names_every_command_and_flag() {
    let (project, manual) = (project(), include_str!("../../docs/commands.md"));
    let help = run(&project, "-h").succeeds();
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands = listed.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
    let commands: Vec<_> = commands.filter(|command| *command != "help").collect();
    assert!(commands.contains(&"render"));
    for command in commands {
        assert!(manual.contains(&format!("`jess {command}")), "jess {command}");
        let help = run(&project, &format!("{command} -h")).succeeds();
        let words = help.split(|letter: char| !letter.is_alphanumeric() && letter != '-');
        words
            .filter(|word| word.starts_with("--"))
            .for_each(|flag| assert!(manual.contains(flag), "jess {command} {flag}"));
    }
}
