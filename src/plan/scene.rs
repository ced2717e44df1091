//! The tables through which any pass reads the scene, and the sizes that follow it.
//!
//! A table is a resource with [`Residency::Scene`], and its name says which one it is. The renderer fills a row by the
//! names of its element's fields. So a later release may add fields, and an older built file keeps its own layout.

// Only a renderer fills tables.
#![cfg_attr(not(feature = "gpu"), allow(dead_code))]

use std::sync::Arc;

use super::{MaterialMap, MaterialSlot, Plan, PlanResource, ResourceKind, Threads, Work};
use crate::render::{
    BufferCount, BufferDescription, ClearValue, Residency, SceneRows, TargetDescription, TargetFormat, TargetShape,
    TargetSize,
};
use crate::shader::{Declaration, DeclarationKind, Dimension, Element, SampleKind, Tag, TextureType, Type};

/// A buffer or texture that the renderer fills from the scene. `docs/scene-data.md` has what each one holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum SceneTable {
    Rows(SceneRows),
    Geometry,
    Tree,
    Maps(MapArray),
    /// The rows that have a name.
    Named(SceneRows, String),
}

/// One of the texture arrays that hold the materials' images.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MapArray {
    Colors,
    Data,
    /// The alpha of masked materials, so that a ray that is not shaded needs no other image.
    Masks,
    /// The extensions' maps are apart, so that they cost nothing where they are not read.
    ExtensionColors,
    ExtensionData,
}

const PREFIX: &str = "scene.";

/// The tables that need no key, by their names after the prefix.
pub(crate) const SCENE_TABLES: [(&str, SceneTable); 10] = [
    ("objects", SceneTable::Rows(SceneRows::Objects)),
    ("materials", SceneTable::Rows(SceneRows::Materials)),
    ("lights", SceneTable::Rows(SceneRows::Lights)),
    ("geometry", SceneTable::Geometry),
    ("tree", SceneTable::Tree),
    ("colorMaps", SceneTable::Maps(MapArray::Colors)),
    ("dataMaps", SceneTable::Maps(MapArray::Data)),
    ("masks", SceneTable::Maps(MapArray::Masks)),
    ("extensionColorMaps", SceneTable::Maps(MapArray::ExtensionColors)),
    ("extensionDataMaps", SceneTable::Maps(MapArray::ExtensionData)),
];

const OBJECT: [(&str, Type); 10] = [
    ("model", Type::MAT4F),
    ("previousModel", Type::MAT4F),
    ("normalMatrix", Type::MAT3F),
    ("center", Type::VEC3F),
    ("radius", Type::FLOAT),
    ("material", Type::UINT),
    ("mesh", Type::UINT),
    ("firstTriangle", Type::UINT),
    ("triangleCount", Type::UINT),
    ("flags", Type::UINT),
];

const LIGHT: [(&str, Type); 8] = [
    ("kind", Type::UINT),
    ("position", Type::VEC3F),
    ("direction", Type::VEC3F),
    ("color", Type::VEC3F),
    ("intensity", Type::FLOAT),
    ("range", Type::FLOAT),
    ("innerCos", Type::FLOAT),
    ("outerCos", Type::FLOAT),
];

/// Each field is a vector's bits and a word. A GPU loads those at once, where it would load two fields apart.
const TREE_RECORD: [(&str, Type); 4] = [("a", Type::VEC4U), ("b", Type::VEC4U), ("c", Type::VEC4U), ("d", Type::VEC4U)];

/// What a row of the materials has beyond the [`MaterialSlot`]s.
#[derive(Clone, Copy)]
pub(crate) enum MaterialField {
    Slot(MaterialSlot),
    DoubleSided,
    /// Where a map lies: its layer or -1, the mip that has the image's own size, and its two wrap modes.
    Place(MaterialMap),
    /// The width and height at which a map is kept, and then 1 if it is not filtered.
    Size(MaterialMap),
    /// The first two numbers of `Place`, for the base colour among the masks.
    MaskPlace,
}

impl MaterialField {
    /// Every field, with its name and type.
    pub fn all() -> impl Iterator<Item = (Self, String, Type)> {
        let of_slots = MaterialSlot::all().flat_map(|(slot, name, ty)| match slot {
            MaterialSlot::Texture(map) => {
                let stem = map.name();
                vec![
                    (Self::Place(map), format!("{stem}Place"), Type::VEC4F),
                    (Self::Size(map), format!("{stem}Size"), Type::VEC3F),
                ]
            }
            // These describe a draw's own arrays.
            MaterialSlot::ExtensionColorMaps | MaterialSlot::ExtensionDataMaps => Vec::new(),
            MaterialSlot::Layer(_) | MaterialSlot::Size(_) | MaterialSlot::Copies(_) => Vec::new(),
            _ => vec![(Self::Slot(slot), name, ty)],
        });
        let own = [(Self::DoubleSided, "doubleSided", Type::FLOAT), (Self::MaskPlace, "maskPlace", Type::VEC2F)];
        of_slots.chain(own.map(|(field, name, ty)| (field, name.to_owned(), ty)))
    }

    /// Whether it belongs to no extension.
    pub fn is_core(self) -> bool {
        match self {
            Self::Slot(MaterialSlot::Factor(_)) => false,
            Self::Slot(MaterialSlot::Transform(map) | MaterialSlot::UvSet(map))
            | Self::Place(map)
            | Self::Size(map) => map.extension().is_none(),
            _ => true,
        }
    }
}

impl SceneTable {
    /// Its name as a resource, such as `scene.objects` or `scene.objects(knot)`.
    pub fn name(&self) -> String {
        if let Self::Named(rows, name) = self {
            return format!("{}({name})", Self::Rows(*rows).name());
        }
        let listed = SCENE_TABLES.iter().find(|(_, table)| table == self);
        format!("{PREFIX}{}", listed.map_or("", |(name, _)| name))
    }

