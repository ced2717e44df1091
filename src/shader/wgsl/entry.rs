//! The stages' interface: their inputs, outputs and signatures.

use super::bindings::{Bindings, Reading};
use super::body::Writer;
use super::proof::Proof;
use super::text::{self, structure};
use super::{Attribute, COMPUTE_ENTRY, FRAGMENT_ENTRY, FRAGMENT_MATERIAL, Options, Stages, VERTEX_ENTRY, WgslModule};
use crate::shader::usage::Unit;
use crate::shader::{DeclarationKind, Leaf, Scalar, Semantic, Stage, Type, ValidProgram};

/// The builtins that an entry point takes beside its `input`, each named as its semantic is.
const BUILTINS: [(Stage, Semantic, &str); 13] = [
    (Stage::Vertex, Semantic::VertexIndex, "vertex_index"),
    (Stage::Vertex, Semantic::InstanceIndex, "instance_index"),
    (Stage::Fragment, Semantic::FrontFacing, "front_facing"),
    (Stage::Fragment, Semantic::PrimitiveIndex, "primitive_index"),
    (Stage::Fragment, Semantic::SubgroupSize, "subgroup_size"),
    (Stage::Fragment, Semantic::SubgroupInvocationId, "subgroup_invocation_id"),
    (Stage::Compute, Semantic::GlobalId, "global_invocation_id"),
    (Stage::Compute, Semantic::LocalId, "local_invocation_id"),
    (Stage::Compute, Semantic::WorkgroupId, "workgroup_id"),
    (Stage::Compute, Semantic::SubgroupSize, "subgroup_size"),
    (Stage::Compute, Semantic::SubgroupInvocationId, "subgroup_invocation_id"),
    (Stage::Compute, Semantic::SubgroupId, "subgroup_id"),
    (Stage::Compute, Semantic::NumSubgroups, "num_subgroups"),
];

/// The builtins that a compute stage works out for itself, if its workgroups are folded or flattened.
const PLACES: [Semantic; 3] = [Semantic::GlobalId, Semantic::LocalId, Semantic::WorkgroupId];

/// The object's row in the material table, in the vertex stage.
const MATERIAL_ROW: &str = "objects[input.object].material";

pub struct Interface<'a> {
    valid: &'a ValidProgram<'a>,
    bindings: &'a Bindings,
    /// Sections of the module.
    pub text: Vec<String>,
    attributes: Vec<Attribute>,
    object_location: Option<u32>,
    varyings: u32,
    outputs: Vec<Type>,
    folds_workgroups: bool,
}

impl<'a> Interface<'a> {
    pub fn assign(valid: &'a ValidProgram<'a>, options: &Options, bindings: &'a Bindings) -> Self {
        let program = valid.program;
        let outputs = program.results(Stage::Fragment).iter().filter_map(|&output| program.ty(output)).collect();
        let mut this = Self {
            valid,
            bindings,
            text: Vec::new(),
            attributes: Vec::new(),
            object_location: None,
            varyings: 0,
            outputs,
            folds_workgroups: options.fold_workgroups,
        };
        if !program.has_stage(Stage::Compute) {
            this.vertex_input();
            this.vertex_output(options);
            this.fragment_output();
        }
        this
    }

    /// The vertex inputs or the varyings, in declaration order: name, member and type.
    fn members(&self, varyings: bool) -> Vec<(&'a str, &'a str, Type)> {
        let (program, bindings) = (self.valid.program, self.bindings);
        let member = |(source, access): (&Leaf, &'a Reading)| match (source, access) {
            (Leaf::Declared(id), Reading::Entry(text, ty))
                if matches!(program[*id].kind, DeclarationKind::Varying(_)) == varyings =>
            {
                Some((program[*id].name.as_str(), text.strip_prefix("input.")?, *ty))
            }
            _ => None,
        };
        bindings.access.iter().filter_map(member).collect()
    }

    fn vertex_input(&mut self) {
        let mut lines = Vec::new();
        for (location, (name, member, ty)) in (0..).zip(self.members(false)) {
            lines.push(format!("@location({location}) {member}: {}", ty.wgsl()));
            self.attributes.push(Attribute { name: name.into(), location, ty });
        }
        if self.bindings.object_stages != Stages::default() {
            self.object_location = Some(lines.len() as u32);
            lines.push(format!("@location({}) object: u32", lines.len()));
        }
        self.text.extend((!lines.is_empty()).then(|| structure("VertexInput", lines)));
    }

    fn vertex_output(&mut self, options: &Options) {
        let mut members: Vec<_> = self.members(true).into_iter().map(|(_, member, ty)| (member, ty)).collect();
        members.extend(self.bindings.object_stages.fragment.then_some(("object", Type::UINT)));
        members.extend(self.bindings.material_stages.fragment.then_some(("material", Type::UINT)));
        self.varyings = members.len() as u32;
        let position =
            format!("@builtin(position) {}position: vec4<f32>", if options.objects { "@invariant " } else { "" });
        let varyings = members.iter().enumerate().map(|(location, (member, ty))| {
            let flat = if ty.scalar().is_some_and(Scalar::is_float) { "" } else { "@interpolate(flat) " };
            format!("@location({location}) {flat}{member}: {}", ty.wgsl())
        });
        self.text.push(structure("VertexOutput", [position].into_iter().chain(varyings)));
    }

