//! `jess new`

use std::fs::read_to_string;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use regex_lite::Regex;

use crate::gpu::device::gpu;
use crate::support::{Project, jess};
#[cfg(unix)]
use {crate::support::Ran, std::process::Command};

const WORKFLOW: &str = ".github/workflows/test.yml";

#[test]
fn a_new_project_builds_and_has_the_editors_types() {
    let project = Project::new();
    assert!(project.jess(&["new", "a/b"]).succeeds().contains("main.jsl"));
    assert!(project.jess(&["graph", "a/b/main.jsl"]).succeeds().contains("tonemap"));

    let json = |name| serde_json::from_str::<serde_json::Value>(&read_to_string(project.path(name)).unwrap()).unwrap();
    assert_eq!(json("a/b/.vscode/settings.json")["files.associations"]["*.jsl"], "luau");
    let types = project.path("a/b").join(json("a/b/.luaurc")["aliases"]["jess"].as_str().unwrap());
    assert_eq!(read_to_string(types.join("shader.luau")).unwrap(), include_str!("../../lua/shader.luau"));
    assert!(types.join("techniques/standard.luau").is_file());
}

#[test]
fn it_never_overwrites() {
    let project = Project::new();
    project.write("tests/main.jsl", "mine");
    project.jess(&["new", "."]).fails(1, "main.jsl already exists");
    assert_eq!(project.path("").read_dir().unwrap().count(), 1);

    project.write(".luaurc", "mine");
    project.write(".jess/shader.luau", "mine");
    assert!(project.jess(&["new", ".", "--editor-only"]).succeeds().contains("kept"));
    for name in ["tests/main.jsl", ".luaurc", ".jess/shader.luau"] {
        assert_eq!(read_to_string(project.path(name)).unwrap(), "mine");
    }
    assert!(project.path(".jess/render.luau").is_file() && !project.path("main.jsl").exists());
    project.jess(&["new", ".luaurc"]).fails(1, "cannot write");
}

#[test]
fn its_tests_pass_and_then_fail_for_each_kind_of_mistake() {
    let Some(_) = gpu() else { return };
    let project = Project::new();
    project.jess(&["new", "."]).succeeds();
    assert!(project.jess(&["test"]).succeeds().contains("4 passed, 0 failed"));

    let original = read_to_string(project.path("tests/main.jsl")).unwrap();
    for (right, wrong, message) in [
        ("{ 0.2, 0.2, 0.2, 1 }", "{ 0.2, 0.9, 0.2, 1 }", "main.jsl:21:7 (main): expected 0.9"),
        ("Vec2f) is invalid", "Vec4f) is invalid", "says \"dot(Vec3f, Vec4f) is invalid\""),
        ("--~ error:", "--", "lighting.luau:12:24 (main): dot(Vec3f, Vec2f) is invalid"),
        (
            "local up =",
            "while true do end local up =",
            "main.jsl:10:1 (main): the script ran past its time limit of 10 s",
        ),
    ] {
        project.write("tests/main.jsl", original.replace(right, wrong));
        let ran = project.jess(&["test", "tests"]);
        assert!(ran.status == 1 && format!("{}{}", ran.stdout, ran.stderr).contains(message), "{ran:?}");
    }
}

#[test]
fn the_workflow_comes_with_a_project_or_alone_and_replaces_nothing() {
    let project = Project::new();
    project.jess(&["new", "editor", "--editor-only"]).succeeds();
    assert!(project.path("editor/.vscode/tasks.json").is_file() && !project.path("editor/.github").exists());
    assert!(project.jess(&["new", "ci", "--ci-only"]).succeeds().contains("set JESS_SOURCE"));
    assert!(project.path("ci").join(WORKFLOW).is_file() && project.path("ci").read_dir().unwrap().count() == 1);

    let mine = [WORKFLOW, ".vscode/tasks.json"].map(|name| project.write(name, "mine"));
    assert!(!project.jess(&["new", "."]).succeeds().contains("JESS_SOURCE"));
    assert!(mine.iter().all(|path| read_to_string(path).unwrap() == "mine"));
}

