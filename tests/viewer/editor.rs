//! The card of errors, and the links that open an editor.

use std::os::unix::fs::PermissionsExt;

use super::desktop::{Picture, eventually};
use super::driver::{Viewer, WITH_PANELS};
use super::*;
use crate::support::Project;

/// A name that a shell would take apart.
const FILE: &str = "a;b$(c)'{line}.jsl";
/// On the link that starts the card.
const LINK: [u32; 2] = [30, 24];

/// A program that adds a line to the file `ran`: its name, and then its arguments.
fn install(project: &Project, name: &str, status: u8) {
    let script = format!("#!/bin/sh\nIFS='|'\necho \"${{0##*/}}|$*\" >> ran\necho not an event\nexit {status}\n");
    let path = project.write(&format!("bin/{name}"), script);
    std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o755)).unwrap();
}

/// Shows an error at line 4, character 33 and byte 34. The only programs that the viewer can find are the mocks.
fn broken(mocks: &[(&str, u8)], variables: &[(&str, &str)]) -> Option<Viewer> {
    let project = Project::new();
    project.write(FILE, technique("local _ = 'é'; local _ = shader.nope"));
    mocks.iter().for_each(|(name, status)| install(&project, name, *status));
    open(project, FILE, variables)
}

fn open(project: Project, file: &str, variables: &[(&str, &str)]) -> Option<Viewer> {
    let path = project.path("bin").into_os_string().into_string().unwrap();
    let unset = [("PATH", &*path), ("JESS_EDITOR", ""), ("VISUAL", ""), ("EDITOR", ""), ("TERMINAL", "")];
    let viewer =
        Viewer::start_with(project, "", &format!("{file} --no-ui --size 640x480"), &[&unset, variables].concat())?;
    viewer.expect("failed");
    viewer.until("the card", |picture| !reddish(picture).is_empty());
    Some(viewer)
}

/// What the mocks have recorded, with `FILE` for the script's whole path.
fn ran(viewer: &Viewer) -> String {
    let read = || std::fs::read_to_string(viewer.project.path("ran")).ok().filter(|text| text.ends_with('\n'));
    let file = viewer.project.path(FILE).canonicalize().unwrap();
    eventually("the editor", read).trim_end().replace(file.to_str().unwrap(), "FILE")
}

/// The places of red text inside the card.
fn reddish(picture: &Picture) -> Vec<[u32; 2]> {
    let places = (12..picture.size[1] / 2).flat_map(|y| (12..picture.size[0] - 12).map(move |x| [x, y]));
    let is_red = |[red, green, _]: [u8; 3]| red > 120 && red - 50 > green;
    let is_edge = |y| (20..picture.size[0] - 20).all(|x| is_red(picture.at([x, y])));
    places.filter(|&place| is_red(picture.at(place)) && !is_edge(place[1])).collect()
}

/// The strip of the window that notices show in.
fn notice(picture: &Picture) -> &[[u8; 3]] {
    &picture.pixels[(picture.size[0] * (picture.size[1] - 60)) as usize..]
}

fn click_for_a_notice(viewer: &Viewer) {
    let before = viewer.picture();
    viewer.click(LINK);
    viewer.until("a notice", |picture| notice(picture) != notice(&before));
}

#[test]
fn a_link_runs_the_template_with_the_path_as_one_argument() {
    let template = "mock 'at {line}' --column={column} {file}";
    let Some(viewer) = broken(&[("mock", 0), ("code", 0)], &[("JESS_EDITOR", template), ("VISUAL", "code")]) else {
        return;
    };
    viewer.point(LINK, "click 3");
    eventually("the copy", || viewer.desktop.clipboard().filter(|text| *text == format!("{FILE}:4:33")));
    viewer.click(LINK);
    assert_eq!(ran(&viewer), "mock|at 4|--column=33|FILE");

    // What the editor prints is no event, and it leaves no zombie.
    std::fs::rename(viewer.project.write("saving", filled("0, 1, 0")), viewer.project.path(FILE)).unwrap();
    viewer.expect("loaded");
    let is_zombie = |entry: std::fs::DirEntry| {
        std::fs::read_to_string(entry.path().join("stat")).is_ok_and(|stat| stat.contains("(mock) Z"))
    };
    eventually("no zombie", || (!std::fs::read_dir("/proc").unwrap().flatten().any(is_zombie)).then_some(()));
}

