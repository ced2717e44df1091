//! Picks every binding, and names all that a program reads.

use std::collections::BTreeMap;

use super::text::{self, Identifiers};
use super::{BindGroup, Binding, BindingKind, Options, Stages, UniformBlock, UniformMember};
use crate::shader::semantic::Supply;
use crate::shader::{
    Constant, Declaration, DeclarationKind, Dimension, Element, Leaf, SampleKind, Semantic, Stage, TextureType, Type,
    Use, ValidProgram,
};

const OBJECT: [&str; 4] =
    ["model: mat4x4<f32>", "previous_model: mat4x4<f32>", "normal_matrix: mat3x3<f32>", "object_id: u32"];

/// How code reads a source.
pub enum Reading {
    /// By this text, anywhere.
    Global(String),
    /// By this text, in an entry point alone.
    Entry(String, Type),
    /// As this member of the current object.
    Object(String),
}

#[derive(Default)]
pub struct Bindings {
    /// Sections of the module.
    pub text: Vec<String>,
    pub reported: Vec<Binding>,
    pub access: BTreeMap<Leaf, Reading>,
    /// For each buffer, what follows an index to reach each field.
    pub fields: BTreeMap<Leaf, Vec<String>>,
    /// The stages that read the object array.
    pub object_stages: Stages,
    /// The stages that read the material table.
    pub material_stages: Stages,
    pub workgroup_bytes: u32,
    variables: Vec<((u32, u32), String)>,
    names: Identifiers,
    has_material_table: bool,
}

/// Where each uniform block binds: its group, variable and type.
const BLOCKS: [(BindGroup, &str, &str); 3] = [
    (BindGroup::Frame, "semantics", "Semantics"),
    (BindGroup::Pass, "parameters", "Parameters"),
    (BindGroup::Material, "draw", "Draw"),
];

impl Bindings {
    pub fn assign(valid: &ValidProgram, options: &Options) -> Self {
        let program = valid.program;
        let mut sources = valid.usage.sources.clone();
        if program.has_stage(Stage::Compute) {
            sources.entry(Leaf::Semantic(Semantic::ThreadCount)).or_default().stages.compute = true;
        }
        for (varying, _) in program.varyings() {
            sources.entry(Leaf::Declared(varying)).or_default();
        }
        let mut this = Self { has_material_table: options.objects && options.material_table, ..Self::default() };
        let mut blocks: [(Vec<(String, UniformMember)>, Stages); 3] = Default::default();
        let mut places = BTreeMap::new();
        // Binding 0 of each group is its uniform block.
        let mut next = [1; BLOCKS.len()];
        for (&source, used) in &sources {
            let (block, declaration) = match source {
                Leaf::Semantic(semantic) => (0, this.semantic(semantic, used, options)),
                Leaf::Declared(id) => (if program[id].per_draw { 2 } else { 1 }, Some(program[id].clone())),
            };
            let (group, variable, _) = BLOCKS[block];
            let Some(declaration) = declaration else { continue };
            match &declaration.kind {
                DeclarationKind::Parameter { .. } => {
                    let (members, stages) = &mut blocks[block];
                    members.push(this.member(source, &declaration, variable));
                    stages.add(used.stages);
                }
                DeclarationKind::VertexInput(_) | DeclarationKind::Varying(_) => this.stage_input(source, &declaration),
                DeclarationKind::Shared(element, count) => {
                    this.shared(source, &declaration.name, element, *count, used)
                }
                _ => {
                    places.insert(source, (group, next[block]));
                    this.resource(source, &declaration, used, places[&source]);
                    next[block] += 1;
                }
            }
        }
        for binding in &mut this.reported {
            if let BindingKind::Sampler { textures, .. } = &mut binding.kind {
                let samplers = places.iter().filter(|(_, place)| **place == (binding.group, binding.binding));
                textures.extend(
                    samplers.flat_map(|(sampler, _)| &sources[sampler].textures).map(|texture| places[texture]),
                );
            }
        }
        BLOCKS.into_iter().zip(blocks).for_each(|(place, (members, stages))| this.block(place, members, stages));
        this.finish();
        this
    }

