//! The cases in `tests/lua`, a folder to a test so that they run side by side.

use std::collections::BTreeSet;
use std::fs;

use super::repository;
use super::translation::run_and_translate;
use crate::support::{Project, jess};

fn run(paths: &[String]) {
    let mut command = jess(repository());
    command.arg("test").args(paths).envs(std::env::var_os("JESS_BLESS").map(|value| ("JESS_BLESS", value)));
    run_and_translate(&mut command);
}

macro_rules! folders {
    ($($folder:ident),*) => {
        $(
            #[test]
            fn $folder() {
                run(&[format!("tests/lua/{}", stringify!($folder))]);
            }
        )*

        /// A new file or folder runs without being listed.
        #[test]
        fn the_rest() {
            let entries = fs::read_dir(repository().join("tests/lua")).unwrap().map(|entry| entry.unwrap());
            let names = entries.map(|entry| entry.file_name().into_string().unwrap());
            let rest = names.filter(|name| !name.ends_with(".luau") && ![$(stringify!($folder)),*].contains(&&**name));
            run(&rest.map(|name| format!("tests/lua/{name}")).collect::<Vec<_>>());
        }
    };
}

folders!(diagnostics, extensions, render);

#[test]
fn the_declarations_of_the_test_module_are_its_exports() {
    let text = fs::read_to_string(repository().join("lua/test.luau")).unwrap();
    let fields = |name: &str| -> BTreeSet<_> {
        let body = text.split_once(&format!("export type {name} = {{\n")).unwrap().1.split_once("\n}").unwrap().0;
        let starts_field = |line: &&str| line.starts_with(char::is_alphabetic);
        let lines = body.lines().filter_map(|line| line.strip_prefix('\t')).filter(starts_field);
        lines.map(|line| line.split_once(':').unwrap().0).collect()
    };
    let project = Project::new();
    let script = r#"
        local test = require("@jess/test")
        for name in test do print(`export {name}`) end
        print(`options {test.fails(function() test.render(nil, { wrong = 1 }) end, "no option").help}`)
    "#;
    project.write("list.jsl", script);
    let ran = project.jess(&["test"]);
    let exports: BTreeSet<_> = ran.stderr.lines().filter_map(|line| line.strip_prefix("export ")).collect();
    let options = ran.stderr.lines().find_map(|line| line.strip_prefix("options the options are ")).unwrap();
    assert_eq!(exports, fields("Module"));
    assert_eq!(options.split(", ").collect::<BTreeSet<_>>(), fields("Options"));
}
