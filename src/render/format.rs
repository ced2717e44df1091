use std::fmt;

macro_rules! formats {
    ($($name:ident: $channels:literal, $bytes:literal, $storage:expr;)*) => {
        /// The pixel formats that a target can have. They mean what WebGPU's do.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        #[allow(missing_docs)]
        pub enum TargetFormat { $($name),* }

        impl TargetFormat {
            /// Every format.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// How many channels a shader reads from it.
            pub fn channels(self) -> u32 {
                match self { $(Self::$name => $channels),* }
            }

            /// The bytes of one texel.
            pub fn bytes(self) -> u32 {
                match self { $(Self::$name => $bytes),* }
            }

            /// Its spelling as a WGSL texel format, if some device can store to it.
            pub fn storage_name(self) -> Option<&'static str> {
                match self { $(Self::$name => $storage),* }
            }
        }
    };
}

formats! {
    Rgba8Unorm: 4, 4, Some("rgba8unorm");
    Rgba8UnormSrgb: 4, 4, None;
    Bgra8Unorm: 4, 4, Some("bgra8unorm");
    Bgra8UnormSrgb: 4, 4, None;
    Rgb10a2Unorm: 4, 4, Some("rgb10a2unorm");
    R8Unorm: 1, 1, Some("r8unorm");
    Rg8Unorm: 2, 2, Some("rg8unorm");
    R16Float: 1, 2, Some("r16float");
    Rg16Float: 2, 4, Some("rg16float");
    Rgba16Float: 4, 8, Some("rgba16float");
    Rg11b10Ufloat: 3, 4, Some("rg11b10ufloat");
    R32Float: 1, 4, Some("r32float");
    Rg32Float: 2, 8, Some("rg32float");
    Rgba32Float: 4, 16, Some("rgba32float");
    R32Uint: 1, 4, Some("r32uint");
    Rg32Uint: 2, 8, Some("rg32uint");
    Rgba32Uint: 4, 16, Some("rgba32uint");
    Depth24Plus: 1, 4, None;
    Depth24PlusStencil8: 1, 4, None;
    Depth32Float: 1, 4, None;
}

impl TargetFormat {
    /// Finds a format by its name in any case, or by `rgba8`, `rgba16f`, `r8` or `r16f`.
    pub fn from_name(name: &str) -> Option<Self> {
        match name.to_ascii_lowercase().as_str() {
            "rgba8" => Some(Self::Rgba8Unorm),
            "rgba16f" => Some(Self::Rgba16Float),
            "r8" => Some(Self::R8Unorm),
            "r16f" => Some(Self::R16Float),
            _ => Self::ALL.iter().copied().find(|format| format.to_string().eq_ignore_ascii_case(name)),
        }
    }

    /// Whether it belongs to a depth target.
    pub fn is_depth(self) -> bool {
        matches!(self, Self::Depth24Plus | Self::Depth24PlusStencil8 | Self::Depth32Float)
    }

    /// Whether it has stencil bits.
    pub fn has_stencil(self) -> bool {
        self == Self::Depth24PlusStencil8
    }

    /// Whether shaders read and write it as unsigned integers.
    pub fn is_uint(self) -> bool {
        matches!(self, Self::R32Uint | Self::Rg32Uint | Self::Rgba32Uint)
    }

    /// Whether it encodes sRGB when written and decodes when read.
    pub fn is_srgb(self) -> bool {
        matches!(self, Self::Rgba8UnormSrgb | Self::Bgra8UnormSrgb)
    }
}

impl fmt::Display for TargetFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}"))
    }
}
