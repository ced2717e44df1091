//! Every Luau sample in the README and the manual runs as a case.
//!
//! A `lua` fence is a whole module. If its first line is `-- NAME.jsl` or `-- NAME.luau`, other samples on its page
//! can require it. A `luau` fence is a fragment, and only has to parse. Images that a sample names are made for it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use image::{DynamicImage, Rgb, RgbImage};

use super::repository;
use super::strict::strictly;
use super::translation::run_and_translate;
use crate::support::{Project, jess};

/// Many samples declare no test, and only have to run. This unit test passes if the top level reaches its end.
/// It shares a sample's first line, so that the line numbers stay as they are.
const REACHES_ITS_END: &str = "require('@jess/test').case('runs to its end', function() end);";

struct Sample<'a> {
    /// The line of its opening fence.
    line: usize,
    name: Option<&'a str>,
    text: String,
}

fn samples(page: &str) -> Vec<Sample<'_>> {
    let (mut lines, mut samples) = (page.lines().map(str::trim_end).zip(1..), Vec::new());
    while let Some((opening, line)) = lines.find(|(text, _)| text.trim_start().starts_with("```")) {
        let body: Vec<_> = lines.by_ref().map(|(text, _)| text).take_while(|text| text.trim_start() != "```").collect();
        let heading = body.first().and_then(|first| first.trim_start().strip_prefix("-- ")?.split([':', ' ']).next());
        let name = heading.filter(|name| name.ends_with(".jsl") || name.ends_with(".luau"));
        match opening.trim_start() {
            "```lua" => samples.push(Sample { line, name, text: body.join("\n") }),
            "```luau" => samples.push(Sample {
                line,
                name: None,
                text: format!("local function _(...) {}\nend", body.join("\n")),
            }),
            _ => {}
        }
    }
    samples
}

/// Gives each sample a folder with the page's named files as they stand at that point, and lists the cases.
fn lay_out(project: &Project, page: &str, samples: &[Sample]) -> Vec<String> {
    let mut named: BTreeMap<_, _> =
        samples.iter().rev().filter_map(|sample| Some((sample.name?, &sample.text))).collect();
    let cases = samples.iter().map(|sample| {
        let (folder, name) = (format!("{page} line {}", sample.line), sample.name.unwrap_or("sample.jsl"));
        named.extend(sample.name.map(|name| (name, &sample.text)));
        for (&name, &text) in named.iter().chain([(&name, &&sample.text)]) {
            make_images(&project.write(&format!("{folder}/{name}"), text), text);
        }
        // A library is only required, since it may return an extension, which is no whole technique.
        let (case, text) = match name.strip_suffix(".luau") {
            Some(module) => ("sample.jsl", format!("require(\"./{module}\")")),
            None => (name, sample.text.clone()),
        };
        project.write(&format!("{folder}/{case}"), format!("{REACHES_ITS_END} {text}"));
        format!("{folder}/{case}")
    });
    cases.collect()
}

fn make_images(script: &Path, text: &str) {
    let picture = DynamicImage::from(RgbImage::from_fn(8, 4, |x, y| Rgb([x as u8 * 32, y as u8 * 64, 128])));
    for name in text.split('"').filter(|word| word.starts_with("./") || word.starts_with("../")) {
        let path = script.with_file_name(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        match name.rsplit('.').next() {
            Some("png" | "jpg") => picture.save(path).unwrap(),
            Some("hdr" | "exr") => picture.to_rgb32f().save(path).unwrap(),
            _ => {}
        }
    }
}

#[test]
fn every_luau_sample_runs() {
    let project = Project::new();
    project.write(".luaurc", "{}");
    let pages = fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages =
        pages.chain([repository().join("README.md")]).filter(|path| path.extension().is_some_and(|end| end == "md"));
    let cases = pages.flat_map(|path| {
        lay_out(&project, path.file_name().unwrap().to_str().unwrap(), &samples(&fs::read_to_string(&path).unwrap()))
    });
    let cases: Vec<_> = cases.collect();
    assert!(cases.len() > 10, "the samples were not found");
    run_and_translate(strictly(&mut jess(&project.path(""))).args(["test", "--bless"]).args(cases));
}