    fn fragment_output(&mut self) {
        let color = |(index, ty): (usize, &Type)| {
            format!("@location({index}) color{index}: {}", Type::of(ty.scalar().unwrap_or(Scalar::Float), 4).wgsl())
        };
        let mut lines: Vec<_> = self.outputs.iter().enumerate().map(color).collect();
        lines.extend(self.valid.usage.writes_depth.then(|| "@builtin(frag_depth) depth: f32".into()));
        self.text.extend((!lines.is_empty()).then(|| structure("FragmentOutput", lines)));
    }

    /// The extensions that the module starts by enabling. Validation has checked its subgroup operations already.
    pub fn directives(&self) -> Vec<String> {
        let usage = &self.valid.usage;
        let enabled = usage.features.keys().map(|feature| feature.directive());
        let unchecked = usage.has_subgroup_operation.then_some("diagnostic(off, subgroup_uniformity);");
        enabled.chain(unchecked).map(str::to_owned).collect()
    }

    /// The text of a stage or function.
    pub fn write(&self, writer: &mut Writer, unit: &Unit) -> String {
        match unit.stage {
            None => writer.function(unit),
            Some(Stage::Vertex) => self.vertex(writer, unit),
            Some(Stage::Fragment) if self.valid.program.has_stage(Stage::Vertex) => self.fragment(writer, unit),
            Some(Stage::Fragment) => self.fullscreen_vertex() + "\n\n" + &self.fragment(writer, unit),
            Some(Stage::Compute) => self.compute(writer, unit),
        }
    }

    /// The parameters for those of a stage's builtins that it reads, except for the ones that it works out.
    fn builtins(&self, stage: Stage, worked_out: &[Semantic]) -> Vec<String> {
        let is_read =
            |semantic| semantic == Semantic::GlobalId || self.bindings.access.contains_key(&Leaf::Semantic(semantic));
        let builtins = BUILTINS.into_iter().filter(|builtin| builtin.0 == stage && is_read(builtin.1));
        let builtins = builtins.filter(|builtin| !worked_out.contains(&builtin.1)).map(|(_, semantic, name)| {
            format!("@builtin({name}) {}: {}", text::snake_case(semantic.name()), semantic.ty().wgsl())
        });
        builtins.collect()
    }

    fn parameters(&self, stage: Stage, input: Option<&str>) -> String {
        let builtins = self.builtins(stage, &[]);
        input.map(|ty| format!("input: {ty}")).into_iter().chain(builtins).collect::<Vec<_>>().join(", ")
    }

    fn vertex_header(&self) -> String {
        let has_input = !self.attributes.is_empty() || self.object_location.is_some();
        self.parameters(Stage::Vertex, has_input.then_some("VertexInput"))
    }

    /// Hands the fragment stage its object and its material, if it reads them.
    fn passed_on(&self) -> impl Iterator<Item = String> {
        let object = self.bindings.object_stages.fragment.then(|| "output.object = input.object;".into());
        let material = self.bindings.material_stages.fragment.then(|| format!("output.material = {MATERIAL_ROW};"));
        object.into_iter().chain(material)
    }

    fn vertex(&self, writer: &mut Writer, unit: &Unit) -> String {
        let program = self.valid.program;
        let mut members = vec!["position"];
        for (varying, _) in program.varyings() {
            if let Some(Reading::Entry(text, _)) = self.bindings.access.get(&Leaf::Declared(varying)) {
                members.extend(text.strip_prefix("input."));
            }
        }
        let first = self.bindings.material_stages.vertex.then(|| format!("draw = materials[{MATERIAL_ROW}];"));
        let body = writer.body(unit, Vec::from_iter(first), |results| {
            let mut lines: Vec<_> =
                members.iter().zip(results).map(|(member, value)| format!("output.{member} = {value};")).collect();
            lines.extend(self.passed_on());
            returning("VertexOutput", lines)
        });
        format!("@vertex\nfn {VERTEX_ENTRY}({}) -> VertexOutput {body}", self.vertex_header())
    }

    /// One triangle over the whole target, on the far plane.
    fn fullscreen_vertex(&self) -> String {
        let mut lines = vec!["output.position = vec4<f32>(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 1.0, 1.0);".to_owned()];
        lines.extend(self.members(true).into_iter().map(|(_, member, _)| format!("output.{member} = uv;")));
        lines.extend(self.passed_on());
        let parameters = [self.vertex_header(), "@builtin(vertex_index) corner: u32".into()].join(", ");
        let uv = "let uv = vec2<f32>(f32(corner & 2u), f32((corner & 1u) << 1u));";
        let lines = returning("VertexOutput", lines).join("\n    ");
        format!(
            "@vertex\nfn {VERTEX_ENTRY}({}) -> VertexOutput {{\n    {uv}\n    {lines}\n}}",
            parameters.trim_start_matches(", ")
        )
    }

