//! Translates WGSL for Metal, DX12 and Vulkan, with jess's amendments and with the options that wgpu gives naga.
//!
//! No compiler of those platforms runs here. This finds what naga refuses or panics on, and what is over Metal's limits.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::panic::catch_unwind;
use std::path::{Path, PathBuf};
use std::process::Command;

use jess::gpu::{Platform, amended_for, wgpu};
use naga::back::{hlsl, msl, spv};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Binding, EntryPoint, Module, ScalarKind, ShaderStage, TypeInner};

use super::repository;
use crate::gpu::platforms::{FXC, stores_that_fxc_refuses};
use crate::support::{Project, Ran};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// The sizes of a stage's tables on Metal. wgpu keeps two of the 31 buffers for itself.
const METAL_BUFFERS: u8 = 29;
const METAL_TEXTURES: u8 = 128;
const METAL_SAMPLERS: u8 = 16;

const CLAMPED: BoundsCheckPolicies = BoundsCheckPolicies {
    index: BoundsCheckPolicy::Restrict,
    buffer: BoundsCheckPolicy::Restrict,
    image_load: BoundsCheckPolicy::Restrict,
    binding_array: BoundsCheckPolicy::Unchecked,
};

/// Runs a `jess test` command, which has to be clean, and translates every module that its cases made.
#[track_caller]
pub fn run_and_translate(command: &mut Command) {
    let scratch = Project::new();
    // `tests/tint/run` collects the modules too.
    let folder = std::env::var_os("JESS_WGSL_DIR").map_or_else(|| scratch.path(""), PathBuf::from);
    Ran::of(command.env("JESS_WGSL_DIR", &folder)).is_clean();
    let modules = wgsl_files(&folder);
    assert!(!modules.is_empty(), "the cases kept no WGSL");
    modules.iter().for_each(|path| assert_translates(&fs::read_to_string(path).unwrap()));
}

fn wgsl_files(folder: &Path) -> Vec<PathBuf> {
    let paths = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.extension().is_some_and(|end| end == "wgsl")).collect()
}

#[track_caller]
fn assert_translates(text: &str) {
    let outcome = catch_unwind(|| translate(text).map_err(|error| format!("{error:?}")));
    if let Err(error) = outcome.unwrap_or_else(|_| Err("naga panicked".into())) {
        panic!("{error}, in this module:\n{text}");
    }
}

fn translate(text: &str) -> Outcome {
    // A device with subgroups or halves has DXC.
    let needs_dxc = text.contains("enable subgroups;") || text.contains("enable f16;");
    let text = &text.replacen("enable subgroups;", "", 1);

    let (module, info) = validated(Platform::Metal, text, msl::supported_capabilities())?;
    (0..module.entry_points.len()).try_for_each(|entry| to_msl(&module, &info, entry))?;

    let (platform, model) = match needs_dxc {
        true => (Platform::Dx12 { may_use_fxc: false }, hlsl::ShaderModel::V6_2),
        false => (FXC, hlsl::ShaderModel::V5_1),
    };
    let (module, info) = validated(platform, text, hlsl::supported_capabilities())?;
    if platform == FXC && stores_that_fxc_refuses(&module) > 0 {
        return Err("FXC refuses a store into a vector or matrix at a run-time index".into());
    }
    module.entry_points.iter().try_for_each(|entry| to_hlsl(&module, &info, entry, model))?;

    let (module, info) = validated(Platform::Plain, text, spv::supported_capabilities())?;
    let options = spv::Options { lang_version: (1, 3), bounds_check_policies: CLAMPED, ..Default::default() };
    spv::write_vec(&module, &info, &options, None)?;
    Ok(())
}

fn validated(platform: Platform, text: &str, capabilities: Capabilities) -> Outcome<(Module, ModuleInfo)> {
    let module = amended_for(platform, text)?;
    let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module)?;
    Ok((module, info))
}

fn to_msl(module: &Module, info: &ModuleInfo, position: usize) -> Outcome {
    let (entry, uses) = (&module.entry_points[position], info.get_entry_point(position));
    let (mut buffers, mut textures, mut samplers, mut resources) = (0, 0, 0, BTreeMap::new());
    let next = |count: &mut u8| Some(std::mem::replace(count, *count + 1));
    for (_, variable) in module.global_variables.iter().filter(|&(handle, _)| !uses[handle].is_empty()) {
        let Some(binding) = variable.binding else { continue };
        let mut target = msl::BindTarget { mutable: is_writable(module, variable), ..Default::default() };
        match module.types[variable.ty].inner {
            TypeInner::Image { .. } => target.texture = next(&mut textures),
            TypeInner::Sampler { .. } => target.sampler = next(&mut samplers).map(msl::BindSamplerTarget::Resource),
            _ => target.buffer = next(&mut buffers),
        }
        resources.insert(binding, target);
    }
    let vertex_buffer_mappings = vertex_buffers(module, entry);
    let all_buffers = buffers + vertex_buffer_mappings.len() as u8;
    if all_buffers > METAL_BUFFERS || textures > METAL_TEXTURES || samplers > METAL_SAMPLERS {
        return Err(
            format!("Metal cannot bind {all_buffers} buffers, {textures} textures and {samplers} samplers").into()
        );
    }
    let resources = msl::EntryPointResources { resources, immediates_buffer: None, sizes_buffer: Some(buffers) };
    let options = msl::Options {
        // That of macOS 11, the first for Apple's own processors.
        lang_version: (2, 3),
        per_entry_point_map: [(entry.name.clone(), resources)].into(),
        fake_missing_bindings: false,
        bounds_check_policies: CLAMPED,
        ..Default::default()
    };
    let pipeline = msl::PipelineOptions {
        entry_point: Some((entry.stage, entry.name.clone())),
        vertex_pulling_transform: true,
        vertex_buffer_mappings,
        ..Default::default()
    };
    let (_, written) = msl::write_string(module, info, &options, &pipeline)?;
    Ok(written.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?)
}

