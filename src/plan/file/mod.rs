//! The built file: a compiled technique that runs with no Luau. `docs/embedding.md` gives its layout.
//!
//! From version 2, a manifest lists plans, each with the answers that it was made for, and the blobs that they share.
//! A version 1 manifest has one plan, which uses every blob in order. From version 4, a file may carry a scene, and its
//! parts may be compressed. The version rises when an older release would misread a file.

mod blocks;
mod check;
mod scene;
mod schema;
mod stored;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use rayon::prelude::*;
use serde_json::Value;

pub(crate) use self::blocks::Packing;
use self::blocks::{MOST_BYTES, Reader, take_array};
pub(crate) use self::scene::{BuiltScene, Shot};
use self::stored::{Opened, Stored, field, record};
use super::{Answer, Plan, ResourceKind};
use crate::render::TargetFormat;
use crate::source::{Code, Diagnostic};

/// Like PNG's, it is no text, and shows when line endings have been converted.
pub(crate) const MAGIC: [u8; 8] = *b"\x89JESS\r\n\x1a";
const VERSION: u32 = 4;
/// The checksum lies here, and covers all that follows it.
const CHECKSUM: std::ops::Range<usize> = 12..16;

/// A model's files by the URIs that name them. The glTF or GLB itself has the empty one.
type Files = BTreeMap<String, Arc<[u8]>>;

/// What a file holds.
pub(crate) struct Contents {
    /// There is at least one. Its images are positions in `images`.
    pub plans: Vec<BuiltPlan<usize>>,
    pub images: Vec<Texels<Vec<u8>>>,
    pub scene: Option<BuiltScene>,
}

/// One plan of a file.
#[derive(Clone)]
pub(crate) struct BuiltPlan<Image> {
    /// What the script was told when it made this plan.
    pub answers: Vec<Answer>,
    pub plan: Plan,
    /// One for each of [`Plan::images`].
    pub images: Vec<Image>,
    /// One for each of [`Plan::models`].
    pub models: Vec<Files>,
}

/// A decoded image.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Texels<Bytes> {
    pub size: [u32; 2],
    pub format: TargetFormat,
    pub bytes: Bytes,
}

struct Manifest {
    plans: Vec<Entry>,
    images: Vec<ImageHeader>,
    /// The length of the data of each buffer or target.
    buffers: Vec<u64>,
    scene: Option<BuiltScene<Vec<(String, usize)>>>,
}

/// A plan, with the positions in the manifest of its images and of its buffers' data.
struct Entry {
    answers: Vec<Answer>,
    plan: Plan,
    images: Vec<usize>,
    /// For each model, the URIs of its files, with their positions among the buffers' data.
    models: Vec<Vec<(String, usize)>>,
    buffers: Vec<usize>,
    /// For each target that has data, its position in the plan and that of its data among the buffers'.
    targets: Vec<(usize, usize)>,
}

struct ImageHeader {
    size: [u32; 2],
    format: TargetFormat,
}

record! { Manifest { "plans" => plans, "images" => images, "buffers" => buffers, "scene" => scene = None } }
record! { Entry {
    "answers" => answers, "plan" => plan, "images" => images, "buffers" => buffers, "targets" => targets = Vec::new(),
    "models" => models = Vec::new()
} }
record! { ImageHeader { "size" => size, "format" => format } }

