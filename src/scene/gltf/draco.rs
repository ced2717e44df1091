//! Primitives under `KHR_draco_mesh_compression`.
//!
//! The stream holds the indices and some of the attributes. Their accessors then have no data, and only describe it.
//! Encoders split and merge vertices, so the stream's own counts are used wherever the two differ.

use std::collections::BTreeMap;

use draco_core::{DataType, DecodeLimits, DecoderBuffer, ErrorKind, Mesh, MeshDecoder, PointAttribute};
use gltf::json::accessor::ComponentType;
use gltf::json::buffer::View;
use gltf::json::mesh::Mode;
use gltf::json::{Accessor, Index};
use serde::Deserialize;

use super::document::{Primitive, extension};
use super::faults::{Result, Within, invalid, known};
use super::file::File;

pub(super) const EXTENSION: &str = "KHR_draco_mesh_compression";

/// About what the decoder needs for each triangle and for each vertex, in bytes.
const WORKING_BYTES: usize = 64;
/// The most attribute data that a stream may hold for each vertex that its accessors declare, in bytes.
const MAX_VERTEX_BYTES: u64 = 512;

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "camelCase")]
pub(super) struct Compression {
    buffer_view: Index<View>,
    /// The id that each attribute has in the stream.
    attributes: BTreeMap<String, u32>,
}

pub(super) struct Decoded {
    /// The corners of each triangle, or each vertex if the primitive is of points.
    pub indices: Vec<u32>,
    /// How those are to be drawn. A strip is stored as separate triangles.
    pub mode: Mode,
    /// Each attribute that should be in the stream, or why it is not.
    pub columns: BTreeMap<String, Result<Column>>,
}

/// One attribute of every vertex, with no gaps.
pub(super) struct Column {
    /// Either floats or unsigned integers, of four bytes each.
    pub component: ComponentType,
    /// How many components a vertex has. It is at least 1.
    pub width: usize,
    pub words: Vec<u32>,
}

impl Compression {
    pub fn of(primitive: &Primitive) -> Result<Option<Self>> {
        extension(EXTENSION, primitive.extensions.as_ref())
    }

    pub fn decode(&self, file: &File, primitive: &Primitive, positions: Index<Accessor>) -> Result<Decoded> {
        let mode = known(&primitive.mode, "mode")?;
        let count = |index| file.document.accessors.get(index).map(|accessor| accessor.count.0);
        let (vertices, indices) = (count(positions)?, count(primitive.indices.unwrap_or(positions))?);
        let faces = match mode {
            Mode::Triangles => indices / 3,
            Mode::TriangleStrip => indices,
            Mode::Points => 0,
            _ => return Err(invalid("Draco cannot hold lines or a fan")),
        };
        let mesh = self.mesh(file, vertices, faces)?;

        let column = |(name, &index): (&String, &Index<Accessor>)| {
            let id = self.attributes.get(name)?;
            let attribute = mesh.attribute_by_unique_id(*id);
            let column = attribute
                .ok_or_else(|| invalid(format!("the Draco data has no attribute {id}")))
                .and_then(|it| Column::read(file, it, mesh.num_points(), file.document.accessors.get(index)?));
            Some((name.clone(), column))
        };
        let columns = primitive.attributes.iter().filter_map(column).collect();
        Ok(if mode == Mode::Points {
            file.reserve(mesh.num_points(), size_of::<u32>())?;
            Decoded { indices: (0..mesh.num_points() as u32).collect(), mode, columns }
        } else {
            let indices = mesh.faces().as_flattened().iter().map(|corner| corner.0).collect();
            Decoded { indices, mode: Mode::Triangles, columns }
        })
    }

    /// A few bytes of a stream can describe millions of triangles. So memory is reserved for the counts that the
    /// accessors declare, and the decoder stops at about twice those.
    fn mesh(&self, file: &File, vertices: u64, faces: u64) -> Result<Mesh> {
        let (bytes, _) = file.view(self.buffer_view)?;
        file.reserve(usize::try_from(vertices.saturating_add(faces)).unwrap_or(usize::MAX), WORKING_BYTES)?;
        let with_slack = |count: u64| count.saturating_mul(2).saturating_add(16);
        let limits = DecodeLimits::default()
            .with_max_faces(with_slack(faces))
            .with_max_points(with_slack(vertices))
            .with_max_decoded_bytes(vertices.saturating_add(64).saturating_mul(MAX_VERTEX_BYTES).min(file.room()));

        let mut mesh = Mesh::new();
        let decoded = MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh);
        let decoded = decoded.map_err(|error| match error.kind() {
            ErrorKind::LimitExceeded => invalid("its Draco data is far larger than its accessors declare"),
            ErrorKind::UnsupportedVersion | ErrorKind::UnknownVersion | ErrorKind::BitstreamVersionUnsupported => {
                invalid("its Draco data is damaged, or of a version that jess does not read")
            }
            _ => invalid(format!("its Draco data is damaged or cut short ({})", error.message())),
        });
        decoded.map(|()| mesh).within("buffer view", self.buffer_view)
    }
}

impl Column {
    /// The stream may keep an attribute in another type than its accessor names. The accessor says what it means.
    fn read(file: &File, attribute: &PointAttribute, count: usize, accessor: &Accessor) -> Result<Self> {
        let width = usize::from(attribute.num_components());
        if !(1..=4).contains(&width) {
            return Err(invalid(format!("the Draco data gives it {width} components")));
        }
        file.reserve(count, width * size_of::<f32>())?;
        let values = attribute.read_f32s(count, width).into_iter();
        let declared = known(&accessor.component_type, "componentType")?.0;
        if !accessor.normalized && matches!(declared, ComponentType::U8 | ComponentType::U16 | ComponentType::U32) {
            let words = values.map(|value| value.round() as u32).collect();
            return Ok(Self { component: ComponentType::U32, width, words });
        }
        let is_fraction = accessor.normalized || (declared == ComponentType::F32 && attribute.normalized());
        let one = match attribute.data_type() {
            DataType::Int8 if is_fraction => Some(127.0),
            DataType::Uint8 if is_fraction => Some(255.0),
            DataType::Int16 if is_fraction => Some(32767.0),
            DataType::Uint16 if is_fraction => Some(65535.0),
            _ => None,
        };
        let words = values.map(|value| one.map_or(value, |one| (value / one).max(-1.0)).to_bits()).collect();
        Ok(Self { component: ComponentType::F32, width, words })
    }
}
