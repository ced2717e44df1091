//! The built file: a compiled technique that runs with no Luau.
//!
//! | Bytes | Holds |
//! | --- | --- |
//! | 8 | [`MAGIC`] |
//! | 4 | the version |
//! | 4 | the CRC-32 of all that follows |
//! | 8 | the manifest's length |
//! | | the manifest: JSON with the plan, and the lengths of the blobs |
//! | | the blobs: each image's texels, then each buffer's data |
//!
//! Numbers are little-endian. The manifest names every field, so a later release reads an older file
//! by giving its new fields defaults. The version rises when an older release would misread a file.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Loaded;
use crate::plan::file::check;
use crate::plan::{Plan, ResourceKind};
use crate::render::TargetFormat;
use crate::scene::Image;
use crate::shader::Constant;
use crate::source::{Code, Diagnostic};

/// Like PNG's, it is no text, and shows when line endings have been converted.
const MAGIC: [u8; 8] = *b"\x89JESS\r\n\x1a";
const VERSION: u32 = 1;

/// A plan that passed its checks, with its images in order.
pub(crate) struct Built {
    pub plan: Plan,
    pub images: Vec<Arc<Image>>,
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    plan: Plan,
    images: Vec<ImageHeader>,
    /// The length of each buffer's data, in the plan's order.
    buffers: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
struct ImageHeader {
    size: [u32; 2],
    format: TargetFormat,
}

/// Whether a file is meant as a built one, damaged or not.
#[cfg(feature = "lua")]
pub(crate) fn is_built_file(path: &Path) -> bool {
    use std::io::Read;
    let mut start = [0; 5];
    // Reading a pipe would take bytes from the script in it.
    let mut read =
        || path.is_file() && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    path.extension().is_some_and(|extension| extension == "jess") || read() && MAGIC.starts_with(&start)
}

pub(crate) fn read(path: &Path) -> Result<Built, Diagnostic> {
    let name = path.display().to_string();
    let bytes = std::fs::read(path)
        .map_err(|error| Diagnostic::error(Code::CannotRead, format!("cannot read {name}: {error}")))?;
    decode(&name, &bytes)
}

/// The parameters among the settings replace the defaults.
#[cfg(feature = "cli")]
pub(crate) fn encode_with_settings(
    loaded: &Loaded,
    settings: &[(String, String)],
) -> Result<Vec<u8>, crate::source::Diagnostics> {
    Ok(encode(loaded, &super::settings::SettingNames::of(loaded).resolve(settings)?.parameters))
}

/// `parameters` replace the defaults.
pub(crate) fn encode(loaded: &Loaded, parameters: &BTreeMap<String, Constant>) -> Vec<u8> {
    let mut plan = Plan::clone(loaded.plan());
    for parameter in &mut plan.parameters {
        let value = parameters.get(&parameter.name).filter(|value| value.ty() == parameter.default.ty());
        parameter.default = value.copied().unwrap_or(parameter.default);
    }
    plan.images.iter_mut().for_each(|image| image.path.clear());
    let data: Vec<_> = buffer_data(&mut plan).map(std::mem::take).collect();
    let images = loaded.images().iter().map(|image| ImageHeader { size: image.size, format: image.format }).collect();
    let manifest = Manifest { plan, images, buffers: data.iter().map(|data| data.len()).collect() };
    let mut manifest = serde_json::to_value(manifest).expect("a plan without paths is plain data");
    forget_folders(&mut manifest);
    let manifest = manifest.to_string().into_bytes();

    let mut bytes =
        [&MAGIC[..], &VERSION.to_le_bytes(), &[0; 4], &(manifest.len() as u64).to_le_bytes(), &manifest].concat();
    loaded.images().iter().for_each(|image| bytes.extend_from_slice(&image.bytes));
    data.iter().for_each(|data| bytes.extend_from_slice(data));
    let checksum = crc32fast::hash(&bytes[16..]);
    bytes[12..16].copy_from_slice(&checksum.to_le_bytes());
    bytes
}

pub(crate) fn decode(name: &str, mut bytes: &[u8]) -> Result<Built, Diagnostic> {
    let damaged = |cause: String| {
        Diagnostic::error(Code::BuiltFile, format!("{name} is damaged: {cause}")).with_help("build it again")
    };
    if take_array(&mut bytes) != Ok(MAGIC) {
        let help = if cfg!(feature = "lua") { "`jess build` writes them" } else { "scripts need the `lua` feature" };
        return Err(Diagnostic::error(Code::BuiltFile, format!("{name} is not a built technique")).with_help(help));
    }
    match u32::from_le_bytes(take_array(&mut bytes).map_err(damaged)?) {
        0 => Err(damaged("it has no version".into())),
        1..=VERSION => decode_contents(bytes).map_err(damaged),
        newer => {
            let message = format!("{name} is a version {newer} file, and this jess reads up to version {VERSION}");
            Err(Diagnostic::error(Code::NewerFile, message)
                .with_help("update jess, or build the technique again with this one"))
        }
    }
}

fn decode_contents(mut bytes: &[u8]) -> Result<Built, String> {
    if u32::from_le_bytes(take_array(&mut bytes)?) != crc32fast::hash(bytes) {
        return Err("its checksum does not match".into());
    }
    let length = u64::from_le_bytes(take_array(&mut bytes)?);
    let manifest = serde_json::from_slice(take(&mut bytes, length)?).map_err(|error| error.to_string())?;
    let Manifest { mut plan, images, buffers } = manifest;
    if images.len() != plan.images.len() || buffers.len() != buffer_data(&mut plan).count() {
        return Err("its images and buffers are not those of its plan".into());
    }
    let images = plan.images.iter().zip(images).map(|(source, header)| take_image(&mut bytes, &source.name, &header));
    let images = images.collect::<Result<_, _>>()?;
    for (data, length) in buffer_data(&mut plan).zip(buffers) {
        *data = take(&mut bytes, length as u64)?.into();
    }
    if !bytes.is_empty() {
        return Err("it goes on past its end".into());
    }
    check::plan(&plan)?;
    Ok(Built { plan, images })
}

fn take_image(
    bytes: &mut &[u8],
    name: &str,
    &ImageHeader { size, format }: &ImageHeader,
) -> Result<Arc<Image>, String> {
    use TargetFormat::{Rgba8Unorm, Rgba8UnormSrgb, Rgba16Float};
    if size.contains(&0) || !matches!(format, Rgba8Unorm | Rgba8UnormSrgb | Rgba16Float) {
        return Err(format!("the image \"{name}\" has an impossible size or format"));
    }
    let length = size.into_iter().map(u64::from).fold(format.bytes().into(), u64::saturating_mul);
    Ok(Arc::new(Image { name: name.to_owned(), size, format, bytes: take(bytes, length)?.to_vec() }))
}

fn take<'a>(bytes: &mut &'a [u8], length: u64) -> Result<&'a [u8], String> {
    let taken = usize::try_from(length).ok().and_then(|length| bytes.split_off(..length));
    taken.ok_or_else(|| "it ends too soon".into())
}

fn take_array<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], String> {
    take(bytes, N as u64).map(|taken| std::array::from_fn(|index| taken[index]))
}

fn buffer_data(plan: &mut Plan) -> impl Iterator<Item = &mut Arc<[u8]>> {
    plan.resources.iter_mut().filter_map(|resource| match &mut resource.kind {
        ResourceKind::Buffer { data, .. } => Some(data),
        _ => None,
    })
}

/// A file that is shipped should not tell where it was built, nor differ because of it. Origins
/// lie at every depth of a plan, so they are found in its JSON.
fn forget_folders(value: &mut Value) {
    if let Some(origin @ Value::Object(_)) = value.get_mut("origin") {
        origin["caller"] = Value::Null;
        if let Value::String(name) = &mut origin["file"]["name"]
            && let Some(file) = Path::new(name).file_name().filter(|_| !name.starts_with('@'))
        {
            *name = file.display().to_string();
        }
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(forget_folders),
        Value::Object(fields) => fields.values_mut().for_each(forget_folders),
        _ => {}
    }
}