/// The bytes of a file. An image or a resource's data that several plans use is stored once.
pub(crate) fn encode(
    plans: Vec<BuiltPlan<Texels<&[u8]>>>,
    scene: Option<BuiltScene>,
    packing: Packing,
) -> Result<Vec<u8>, Diagnostic> {
    let (mut images, mut buffers) = (Distinct::default(), Distinct::default());
    let entries = plans.into_iter().map(|BuiltPlan { answers, mut plan, images: texels, models }| Entry {
        answers,
        images: texels.into_iter().map(|image| images.position(image)).collect(),
        models: models.into_iter().map(|files| buffers.positions(files)).collect(),
        buffers: buffer_data(&mut plan).map(|data| buffers.position(data.clone())).collect(),
        targets: target_data(&plan).map(|(target, data)| (target, buffers.position(data.clone()))).collect(),
        plan,
    });
    let manifest = Manifest {
        plans: entries.collect(),
        scene: scene
            .map(|BuiltScene { model, shot }| BuiltScene { model: model.map(|it| buffers.positions(it)), shot }),
        images: images.items.iter().map(|image| ImageHeader { size: image.size, format: image.format }).collect(),
        buffers: buffers.items.iter().map(|data| data.len() as u64).collect(),
    };
    let manifest = manifest.store().to_string().into_bytes();

    let images = images.items.iter().map(|image| (image.bytes, image.format.bytes() as usize));
    let buffers = buffers.items.iter().map(|data| (&data[..], 1));
    let parts: Vec<_> = [(&manifest[..], 1)].into_iter().chain(images).chain(buffers).collect();
    if parts.iter().map(|(part, _)| part.len() as u64).sum::<u64>() > MOST_BYTES {
        let message = format!("the built file would hold more than the limit of {} GiB", MOST_BYTES >> 30);
        return Err(Diagnostic::error(Code::SizeLimit, message));
    }
    let blocks: Vec<_> = parts.into_par_iter().map(|(part, stride)| blocks::pack(part, stride, packing)).collect();

    let mut bytes = [&MAGIC[..], &VERSION.to_le_bytes(), &[0; 4], &(manifest.len() as u64).to_le_bytes()].concat();
    for block in blocks {
        bytes.extend((block.len() as u64).to_le_bytes());
        bytes.extend_from_slice(&block);
    }
    let checksum = crc32fast::hash(&bytes[CHECKSUM.end..]);
    bytes[CHECKSUM].copy_from_slice(&checksum.to_le_bytes());
    Ok(bytes)
}

/// Messages call the file `name`.
pub(crate) fn decode(name: &str, mut bytes: &[u8]) -> Result<Contents, Diagnostic> {
    let damaged = |cause: String| {
        Diagnostic::error(Code::BuiltFile, format!("{name} is damaged: {cause}")).with_help("build it again")
    };
    if take_array(&mut bytes) != Ok(MAGIC) {
        let help = if cfg!(feature = "lua") { "`jess build` writes them" } else { "scripts need the `lua` feature" };
        return Err(Diagnostic::error(Code::BuiltFile, format!("{name} is not a built technique")).with_help(help));
    }
    match u32::from_le_bytes(take_array(&mut bytes).map_err(damaged)?) {
        0 => Err(damaged("it has no version".into())),
        version @ 1..=VERSION => decode_contents(version, bytes).map_err(damaged),
        newer => {
            let message = format!("{name} is a version {newer} file, and this jess reads up to version {VERSION}");
            Err(Diagnostic::error(Code::NewerFile, message)
                .with_help("update jess, or build the technique again with this one"))
        }
    }
}

fn decode_contents(version: u32, mut bytes: &[u8]) -> Opened<Contents> {
    if u32::from_le_bytes(take_array(&mut bytes)?) != crc32fast::hash(bytes) {
        return Err("its checksum does not match".into());
    }
    let mut reader = Reader::new(version, bytes);
    let length = reader.length()?;
    let manifest = serde_json::from_slice(&reader.part(length, 1)?).map_err(|error| error.to_string())?;
    let manifest = if version == 1 { open_version_1(&manifest)? } else { Manifest::open(&manifest)? };
    let images = manifest.images.iter().map(|header| read_image(&mut reader, header)).collect::<Opened<Vec<_>>>()?;
    let buffers = manifest.buffers.iter().map(|&length| reader.part(length, 1).map(Arc::from));
    let buffers = buffers.collect::<Opened<Vec<_>>>()?;
    if !reader.rest.is_empty() {
        return Err("it goes on past its end".into());
    }
    if manifest.plans.is_empty() {
        return Err("it has no plan".into());
    }
    let positions: Vec<_> = (0..images.len()).collect();
    let plans = manifest.plans.into_iter().map(|entry| entry.with_blobs(&positions, &buffers));
    let scene = manifest.scene.map(|BuiltScene { model, shot }| {
        let model = model.map(|files| pick_files(&buffers, files).ok_or("it lacks a file of its scene"));
        model.transpose().map(|model| BuiltScene { model, shot })
    });
    Ok(Contents { plans: plans.collect::<Opened<_>>()?, images, scene: scene.transpose()? })
}