    fn fragment(&self, writer: &mut Writer, unit: &Unit) -> String {
        let writes_depth = self.valid.usage.writes_depth;
        let has_output = writes_depth || !self.outputs.is_empty();
        let mut first = Vec::from_iter(writes_depth.then(|| "frag_depth = input.position.z;".into()));
        first.extend(self.bindings.material_stages.fragment.then(|| FRAGMENT_MATERIAL.into()));
        let defers_discard = writer.defers_discard;
        let body = writer.body(unit, first, |results| {
            let color = |(index, (value, ty)): (usize, (&String, &Type))| {
                format!("output.color{index} = {};", text::widened(value, *ty))
            };
            let mut lines: Vec<_> = results.iter().zip(&self.outputs).enumerate().map(color).collect();
            lines.extend(writes_depth.then(|| "output.depth = frag_depth;".into()));
            lines.extend(defers_discard.then(|| "if discarded { discard; }".into()));
            if has_output { returning("FragmentOutput", lines) } else { lines }
        });
        let parameters = self.parameters(Stage::Fragment, Some("VertexOutput"));
        format!(
            "@fragment\nfn {FRAGMENT_ENTRY}({parameters}) {}{body}",
            if has_output { "-> FragmentOutput " } else { "" }
        )
    }

    fn compute(&self, writer: &mut Writer, unit: &Unit) -> String {
        let (program, usage) = (self.valid.program, &self.valid.usage);
        let (mut parameters, mut first) = self.place_of_thread();
        parameters.extend(self.builtins(Stage::Compute, if parameters.is_empty() { &[] } else { &PLACES }));
        first.push("let in_bounds = all(global_id < semantics.thread_count);".to_owned());
        first.extend(usage.spare_threads_leave().then(|| "if !in_bounds { return; }".into()));
        let body = writer.body(unit, first, |_| Vec::new());
        let [x, y, z] = program.lowered_workgroup();
        format!("@compute @workgroup_size({x}, {y}, {z})\nfn {COMPUTE_ENTRY}({}) {body}", parameters.join(", "))
    }

    /// The parameters and the lines that give a thread its [`PLACES`]. There are none where WGSL's own are right.
    fn place_of_thread(&self) -> (Vec<String>, Vec<String>) {
        let workgroup @ [x, y, z] = self.valid.program.stages.workgroup;
        let is_flattened = self.valid.program.lowered_workgroup() != workgroup;
        let (mut parameters, mut lines) = (Vec::new(), Vec::new());
        if !self.folds_workgroups && !is_flattened {
            return (parameters, lines);
        }
        if self.folds_workgroups {
            parameters.push("@builtin(workgroup_id) folded_id: vec3<u32>".into());
            parameters.push("@builtin(num_workgroups) folded_count: vec3<u32>".into());
            lines.push(
                "let workgroup_id = vec3<u32>(folded_id.x + folded_id.z * folded_count.x, folded_id.y, 0u);".into(),
            );
            // The last slice may reach past the workgroups that were asked for.
            lines.push(format!("if workgroup_id.x > (semantics.thread_count.x - 1u) / {x}u {{ return; }}"));
        } else {
            parameters.push("@builtin(workgroup_id) workgroup_id: vec3<u32>".into());
        }
        if is_flattened {
            parameters.push("@builtin(local_invocation_index) index: u32".into());
            lines.push(format!("let local_id = vec3<u32>(index % {x}u, index / {x}u % {y}u, index / {x}u / {y}u);"));
        } else {
            parameters.push("@builtin(local_invocation_id) local_id: vec3<u32>".into());
        }
        lines.push(format!("let global_id = workgroup_id * vec3<u32>({x}u, {y}u, {z}u) + local_id;"));
        (parameters, lines)
    }

    pub fn report(self, source: String) -> WgslModule {
        let program = self.valid.program;
        let compute = program.has_stage(Stage::Compute);
        WgslModule {
            proof: Some(Proof::new(self.valid, self.bindings, &source)),
            source,
            stages: Stages { vertex: !compute, fragment: program.has_stage(Stage::Fragment), compute },
            bindings: self.bindings.reported.clone(),
            attributes: self.attributes,
            object_location: self.object_location,
            outputs: self.outputs,
            varyings: self.varyings,
            workgroup: program.workgroup(),
            workgroup_bytes: self.bindings.workgroup_bytes,
            discards: self.valid.usage.discards,
            writes_depth: self.valid.usage.writes_depth,
            folds_workgroups: self.folds_workgroups,
            reads_previous_model: self.valid.usage.sources.contains_key(&Leaf::Semantic(Semantic::PreviousModel)),
            most_turns: program.most_turns(),
        }
    }
}

fn returning(ty: &str, assignments: Vec<String>) -> Vec<String> {
    [vec![format!("var output: {ty};")], assignments, vec!["return output;".into()]].concat()
}
