//! glTF's material extensions as tables: each extension, factor and map is one row.

/// Declares an enum with one row of facts for each variant.
macro_rules! table {
    ($(#[$doc:meta])* $name:ident: $row:ty { $($(#[$variant_doc:meta])* $variant:ident => $facts:expr,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        #[allow(missing_docs)]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)*
        }

        impl $name {
            /// Every one, in order.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            fn row(self) -> &'static $row {
                const ROWS: &[$row] = &[$($facts),*];
                &ROWS[self as usize]
            }
        }
    };
}

use MaterialExtension as Of;

/// An extension's names in `render.sceneUses` and in a glTF file.
struct ExtensionRow(&'static str, &'static str);

table! {
    /// One of the `KHR_materials_*` extensions that add factors and maps to a material.
    MaterialExtension: ExtensionRow {
        Ior => ExtensionRow("ior", "KHR_materials_ior"),
        Specular => ExtensionRow("specular", "KHR_materials_specular"),
        Transmission => ExtensionRow("transmission", "KHR_materials_transmission"),
        Volume => ExtensionRow("volume", "KHR_materials_volume"),
        Dispersion => ExtensionRow("dispersion", "KHR_materials_dispersion"),
        Sheen => ExtensionRow("sheen", "KHR_materials_sheen"),
        Clearcoat => ExtensionRow("clearcoat", "KHR_materials_clearcoat"),
        Iridescence => ExtensionRow("iridescence", "KHR_materials_iridescence"),
        Anisotropy => ExtensionRow("anisotropy", "KHR_materials_anisotropy"),
        DiffuseTransmission => ExtensionRow("diffuseTransmission", "KHR_materials_diffuse_transmission"),
    }
}

impl MaterialExtension {
    /// Its name in `render.sceneUses`.
    pub fn name(self) -> &'static str {
        self.row().0
    }

    /// Its name in a glTF file.
    pub fn gltf_name(self) -> &'static str {
        self.row().1
    }
}

/// The largest half float. Most factors are held to it, since most colour targets can hold no more.
pub(crate) const LARGEST_FACTOR: f32 = 65504.0;

/// The least and the most that each number of a factor can be.
type Range = [f32; 2];

const SHARE: Range = [0.0, 1.0];
const POSITIVE: Range = [0.0, LARGEST_FACTOR];
const SIGNED: Range = [-LARGEST_FACTOR, LARGEST_FACTOR];
/// The most stands for infinity: it reflects all but four millionths of the light.
const IOR: Range = [1.0, 1e6];
const DISTANCE: Range = [1e-30, 1e30];

/// A factor's extension, its name, its default and its range.
struct FactorRow(MaterialExtension, &'static str, &'static [f32], Range);

table! {
    /// A number or linear colour that an extension adds to a material. Each means what glTF's does.
    MaterialFactor: FactorRow {
        /// 0 means infinite.
        Ior => FactorRow(Of::Ior, "ior", &[1.5], IOR),
        Specular => FactorRow(Of::Specular, "specularFactor", &[1.0], SHARE),
        SpecularColor => FactorRow(Of::Specular, "specularColorFactor", &[1.0; 3], POSITIVE),
        /// For specular-glossiness: this times the alpha of the specular colour's map is taken off the roughness.
        Glossiness => FactorRow(Of::Specular, "glossinessFactor", &[0.0], SHARE),
        Transmission => FactorRow(Of::Transmission, "transmissionFactor", &[0.0], SHARE),
        /// In the mesh's own units.
        Thickness => FactorRow(Of::Volume, "thicknessFactor", &[0.0], [0.0, 1e15]),
        AttenuationColor => FactorRow(Of::Volume, "attenuationColor", &[1.0; 3], SHARE),
        /// In world units. 0 means infinite.
        AttenuationDistance => FactorRow(Of::Volume, "attenuationDistance", &[DISTANCE[1]], DISTANCE),
        Dispersion => FactorRow(Of::Dispersion, "dispersion", &[0.0], POSITIVE),
        SheenColor => FactorRow(Of::Sheen, "sheenColorFactor", &[0.0; 3], SHARE),
        SheenRoughness => FactorRow(Of::Sheen, "sheenRoughnessFactor", &[0.0], SHARE),
        Clearcoat => FactorRow(Of::Clearcoat, "clearcoatFactor", &[0.0], SHARE),
        ClearcoatRoughness => FactorRow(Of::Clearcoat, "clearcoatRoughnessFactor", &[0.0], SHARE),
        ClearcoatNormalScale => FactorRow(Of::Clearcoat, "clearcoatNormalScale", &[1.0], SIGNED),
        Iridescence => FactorRow(Of::Iridescence, "iridescenceFactor", &[0.0], SHARE),
        IridescenceIor => FactorRow(Of::Iridescence, "iridescenceIor", &[1.3], [1.0, LARGEST_FACTOR]),
        /// In nanometres.
        IridescenceThicknessMinimum => FactorRow(Of::Iridescence, "iridescenceThicknessMinimum", &[100.0], POSITIVE),
        /// In nanometres.
        IridescenceThicknessMaximum => FactorRow(Of::Iridescence, "iridescenceThicknessMaximum", &[400.0], POSITIVE),
        AnisotropyStrength => FactorRow(Of::Anisotropy, "anisotropyStrength", &[0.0], SHARE),
        /// In radians.
        AnisotropyRotation => FactorRow(Of::Anisotropy, "anisotropyRotation", &[0.0], SIGNED),
        DiffuseTransmission => FactorRow(Of::DiffuseTransmission, "diffuseTransmissionFactor", &[0.0], SHARE),
        DiffuseTransmissionColor => FactorRow(Of::DiffuseTransmission, "diffuseTransmissionColorFactor", &[1.0; 3], SHARE),
    }
}