fn is_writable(module: &Module, variable: &naga::GlobalVariable) -> bool {
    match (variable.space, &module.types[variable.ty].inner) {
        (AddressSpace::Storage { access }, _)
        | (_, &TypeInner::Image { class: naga::ImageClass::Storage { access, .. }, .. }) => {
            access.contains(naga::StorageAccess::STORE)
        }
        _ => false,
    }
}

/// A buffer for each vertex input, counting down from the end of the table.
fn vertex_buffers(module: &Module, entry: &EntryPoint) -> Vec<msl::VertexBufferMapping> {
    let arguments = entry.function.arguments.iter().filter(|_| entry.stage == ShaderStage::Vertex);
    let members = arguments.flat_map(|argument| match &module.types[argument.ty].inner {
        TypeInner::Struct { members, .. } => &members[..],
        _ => &[],
    });
    let buffer = |member: &naga::StructMember| {
        let Some(Binding::Location { location, .. }) = member.binding else { return None };
        let (format, step_mode) = match module.types[member.ty].inner.scalar_kind()? {
            _ if member.name.as_deref() == Some("object") => {
                (wgpu::VertexFormat::Uint32, msl::VertexBufferStepMode::ByInstance)
            }
            ScalarKind::Sint => (wgpu::VertexFormat::Sint32x4, msl::VertexBufferStepMode::ByVertex),
            ScalarKind::Uint => (wgpu::VertexFormat::Uint32x4, msl::VertexBufferStepMode::ByVertex),
            // A shader may read more or fewer components than its buffer has, and this width meets both cases.
            _ => (wgpu::VertexFormat::Float32x3, msl::VertexBufferStepMode::ByVertex),
        };
        let attributes = vec![msl::AttributeMapping { shader_location: location, offset: 0, format }];
        Some(msl::VertexBufferMapping { id: 30 - location, stride: format.size() as u32, step_mode, attributes })
    };
    members.filter_map(buffer).collect()
}

fn to_hlsl(module: &Module, info: &ModuleInfo, entry: &EntryPoint, shader_model: hlsl::ShaderModel) -> Outcome {
    let mut registers = 0..;
    let mut next = || hlsl::BindTarget { register: registers.next().unwrap(), ..Default::default() };
    let bindings = module.global_variables.iter().filter_map(|(_, variable)| variable.binding);
    let options = hlsl::Options {
        shader_model,
        binding_map: bindings.map(|binding| (binding, next())).collect(),
        sampler_buffer_binding_map: (0..4).map(|group| (hlsl::SamplerIndexBufferKey { group }, next())).collect(),
        special_constants_binding: Some(next()),
        fake_missing_bindings: false,
        ..Default::default()
    };
    let pipeline = hlsl::PipelineOptions { entry_point: Some((entry.stage, entry.name.clone())) };
    // A vertex stage hands on only what its fragment stage reads.
    let fragment = module.entry_points.iter().find(|other| other.stage == ShaderStage::Fragment);
    let fragment = fragment.filter(|_| entry.stage == ShaderStage::Vertex);
    let fragment = fragment.and_then(|fragment| hlsl::FragmentEntryPoint::new(module, &fragment.name));
    let mut text = String::new();
    let written = hlsl::Writer::new(&mut text, &options, &pipeline).write(module, info, fragment.as_ref())?;
    Ok(written.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?)
}

#[test]
fn the_shaders_that_jess_brings_translate() {
    let read = |name: &str| fs::read_to_string(repository().join("src").join(name)).unwrap();
    let aliases = |texture: &str| format!("alias Source = {texture}<f32>; alias Texel = vec4f;");
    let loader = |binding: u32, more: &str| {
        format!(
            "@group(0) @binding({binding}) var source: texture_2d<f32>;
            fn load(texel: vec2u{more}) -> vec4f {{ return textureLoad(source, texel, 0); }}"
        )
    };
    for path in wgsl_files(&repository().join("src")) {
        // What its user puts with it.
        let declarations = match path.file_stem().unwrap().to_str().unwrap() {
            "utility" | "planes" => aliases("texture_multisampled_2d"),
            "mips" => aliases("texture_2d") + &read("gpu/device/utility.wgsl"),
            "thumbnails" => loader(0, ", slice: u32"),
            "display" => loader(1, "") + &read("viewer/srgb.wgsl"),
            "blend" => read("viewer/srgb.wgsl"),
            _ => String::new(),
        };
        assert_translates(&(declarations + &fs::read_to_string(path).unwrap()));
    }
}

#[test]
fn a_module_that_a_platform_cannot_take_is_seen() {
    let samplers = String::from_iter((1..=17).map(|n| format!("@group(0) @binding({n}) var s{n}: sampler;")));
    let samples = String::from_iter((1..=17).map(|n| format!("+ textureSample(t, s{n}, vec2f())")));
    let cases = [
        (
            format!(
                "@group(0) @binding(0) var t: texture_2d<f32>; {samplers}
                @fragment fn main() -> @location(0) vec4f {{ return vec4f() {samples}; }}"
            ),
            "17 samplers",
        ),
        ("@fragment @early_depth_test(force) fn main() {}".into(), "EARLY_DEPTH_TEST"),
        (
            "var<workgroup> v: vec4f; @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) { v[i] = 1; }"
                .into(),
            "FXC refuses",
        ),
    ];
    for (text, reason) in cases {
        let error = format!("{:?}", translate(&text).unwrap_err());
        assert!(error.contains(reason), "{error}");
    }
}