    /// Notes how a semantic is read, or gives the declaration that it binds as.
    fn semantic(&mut self, semantic: Semantic, used: &Use, options: &Options) -> Option<Declaration> {
        let name = text::snake_case(semantic.name());
        let access = match (semantic.supply(), semantic.ty()) {
            (_, Type::Texture(ty)) => return Some(Declaration::texture(semantic.name(), ty)),
            (Supply::Object, _) if options.objects => {
                self.object_stages.add(used.stages);
                Reading::Object(name)
            }
            (Supply::Builtin, ty) if semantic == Semantic::FragCoord => Reading::Entry("input.position".into(), ty),
            (Supply::Builtin, ty) => Reading::Entry(name, ty),
            _ => return Some(Declaration::parameter(semantic.name(), Constant::zero(semantic.member_type()))),
        };
        self.access.insert(Leaf::Semantic(semantic), access);
        None
    }

    fn member(&mut self, source: Leaf, declaration: &Declaration, block: &str) -> (String, UniformMember) {
        let (identifier, semantic) = match source {
            Leaf::Semantic(semantic) => (text::semantic_member(semantic), Some(semantic)),
            Leaf::Declared(_) => (self.names.claim("p", &declaration.name), None),
        };
        let member = format!("{block}.{identifier}");
        let is_bool = semantic.is_some_and(|semantic| semantic.ty() == Type::BOOL);
        self.access.insert(source, Reading::Global(if is_bool { format!("({member} != 0u)") } else { member }));
        (
            identifier,
            UniformMember {
                name: declaration.name.clone(),
                semantic,
                ty: declaration.ty(),
                offset: 0,
                size: 0,
                constant: None,
            },
        )
    }

    fn stage_input(&mut self, source: Leaf, declaration: &Declaration) {
        let prefix = if matches!(declaration.kind, DeclarationKind::VertexInput(_)) { "a" } else { "v" };
        let identifier = self.names.claim(prefix, &declaration.name);
        self.access.insert(source, Reading::Entry(format!("input.{identifier}"), declaration.ty()));
    }

    fn block(
        &mut self,
        (group, variable, ty): (BindGroup, &str, &str),
        members: Vec<(String, UniformMember)>,
        stages: Stages,
    ) {
        if members.is_empty() {
            return;
        }
        self.text.push(text::structure(
            ty,
            members.iter().map(|(identifier, member)| format!("{identifier}: {}", member.ty.wgsl())),
        ));
        let (mut block, mut widest) = (UniformBlock::default(), 4);
        for (_, member) in members {
            let (align, size) = member.ty.layout().unwrap_or((4, 4));
            let offset = block.size.next_multiple_of(align);
            block.members.push(UniformMember { offset, size, ..member });
            (block.size, widest) = (offset + size, widest.max(align));
        }
        block.size = block.size.next_multiple_of(widest);
        let (name, kind, text) = if group == BindGroup::Material && self.has_material_table {
            // The vertex stage finds the row for both stages.
            (self.material_stages, self.object_stages.vertex) = (stages, true);
            self.variables.push(((u32::MAX, 0), format!("var<private> {variable}: {ty};")));
            ("materials", BindingKind::MaterialTable(block), format!("var<storage, read> materials: array<{ty}>"))
        } else {
            (variable, BindingKind::Uniforms(block), format!("var<uniform> {variable}: {ty}"))
        };
        self.bind(Binding { group, binding: 0, name: name.into(), tag: None, stages, kind }, text);
    }

    /// What has to come before every declaration. A material is the same over a whole triangle, so a branch on it
    /// leaves derivatives sound, but WGSL cannot tell that once the material comes from a table.
    pub fn directives(&self) -> Vec<String> {
        Vec::from_iter(self.material_stages.fragment.then(|| "diagnostic(off, derivative_uniformity);".into()))
    }