    pub fn from_name(name: &str) -> Option<Self> {
        let listed = |name: &str| SCENE_TABLES.into_iter().find(|(known, _)| *known == name).map(|(_, table)| table);
        let name = name.strip_prefix(PREFIX)?;
        let Some((table, key)) = name.split_once('(') else { return listed(name) };
        match listed(table)? {
            Self::Rows(rows) => Some(Self::Named(rows, key.strip_suffix(')')?.to_owned())),
            _ => None,
        }
    }

    /// The table that a plan's resource is, if it is one.
    pub fn of(resource: &PlanResource) -> Option<Self> {
        (resource.residency == Residency::Scene).then(|| Self::from_name(&resource.name))?
    }

    /// What it holds at each index, if it is a buffer.
    pub fn element(&self) -> Option<Element> {
        let structure =
            |fields: &[(&str, Type)]| Element::structure(fields.iter().map(|&(name, ty)| (name.into(), ty)));
        match self {
            Self::Rows(SceneRows::Objects) => structure(&OBJECT),
            Self::Rows(SceneRows::Lights) => structure(&LIGHT),
            Self::Rows(SceneRows::Materials) => {
                Element::structure(MaterialField::all().map(|(_, name, ty)| (name, ty)))
            }
            Self::Geometry => Element::plain(Type::VEC4U),
            Self::Tree => structure(&TREE_RECORD),
            Self::Maps(_) | Self::Named(..) => None,
        }
    }

    /// The format of its texels, if it is a texture.
    pub fn format(&self) -> TargetFormat {
        match self {
            Self::Maps(MapArray::Colors | MapArray::ExtensionColors) => TargetFormat::Rgba8UnormSrgb,
            Self::Maps(MapArray::Data | MapArray::ExtensionData) => TargetFormat::Rgba8Unorm,
            Self::Maps(MapArray::Masks) => TargetFormat::R8Unorm,
            _ => TargetFormat::R32Uint,
        }
    }

    /// Its description. Only [`SceneTable::Rows`] have a size that a plan can know, and the others are described as
    /// the least that they can be.
    pub fn kind(&self) -> ResourceKind {
        let Some(element) = self.element() else {
            let mut description = TargetDescription::new(self.format(), TargetSize::Absolute(1, 1));
            if let Self::Maps(_) = self {
                description.shape = TargetShape::Array(1);
            }
            return ResourceKind::Target {
                description,
                clear: ClearValue::default_for(description.format),
                data: Arc::default(),
            };
        };
        let count = if let Self::Rows(rows) = self { BufferCount::per_row(*rows, 1) } else { BufferCount::Fixed(1) };
        let description = BufferDescription::new(element.stride(), count);
        ResourceKind::Buffer { description, element, data: Arc::default() }
    }

    /// What a program declares in order to read it.
    pub fn declaration(&self) -> Declaration {
        let texture = |dimension, kind, mipmapped| {
            let ty = TextureType::new(dimension, kind);
            DeclarationKind::Texture { ty, default: None, storage_format: None, mipmapped, linear: false }
        };
        let kind = match (self, self.element()) {
            (_, Some(element)) => DeclarationKind::Buffer(element),
            (Self::Maps(_), None) => texture(Dimension::D2Array, SampleKind::Float, true),
            (_, None) => texture(Dimension::D2, SampleKind::UInt, false),
        };
        Declaration { tag: Some(Tag::Scene), ..Declaration::new(self.name(), kind) }
    }

    /// Whether the renderer can fill a resource that a built file describes so.
    pub fn can_fill(&self, kind: &ResourceKind) -> bool {
        match (self, &self.kind(), kind) {
            (
                Self::Rows(_),
                ResourceKind::Buffer { element: full, description: ours, .. },
                ResourceKind::Buffer { element, description, .. },
            ) => {
                let is_known = |name: &str, ty| full.fields().iter().any(|known| known.name == name && known.ty == ty);
                description.count == ours.count && element.fields().iter().all(|field| is_known(&field.name, field.ty))
            }
            (_, ours, _) => ours == kind,
        }
    }
}

impl Plan {
    pub(crate) fn reads_table(&self, table: &SceneTable) -> bool {
        self.resources.iter().any(|resource| SceneTable::of(resource).as_ref() == Some(table))
    }

    /// Whether the size of some buffer or compute pass depends on the scene.
    pub(crate) fn follows_scene(&self) -> bool {
        let buffers = self.resources.iter().filter_map(|resource| match resource.kind {
            ResourceKind::Buffer { description, .. } => Some(description),
            ResourceKind::Target { .. } => None,
        });
        let threads = self.passes.iter().filter_map(|pass| match pass.work {
            Work::Compute(Threads::Elements(description)) => Some(description),
            _ => None,
        });
        buffers.chain(threads).any(|description| matches!(description.count, BufferCount::PerRow { .. }))
    }

    /// A copy with those sizes set, for a scene that has `count` of each kind of row.
    pub(crate) fn sized_for(&self, count: impl Fn(SceneRows) -> u32) -> Self {
        let set = |description: &mut BufferDescription| {
            if let BufferCount::PerRow { rows, found, .. } = &mut description.count {
                *found = count(*rows).max(1);
            }
        };
        let mut plan = self.clone();
        for resource in &mut plan.resources {
            if let ResourceKind::Buffer { description, .. } = &mut resource.kind {
                set(description);
            }
        }
        for pass in &mut plan.passes {
            if let Work::Compute(Threads::Elements(description)) = &mut pass.work {
                set(description);
            }
        }
        plan
    }
}
