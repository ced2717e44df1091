//! A copy of `pbr` on disk, for the rows that edit one line of it.

use crate::Outcome;

pub const EDITED_FILE: &str = "lighting.luau";
pub const EDITED_TEXT: &str = "situation.sunlight";

#[derive(rust_embed::Embed)]
#[folder = "lua/techniques/pbr/"]
pub struct Pbr;

pub fn copy() -> Outcome<tempfile::TempDir> {
    let folder = tempfile::tempdir()?;
    for (name, file) in Pbr::iter().filter_map(|name| Pbr::get(&name).map(|file| (name, file))) {
        let path = folder.path().join(&*name);
        std::fs::create_dir_all(path.parent().ok_or("a module has no folder")?)?;
        std::fs::write(path, file.data)?;
    }
    Ok(folder)
}