    fn resource(&mut self, source: Leaf, declaration: &Declaration, used: &Use, (group, binding): (BindGroup, u32)) {
        let name = &declaration.name;
        let (identifier, space, ty, kind) = match &declaration.kind {
            DeclarationKind::Texture { ty, storage_format, .. } if used.stored.is_some() => {
                let (text, kind) = storage_texture(*ty, storage_format.as_deref(), used.loaded.is_some());
                (self.names.claim("t", name), "", text, kind)
            }
            DeclarationKind::Texture { ty, .. } => {
                (self.names.claim("t", name), "", Type::Texture(*ty).wgsl(), BindingKind::Texture(*ty))
            }
            DeclarationKind::Buffer(element) => {
                let (identifier, writes) = (self.names.claim("b", name), used.stored.is_some());
                let ty = format!("array<{}>", self.element(source, &identifier, element, used));
                let space = if writes { "<storage, read_write>" } else { "<storage, read>" };
                (identifier, space, ty, BindingKind::Buffer { element: element.clone(), writes })
            }
            DeclarationKind::Sampler(state) => {
                let ty =
                    if state.is_some_and(|state| state.compare.is_some()) { "sampler_comparison" } else { "sampler" };
                (
                    self.names.claim("s", name),
                    "",
                    ty.into(),
                    BindingKind::Sampler { state: *state, textures: Vec::new() },
                )
            }
            _ => return,
        };
        let binding = Binding { group, binding, name: name.clone(), tag: declaration.tag, stages: used.stages, kind };
        self.bind(binding, format!("var{space} {identifier}: {ty}"));
        self.access.insert(source, Reading::Global(identifier));
    }

    fn shared(&mut self, source: Leaf, name: &str, element: &Element, count: u32, used: &Use) {
        let identifier = self.names.claim("w", name);
        let ty = self.element(source, &identifier, element, used);
        self.variables.push(((u32::MAX, 0), format!("var<workgroup> {identifier}: array<{ty}, {count}>;")));
        let bytes = element.stride().saturating_mul(count).checked_next_multiple_of(16).unwrap_or(u32::MAX);
        self.workgroup_bytes = self.workgroup_bytes.saturating_add(bytes);
        self.access.insert(source, Reading::Global(identifier));
    }

    /// The type of a buffer's element. A field is atomic where this program makes it so, which
    /// changes nothing in its layout.
    fn element(&mut self, source: Leaf, buffer: &str, element: &Element, used: &Use) -> String {
        let ty = |field: usize| {
            let ty = element.fields()[field].ty;
            match ty.items() {
                _ if !used.atomic_fields.contains(&field) => ty.wgsl(),
                Some((item, length)) => format!("array<atomic<{}>, {length}>", item.wgsl()),
                None => format!("atomic<{}>", ty.wgsl()),
            }
        };
        if element.is_plain() {
            self.fields.insert(source, vec![String::new()]);
            return ty(0);
        }
        let mut names = Identifiers::default();
        let members: Vec<_> = element.fields().iter().map(|field| names.claim("m", &field.name)).collect();
        let name = format!("Element_{buffer}");
        self.text.push(text::structure(
            &name,
            members.iter().enumerate().map(|(field, member)| format!("{member}: {}", ty(field))),
        ));
        self.fields.insert(source, members.iter().map(|member| format!(".{member}")).collect());
        name
    }

    fn bind(&mut self, binding: Binding, variable: String) {
        let place = (binding.group.number(), binding.binding);
        self.variables.push((place, format!("@group({}) @binding({}) {variable};", place.0, place.1)));
        self.reported.push(binding);
    }

    fn finish(&mut self) {
        if self.object_stages != Stages::default() {
            let row = (self.material_stages != Stages::default()).then_some("material: u32");
            self.text.push(text::structure("Object", OBJECT.into_iter().chain(row).map(str::to_owned)));
            let binding = Binding {
                group: BindGroup::Objects,
                binding: 0,
                name: "objects".into(),
                tag: None,
                stages: self.object_stages,
                kind: BindingKind::Objects,
            };
            self.bind(binding, "var<storage, read> objects: array<Object>".into());
        }
        self.reported.sort_by_key(|binding| (binding.group, binding.binding));
        self.variables.sort_by_key(|variable| variable.0);
        let lines: Vec<_> = self.variables.drain(..).map(|variable| variable.1).collect();
        self.text.extend((!lines.is_empty()).then(|| lines.join("\n")));
    }
}

fn storage_texture(mut ty: TextureType, format: Option<&str>, reads: bool) -> (String, BindingKind) {
    if ty.dimension == Dimension::Cube {
        ty.dimension = Dimension::D2Array;
    }
    let format = format.unwrap_or(if ty.kind == SampleKind::UInt { "rgba32uint" } else { "rgba16float" });
    let text =
        format!("texture_storage_{}<{format}, {}>", text::dimension(ty), if reads { "read_write" } else { "write" });
    (text, BindingKind::StorageTexture { ty, format: format.into(), reads })
}
