use std::fmt;

use super::{Dimension, InputSemantic, SampleKind, TextureType, Type};

/// Where a semantic's value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Supply {
    /// The semantics block.
    Frame,
    /// The semantics block, or the object array where the lowering has one.
    Object,
    /// The GPU, in one stage.
    Builtin,
    /// A texture that the render graph provides.
    PassInput,
}

const DEPTH: Type = Type::Texture(TextureType::new(Dimension::D2, SampleKind::Depth));

macro_rules! semantics {
    ($($(#[$doc:meta])* $variant:ident = $name:literal, $ty:expr, $supply:ident;)*) => {
        /// A value that the renderer provides, named by what it means.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Semantic {
            $($(#[$doc])* $variant,)*
            /// A value of `@jess/input`.
            Input(InputSemantic),
        }

        impl Semantic {
            /// Every semantic of `@jess/shader`, in the order that the semantics block holds them. Input follows them.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in scripts and messages.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* Self::Input(input) => input.name() }
            }

            /// Its type.
            pub fn ty(self) -> Type {
                match self { $(Self::$variant => $ty,)* Self::Input(input) => input.ty() }
            }

            pub(crate) fn supply(self) -> Supply {
                match self { $(Self::$variant => Supply::$supply,)* Self::Input(_) => Supply::Frame }
            }
        }
    };
}

semantics! {
    /// Model space to world space. Outside mesh passes it is the identity.
    Model = "model", Type::MAT4F, Object;
    /// World space to view space.
    View = "view", Type::MAT4F, Frame;
    /// View space to clip space.
    Projection = "projection", Type::MAT4F, Frame;
    /// World space to clip space.
    ViewProjection = "viewProjection", Type::MAT4F, Frame;
    /// View space to world space.
    InverseView = "inverseView", Type::MAT4F, Frame;
    /// Clip space to view space.
    InverseProjection = "inverseProjection", Type::MAT4F, Frame;
    /// Last frame's `model`; on the first frame, this frame's.
    PreviousModel = "previousModel", Type::MAT4F, Object;
    /// Last frame's `viewProjection`; on the first frame, this frame's.
    PreviousViewProjection = "previousViewProjection", Type::MAT4F, Frame;
    /// Takes a normal from model space to world space.
    NormalMatrix = "normalMatrix", Type::MAT3F, Object;
    /// The eye, in world space.
    CameraPosition = "cameraPosition", Type::VEC3F, Frame;
    /// The centre of the scene's bounding sphere.
    SceneCenter = "sceneCenter", Type::VEC3F, Frame;
    /// Where the world's origin lies in the coordinates of the scene's file. It is zero unless the scene is far out.
    SceneOrigin = "sceneOrigin", Type::VEC3F, Frame;
    /// The output's size in pixels.
    ViewportSize = "viewportSize", Type::VEC2F, Frame;
    /// The size in pixels of what the pass draws to or runs over.
    TargetSize = "targetSize", Type::VEC2F, Frame;
    /// The cursor, in pixels from the top left.
    Mouse = "mouse", Type::VEC2F, Frame;
    /// The offset in pixels that `graph:jitter` gives this frame, or zero.
    Jitter = "jitter", Type::VEC2F, Frame;
    /// Seconds on the clock.
    Time = "time", Type::FLOAT, Frame;
    /// Seconds since the last frame.
    DeltaTime = "deltaTime", Type::FLOAT, Frame;
    /// The distance to the camera's near plane.
    Near = "near", Type::FLOAT, Frame;
    /// The distance to the camera's far plane.
    Far = "far", Type::FLOAT, Frame;
    /// The radius of the scene's bounding sphere.
    SceneRadius = "sceneRadius", Type::FLOAT, Frame;
    /// Counts frames from 0.
    FrameIndex = "frameIndex", Type::UINT, Frame;
    /// Counts frames since the camera, scene, size, plan, a parameter or an input that the plan reads changed.
    StillFrames = "stillFrames", Type::UINT, Frame;
    /// Numbers the scene's objects from 1, so that a cleared target reads as none.
    ObjectId = "objectId", Type::UINT, Object;
    /// The number of threads that a compute pass was asked for, on each axis.
    ThreadCount = "threadCount", Type::VEC3U, Frame;
    /// The vertex being drawn, in the vertex stage.
    VertexIndex = "vertexIndex", Type::UINT, Builtin;
    /// The instance being drawn, in the vertex stage.
    InstanceIndex = "instanceIndex", Type::UINT, Builtin;
    /// The pixel's centre, depth and `1 / w`, in the fragment stage.
    FragCoord = "fragCoord", Type::VEC4F, Builtin;
    /// Whether the triangle faces the camera, in the fragment stage.
    FrontFacing = "frontFacing", Type::BOOL, Builtin;
    /// The triangle, line or point being drawn, in the fragment stage. It needs the feature `primitive-index`.
    PrimitiveIndex = "primitiveIndex", Type::UINT, Builtin;
    /// The thread within the whole pass, in the compute stage.
    GlobalId = "globalId", Type::VEC3U, Builtin;
    /// The thread within its workgroup, in the compute stage.
    LocalId = "localId", Type::VEC3U, Builtin;
    /// The workgroup, in the compute stage.
    WorkgroupId = "workgroupId", Type::VEC3U, Builtin;
    /// Whether the thread lies within `threadCount`, in the compute stage.
    InBounds = "inBounds", Type::BOOL, Builtin;
    /// How many threads a subgroup has. It and the next three need the feature `subgroups`.
    SubgroupSize = "subgroupSize", Type::UINT, Builtin;
    /// The thread within its subgroup, in the compute and fragment stages.
    SubgroupInvocationId = "subgroupInvocationId", Type::UINT, Builtin;
    /// The subgroup within its workgroup, in the compute stage.
    SubgroupId = "subgroupId", Type::UINT, Builtin;
    /// How many subgroups the workgroup has, in the compute stage.
    NumSubgroups = "numSubgroups", Type::UINT, Builtin;
    /// The target named `sceneColor`.
    SceneColor = "sceneColor", Type::TEXTURE_2D, PassInput;
    /// The target named `depth`.
    SceneDepth = "sceneDepth", DEPTH, PassInput;
    /// The first colour target of the pass declared before this one.
    PreviousPass = "previousPass", Type::TEXTURE_2D, PassInput;
}

impl Semantic {
    /// Finds a semantic by its name in `@jess/shader`.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|semantic| semantic.name() == name)
    }

    /// Its type as a member of the semantics block. A uniform cannot be a Bool, so one is held as a UInt of 0 or 1.
    pub(crate) fn member_type(self) -> Type {
        if self.ty() == Type::BOOL { Type::UINT } else { self.ty() }
    }
}

impl fmt::Display for Semantic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
