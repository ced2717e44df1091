//! What an object decides about the pipeline that draws it.

use std::collections::BTreeSet;

use glam::{Mat4, Vec3A};

use crate::plan::{DrawSet, Topology};
use crate::scene::{AlphaMode, Material, Mesh, Primitive, Scene};

/// How a material's alpha is drawn, in the order of drawing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Coverage {
    Opaque,
    Masked,
    Blended,
}

impl Coverage {
    pub const ALL: [Self; 3] = [Self::Opaque, Self::Masked, Self::Blended];

    pub fn of(material: &Material) -> Self {
        match material.alpha {
            AlphaMode::Opaque => Self::Opaque,
            AlphaMode::Mask(_) => Self::Masked,
            AlphaMode::Blend => Self::Blended,
        }
    }

    /// Whether a pass may come to draw it. Any object may become selected.
    pub fn is_in(self, set: DrawSet) -> bool {
        match set {
            DrawSet::Opaque => self != Self::Blended,
            DrawSet::Blend => self == Self::Blended,
            DrawSet::Selected | DrawSet::All => true,
        }
    }

    /// Which of a mesh pass's two shaders draws it.
    pub fn shader(self) -> usize {
        usize::from(self == Self::Masked)
    }
}

/// Its order is the order of drawing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Variant {
    pub(crate) coverage: Coverage,
    primitive: Primitive,
    pub double_sided: bool,
    pub mirrored: bool,
}

impl Variant {
    /// The variant of a pass that draws no meshes. Its index is 0, or 1 in a mirror.
    pub const PLAIN: Self =
        Self { coverage: Coverage::Opaque, primitive: Primitive::Triangles, double_sided: false, mirrored: false };
    /// One more than the highest [`Variant::index`].
    pub const COUNT: usize = 24;

    pub fn new(mesh: &Mesh, material: &Material, mirrored: bool) -> Self {
        Self {
            coverage: Coverage::of(material),
            primitive: mesh.primitive,
            double_sided: material.double_sided,
            mirrored,
        }
    }

    /// Those of a scene's objects, each once.
    pub fn all_in(scene: &Scene) -> Vec<Self> {
        let variants = scene.objects.iter().filter_map(|object| {
            let (mesh, material) = (scene.meshes.get(object.mesh)?, scene.materials.get(object.material)?);
            Some(Self::new(mesh, material, is_mirrored(&object.transform)))
        });
        let mut distinct = BTreeSet::new();
        distinct.extend(variants);
        distinct.into_iter().collect()
    }

    /// The same, as a camera sees it. Two mirrors undo each other.
    pub fn seen_through(self, mirrored_camera: bool) -> Self {
        Self { mirrored: self.mirrored != mirrored_camera, ..self }
    }

    /// Numbers the pipelines of one pass.
    pub fn index(self) -> usize {
        self.primitive as usize * 8
            + self.shader() * 4
            + usize::from(self.double_sided) * 2
            + usize::from(self.mirrored)
    }

    pub fn shader(self) -> usize {
        self.coverage.shader()
    }

    pub fn is_in(self, set: DrawSet) -> bool {
        self.coverage.is_in(set)
    }

    pub fn topology(self) -> Topology {
        match self.primitive {
            Primitive::Triangles => Topology::Triangles,
            Primitive::Lines => Topology::Lines,
            Primitive::Points => Topology::Points,
        }
    }
}

/// Whether a transform turns triangles' winding around.
pub(crate) fn is_mirrored(transform: &Mat4) -> bool {
    let [x, y, z] = [transform.x_axis, transform.y_axis, transform.z_axis].map(Vec3A::from_vec4);
    x.cross(y).dot(z) < 0.0
}
