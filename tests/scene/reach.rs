//! Which files a model may read.

use std::fs;
use std::path::PathBuf;

use jess::scene::{Model, ModelLoader};
use jess::source::{Code, Diagnostic};

use super::builder::*;

/// A download, `pack/models/a.gltf`, among other files.
struct Disk {
    root: tempfile::TempDir,
    allowed: Vec<PathBuf>,
}

impl Disk {
    fn new() -> Self {
        let disk = Self { root: tempfile::tempdir().unwrap(), allowed: Vec::new() };
        for folder in ["pack/models", "pack/Textures", "pack/private", "textures"] {
            fs::create_dir_all(disk.path(folder)).unwrap();
            fs::write(disk.path(folder).join("a.png"), png([1, 2, 3, 4])).unwrap();
            fs::write(disk.path(folder).join("a.bin"), Gltf::triangle().binary).unwrap();
        }
        disk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    fn load(&self, text: String) -> Result<Model, Diagnostic> {
        let (model, mut paths) = (self.path("pack/models/a.gltf"), Vec::new());
        fs::write(&model, text).unwrap();
        ModelLoader::new().allow_read(&self.allowed).load(&model, &mut paths)
    }

    fn buffer(&self, uri: &str) -> Result<(), Diagnostic> {
        self.load(Gltf::triangle().text(uri)).map(drop)
    }

    /// An image that cannot be read gives a warning, which is returned as the error.
    fn image(&self, uri: &str) -> Result<(), Diagnostic> {
        let model = self.load(Gltf::textured(uri).embedded()).unwrap();
        match model.scene().materials[0].base_color_texture {
            Some(_) => Ok(()),
            None => Err(model.warnings()[0].clone()),
        }
    }

    /// The URIs of a file: relative to the model, escaped, absolute, and with a scheme.
    fn uris(&self, name: &str) -> [String; 4] {
        let absolute = self.path(name).display().to_string();
        let with_scheme = format!("file:///{}", absolute.trim_start_matches('/'));
        [format!("../../{name}"), format!("%2E%2E%2F..\\{name}"), absolute, with_scheme]
    }
}

#[track_caller]
fn assert_outside(outcome: Result<(), Diagnostic>) {
    let fault = outcome.unwrap_err();
    assert_eq!(fault.code, Code::OutsideProject, "{fault}");
    assert!(fault.help.unwrap().contains("--allow-read"));
}

#[test]
fn any_uri_may_lead_into_the_models_folder_and_none_out_of_it() {
    let disk = Disk::new();
    for uri in disk.uris("pack/models/a") {
        assert_eq!([disk.buffer(&format!("{uri}.bin")), disk.image(&format!("{uri}.png"))], [Ok(()), Ok(())]);
    }
    for uri in [disk.uris("pack/private/a"), disk.uris("textures/a")].as_flattened() {
        assert_outside(disk.buffer(&format!("{uri}.bin")));
        assert_outside(disk.image(&format!("{uri}.png")));
    }
}

#[test]
fn a_texture_folder_beside_the_model_gives_images_but_not_buffers() {
    let disk = Disk::new();
    assert_eq!([disk.image("../Textures/a.png"), disk.image("../textures/a.png")], [Ok(()), Ok(())]);
    assert_outside(disk.buffer("../Textures/a.bin"));
    assert_outside(disk.buffer("../Textures/a.png"));
}

#[test]
fn a_marker_or_the_user_widens_the_reach() {
    let mut disk = Disk::new();
    fs::write(disk.path("pack/.luaurc"), "{}").unwrap();
    assert_eq!([disk.buffer("../private/a.bin"), disk.image("../private/a.png")], [Ok(()), Ok(())]);
    assert_outside(disk.buffer("../../textures/a.bin"));
    disk.allowed.push(disk.path("textures"));
    assert_eq!([disk.buffer("../../textures/a.bin"), disk.image("../../textures/a.png")], [Ok(()), Ok(())]);
}

#[test]
fn messages_are_the_same_whether_or_not_an_outside_file_exists() {
    let disk = Disk::new();
    let outcomes = || {
        let uris = ["../private/a", "../PRIVATE/A", "../private/../models/a", "../private/../models/none"];
        uris.map(|uri| [disk.buffer(&format!("{uri}.bin")), disk.image(&format!("{uri}.png"))])
    };
    let before = outcomes();
    fs::remove_dir_all(disk.path("pack/private")).unwrap();
    assert_eq!(outcomes(), before);
}

#[cfg(unix)]
#[test]
fn links_lead_nowhere_that_a_path_could_not() {
    let disk = Disk::new();
    for (link, target) in [
        ("pack/models/file.bin", "pack/private/a.bin"),
        ("pack/models/dangling.bin", "pack/private/none.bin"),
        ("pack/models/folder", "pack/private"),
        ("pack/maps", "pack/private"),
        ("pack/Textures/file.png", "pack/private/a.png"),
        ("pack/models/inside.bin", "pack/models/a.bin"),
    ] {
        std::os::unix::fs::symlink(disk.path(target), disk.path(link)).unwrap();
    }
    assert!(disk.buffer("FILE.bin").is_err());
    ["file.bin", "dangling.bin", "folder/a.bin"].into_iter().for_each(|uri| assert_outside(disk.buffer(uri)));
    for uri in ["folder/a.png", "../maps/a.png", "../Textures/file.png"] {
        assert_outside(disk.image(uri));
    }
    assert_eq!(disk.buffer("inside.bin"), Ok(()));
}

#[cfg(unix)]
#[test]
fn the_folders_of_the_users_home_are_not_a_downloads_textures() {
    let disk = Disk::new();
    fs::write(disk.path("pack/models/a.gltf"), Gltf::textured("../Textures/a.png").embedded()).unwrap();
    let messages = |home: &str| {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_jess"));
        command.args(["check", "@jess/techniques/standard", "--scene", "a.gltf"]);
        let output = command.current_dir(disk.path("pack/models")).env("HOME", disk.path(home)).output().unwrap();
        assert!(output.status.success());
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    assert!(messages("pack").contains("outside the project"));
    assert!(!messages("textures").contains("outside the project"));
}