#[test]
fn the_tasks_problem_matcher_reads_what_its_command_prints() {
    let project = Project::new();
    project.jess(&["new", "."]).succeeds();
    project.write("my shaders (old)/bröken.jsl", "local a = jess.shader.vec2(1).z\nerror('at a.jsl:3:4 (x): y')");
    let tasks: serde_json::Value =
        serde_json::from_str(&read_to_string(project.path(".vscode/tasks.json")).unwrap()).unwrap();
    let (task, matcher) = (&tasks["tasks"][0], &tasks["tasks"][0]["problemMatcher"]);
    let (pattern, background) = (&matcher["pattern"], &matcher["background"]);
    let [problem, begins, ends] = [&pattern["regexp"], &background["beginsPattern"], &background["endsPattern"]]
        .map(|text| Regex::new(text.as_str().unwrap()).unwrap());

    let arguments = task["args"].as_array().unwrap().iter().map(|argument| argument.as_str().unwrap());
    let mut watch = jess(&project.path("")).args(arguments).stderr(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(watch.stderr.take().unwrap()).lines().map(Result::unwrap);
    // The second test keeps a wrong pattern from waiting for ever.
    let mut has_ended = false;
    let is_within = |line: &String| {
        has_ended = ends.is_match(line);
        !has_ended && !line.contains("checked")
    };
    let lines: Vec<_> = lines.take_while(is_within).collect();
    watch.kill().and_then(|()| watch.wait()).unwrap();

    assert!(has_ended && begins.is_match(&lines[0]), "{lines:?}");
    let describe = |found: regex_lite::Captures| {
        let part = |name: &str| found.get(pattern[name].as_u64().unwrap() as usize).map(|part| part.as_str());
        let [file, line, column, message] = ["file", "line", "column", "message"].map(|name| part(name).unwrap());
        assert!(project.path(file).is_file(), "{file}");
        format!("{} {line} {column} {message}", part("severity").or(matcher["severity"].as_str()).unwrap())
    };
    let problems: Vec<_> = lines.iter().filter_map(|line| problem.captures(line)).map(describe).collect();
    assert!(problems.len() == 2 && problems[0].starts_with("warning 1 31 "), "{lines:?}");
    assert_eq!(problems[1], "error 2 1 at a.jsl:3:4 (x): y");
}

/// Runs the script of one of the workflow's steps as GitHub does, with `temp` as the runner's folder.
#[cfg(unix)]
fn run_step(project: &Project, name: &str, source: &str) -> Ran {
    let workflow = read_to_string(project.path(WORKFLOW)).unwrap();
    let step = workflow.split_once(&format!("- name: {name}\n")).unwrap().1;
    let script = step.split_once("run: |\n").unwrap().1.split("\n\n").next().unwrap();
    let mut bash = Command::new("bash");
    bash.args(["-e", "-c", script]).current_dir(project.path("")).env_remove("JESS_BLESS");
    bash.env("RUNNER_TEMP", project.path(".temp")).env("GITHUB_OUTPUT", project.path(".output"));
    Ran::of(bash.env("JESS_SOURCE", source))
}

#[test]
#[cfg(unix)]
fn the_workflow_fetches_the_version_that_it_is_given_and_says_when_it_has_none() {
    let project = Project::new();
    project.jess(&["new", ".", "--ci-only"]).succeeds();
    let ran = run_step(&project, "Fetch jess", "");
    assert!(ran.status == 1 && ran.stdout.starts_with("::error::Set JESS_SOURCE, in .github/"), "{ran:?}");

    let git = |line: &str| {
        let line = format!("-c user.name=a -c user.email=a@example.com -c commit.gpgsign=false {line}");
        Ran::of(Command::new("git").current_dir(project.path("")).args(line.split(' '))).succeeds()
    };
    git("init source");
    let commits = ["one", "two"].map(|name| {
        git(&format!("-C source commit --allow-empty -m {name}"));
        git(&format!("-C source tag -a -m {name} {name}"));
        git("-C source rev-parse HEAD")
    });
    for (source, commit) in [("source#one", &commits[0]), ("source", &commits[1])] {
        run_step(&project, "Fetch jess", source).succeeds();
        assert!(read_to_string(project.path(".output")).unwrap().ends_with(&format!("commit={commit}")));
        std::fs::remove_dir_all(project.path(".temp")).unwrap();
    }
    run_step(&project, "Fetch jess", "source#three").fails(128, "three");
}

#[test]
#[cfg(unix)]
fn the_workflow_keeps_a_report_of_a_failure() {
    let Some(_) = gpu() else { return };
    let project = Project::new();
    project.jess(&["new", "."]).succeeds();
    std::fs::create_dir_all(project.path(".temp/jess/bin")).unwrap();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_jess"), project.path(".temp/jess/bin/jess")).unwrap();
    project.write("lost.jsl", "error('a lost cause')");
    run_step(&project, "Test", "").fails(1, "a lost cause");
    for (name, text) in
        [("report/index.html", "a lost cause"), ("junit.xml", "a lost cause"), ("lcov.info", "main.jsl")]
    {
        assert!(read_to_string(project.path(".temp/results").join(name)).unwrap().contains(text), "{name}");
    }
}