impl MaterialFactor {
    /// The extension that has it.
    pub fn extension(self) -> MaterialExtension {
        self.row().0
    }

    /// Its name in `shader.material`.
    pub fn name(self) -> &'static str {
        self.row().1
    }

    /// Its one or three numbers in a material that does not set it.
    pub fn default_value(self) -> &'static [f32] {
        self.row().2
    }

    /// The least and the most that each of its numbers can be.
    pub fn range(self) -> [f32; 2] {
        self.row().3
    }
}

/// How a map's red, green and blue are stored. Alpha is linear either way.
#[derive(Clone, Copy, PartialEq)]
enum Stored {
    Srgb,
    Linear,
}

/// A map's extension, its name, and how its image is stored.
struct MapRow(Option<MaterialExtension>, &'static str, Stored);

table! {
    /// One of a material's textures.
    MaterialMap: MapRow {
        BaseColor => MapRow(None, "baseColor", Stored::Srgb),
        MetallicRoughness => MapRow(None, "metallicRoughness", Stored::Linear),
        Normal => MapRow(None, "normal", Stored::Linear),
        Occlusion => MapRow(None, "occlusion", Stored::Linear),
        Emissive => MapRow(None, "emissive", Stored::Srgb),
        // A map that uses only alpha counts as sRGB, so that it can share the image of its extension's colour.
        Specular => MapRow(Some(Of::Specular), "specular", Stored::Srgb),
        SpecularColor => MapRow(Some(Of::Specular), "specularColor", Stored::Srgb),
        Transmission => MapRow(Some(Of::Transmission), "transmission", Stored::Linear),
        Thickness => MapRow(Some(Of::Volume), "thickness", Stored::Linear),
        SheenColor => MapRow(Some(Of::Sheen), "sheenColor", Stored::Srgb),
        SheenRoughness => MapRow(Some(Of::Sheen), "sheenRoughness", Stored::Srgb),
        Clearcoat => MapRow(Some(Of::Clearcoat), "clearcoat", Stored::Linear),
        ClearcoatRoughness => MapRow(Some(Of::Clearcoat), "clearcoatRoughness", Stored::Linear),
        ClearcoatNormal => MapRow(Some(Of::Clearcoat), "clearcoatNormal", Stored::Linear),
        Iridescence => MapRow(Some(Of::Iridescence), "iridescence", Stored::Linear),
        IridescenceThickness => MapRow(Some(Of::Iridescence), "iridescenceThickness", Stored::Linear),
        Anisotropy => MapRow(Some(Of::Anisotropy), "anisotropy", Stored::Linear),
        DiffuseTransmission => MapRow(Some(Of::DiffuseTransmission), "diffuseTransmission", Stored::Srgb),
        DiffuseTransmissionColor => MapRow(Some(Of::DiffuseTransmission), "diffuseTransmissionColor", Stored::Srgb),
    }
}

impl MaterialMap {
    /// The five that need no extension.
    pub const CORE: [Self; 5] =
        [Self::BaseColor, Self::MetallicRoughness, Self::Normal, Self::Occlusion, Self::Emissive];

    /// The extension that has it, if it needs one.
    pub fn extension(self) -> Option<MaterialExtension> {
        self.row().0
    }

    /// Its name in `gltf.sample`. A glTF file adds `Texture` to that.
    pub fn name(self) -> &'static str {
        self.row().1
    }

    /// Whether a file's image for it is read as sRGB.
    pub fn is_srgb(self) -> bool {
        self.row().2 == Stored::Srgb
    }
}