#[test]
fn a_panels_link_opens_the_declaration() {
    let project = Project::new();
    let body = "local red = fill('red', { color = graph:target('red') }, function() return shader.vec4(1, 0, 0, 1) end)
        fill('show', { color = graph.output }, function(pixel) return red:sample(pixel.uv) * 0 end)";
    project.write(FILE, technique(body));
    install(&project, "zed", 0);
    let editor = project.path("bin/zed").into_os_string().into_string().unwrap();
    let Some(viewer) = Viewer::start_with(project, "", &format!("{FILE} {WITH_PANELS}"), &[("JESS_EDITOR", &editor)])
    else {
        return;
    };
    viewer.expect("loaded");
    viewer.press("3 Next");
    viewer.shows(RED);
    viewer.rests();
    let picture = viewer.picture();
    let is_underline =
        |&y: &u32| (335..480).map(|x| picture.at([x, y])).all(|[red, green, _]| green > 80 && green - 25 > red);
    viewer.click([360, (150..480).find(is_underline).unwrap() - 5]);
    assert_eq!(ran(&viewer), format!("zed|FILE:4:{}", body.find("target").unwrap() + 1));
}

#[test]
fn visual_beats_editor_and_a_terminal_editor_gets_a_terminal() {
    let cases: [(&[_], &[_], _); 5] = [
        (&["subl", "code"], &[("VISUAL", "subl -n"), ("EDITOR", "code")], "subl|-n|FILE:4:33"),
        (&["vim", "kitty"], &[("EDITOR", "vim")], "kitty|BIN/vim|+call cursor(4,34)|FILE"),
        (&["nano", "xterm", "own"], &[("EDITOR", "nano"), ("TERMINAL", "own")], "own|-e|BIN/nano|+4,33|FILE"),
        // With no terminal, an installed editor that has a window is better than nothing.
        (&["vim", "codium"], &[("EDITOR", "vim")], "codium|--goto|FILE:4:33"),
        (&["xdg-open"], &[], "xdg-open|FILE"),
    ];
    for (mocks, variables, expected) in cases {
        let mocks: Vec<_> = mocks.iter().map(|&name| (name, 0)).collect();
        let Some(viewer) = broken(&mocks, variables) else { return };
        viewer.click(LINK);
        assert_eq!(ran(&viewer).replace(viewer.project.path("bin").to_str().unwrap(), "BIN"), expected);
    }
}

#[test]
fn the_systems_opener_never_gets_a_file_that_it_could_run() {
    let Some(viewer) = broken(&[("xdg-open", 0)], &[]) else { return };
    std::fs::set_permissions(viewer.project.path(FILE), std::fs::Permissions::from_mode(0o755)).unwrap();
    click_for_a_notice(&viewer);
    viewer.rests();
    assert!(!viewer.project.path("ran").exists());
}

#[test]
fn an_editor_that_cannot_start_costs_a_notice() {
    for command in ["missing {file}", "'unclosed {file}"] {
        let Some(viewer) = broken(&[("code", 0)], &[("JESS_EDITOR", command)]) else { return };
        click_for_a_notice(&viewer);
        assert!(!viewer.project.path("ran").exists());
        viewer.close();
    }
}

#[test]
fn a_long_line_wraps_and_the_carets_stay_under_their_token() {
    let project = Project::new();
    project.write("main.jsl", technique(&format!("local _ = {}shader.nope", "1 + ".repeat(45))));
    let Some(viewer) = open(project, "main.jsl", &[]) else { return };
    viewer.rests();
    let picture = viewer.picture();
    let red = reddish(&picture);
    let bottom = red.last().unwrap()[1];
    let carets: Vec<_> = red.iter().filter(|[_, y]| y + 6 > bottom).map(|[x, _]| *x).collect();
    let (left, right) = (*carets.iter().min().unwrap(), *carets.iter().max().unwrap());
    assert!((24..=32).contains(&(right - left)), "the carets are from {left} to {right}");
    // The token ends its line, so the row above the carets ends where they do. The row above that is full.
    let end = |rows: std::ops::Range<u32>| (12..628).rfind(|&x| rows.clone().any(|y| picture.at([x, y])[2] > 150));
    assert!(end(bottom - 17..bottom - 7).unwrap().abs_diff(right) <= 2);
    assert!(end(bottom - 31..bottom - 21).unwrap() > 560);
}