fn open_version_1(manifest: &Value) -> Opened<Manifest> {
    let (images, buffers): (Vec<_>, Vec<_>) = (field(manifest, "images")?, field(manifest, "buffers")?);
    let only = Entry {
        answers: Vec::new(),
        plan: field(manifest, "plan")?,
        images: (0..images.len()).collect(),
        models: Vec::new(),
        buffers: (0..buffers.len()).collect(),
        targets: Vec::new(),
    };
    Ok(Manifest { plans: vec![only], images, buffers, scene: None })
}

impl Entry {
    fn with_blobs(self, images: &[usize], buffers: &[Arc<[u8]>]) -> Opened<BuiltPlan<usize>> {
        let mut plan = self.plan;
        let images = pick(images, &self.images, plan.images.len())?;
        for (target, blob) in self.targets {
            match (plan.resources.get_mut(target).map(|resource| &mut resource.kind), buffers.get(blob)) {
                (Some(ResourceKind::Target { data, .. }), Some(blob)) => data.clone_from(blob),
                _ => return Err("its targets' data is not that of its plan".into()),
            }
        }
        let models: Option<Vec<_>> = self.models.into_iter().map(|files| pick_files(buffers, files)).collect();
        let models = models.filter(|models| models.len() == plan.models.len());
        let models = models.ok_or("its models are not those of its plan")?;
        let buffers = pick(buffers, &self.buffers, buffer_data(&mut plan).count())?;
        buffer_data(&mut plan).zip(buffers).for_each(|(data, blob)| *data = blob);
        check::plan(&plan)?;
        Ok(BuiltPlan { answers: self.answers, plan, images, models })
    }
}

/// The blobs at some positions, of which a plan needs `count`.
fn pick<T: Clone>(blobs: &[T], positions: &[usize], count: usize) -> Opened<Vec<T>> {
    let picked: Option<Vec<_>> = positions.iter().map(|&position| blobs.get(position).cloned()).collect();
    picked
        .filter(|picked| picked.len() == count)
        .ok_or_else(|| "its images and buffers are not those of its plan".into())
}

fn pick_files(blobs: &[Arc<[u8]>], files: Vec<(String, usize)>) -> Option<Files> {
    files.into_iter().map(|(uri, blob)| Some((uri, blobs.get(blob)?.clone()))).collect()
}

fn read_image(reader: &mut Reader, &ImageHeader { size, format }: &ImageHeader) -> Opened<Texels<Vec<u8>>> {
    use TargetFormat::{Rgba8Unorm, Rgba8UnormSrgb, Rgba16Float, Rgba32Float};
    if size.contains(&0) || !matches!(format, Rgba8Unorm | Rgba8UnormSrgb | Rgba16Float | Rgba32Float) {
        return Err("an image has an impossible size or format".into());
    }
    let length = size.into_iter().map(u64::from).fold(format.bytes().into(), u64::saturating_mul);
    Ok(Texels { size, format, bytes: reader.part(length, format.bytes() as usize)?.into_owned() })
}

fn buffer_data(plan: &mut Plan) -> impl Iterator<Item = &mut Arc<[u8]>> {
    plan.resources.iter_mut().filter_map(|resource| match &mut resource.kind {
        ResourceKind::Buffer { data, .. } => Some(data),
        ResourceKind::Target { .. } => None,
    })
}

/// The targets that have data, by their positions.
fn target_data(plan: &Plan) -> impl Iterator<Item = (usize, &Arc<[u8]>)> {
    let kinds = plan.resources.iter().map(|resource| &resource.kind).enumerate();
    kinds.filter(|(_, kind)| kind.target().is_some() && !kind.data().is_empty()).map(|(at, kind)| (at, kind.data()))
}

/// Items in the order that they were first seen, each once.
struct Distinct<T> {
    items: Vec<T>,
    positions: HashMap<T, usize>,
}

impl<T> Default for Distinct<T> {
    fn default() -> Self {
        Self { items: Vec::new(), positions: HashMap::new() }
    }
}

impl<T: Clone + Eq + std::hash::Hash> Distinct<T> {
    fn positions(&mut self, named: BTreeMap<String, T>) -> Vec<(String, usize)> {
        named.into_iter().map(|(name, item)| (name, self.position(item))).collect()
    }

    fn position(&mut self, item: T) -> usize {
        *self.positions.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            self.items.len() - 1
        })
    }
}
