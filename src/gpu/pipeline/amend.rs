//! Changes to a module that suit one device, made in naga's IR so that the WGSL is the same everywhere.

mod indexed_stores;
mod own_stores;

use std::borrow::Cow;

use naga::{Block, Expression, Handle, Span, Statement};

pub(crate) use self::own_stores::REMEMBERED_STORES;
use crate::gpu::device::{Device, Platform};
use crate::plan::{PlanPass, Shader};
use crate::shader::Type;
use crate::shader::wgsl::{BindGroup, BindingKind, FRAGMENT_MATERIAL, Stages, WgslModule};
use crate::source::Diagnostic;

/// lavapipe ends every loop early once one thread's loops have taken this many turns together.
pub(crate) const LAVAPIPE_TURNS: u64 = 65535;
/// Room for the few turns that are not the program's own.
const SPARE_TURNS: u64 = 64;
/// Where a watched module reports that its loops were cut short. No program has this many bindings.
pub(crate) const WATCH_BINDING: (BindGroup, u32) = (BindGroup::Frame, 900);

/// It is true until lavapipe starts to cut loops short. The driver's optimiser cannot tell that, since it does not
/// follow a counter that is squared.
const LOOPS_TURN: &str = "
fn jess_loops_turn() -> bool {
    var count = 2u;
    loop {
        count *= count;
        if count > 255u { break; }
    }
    return count == 256u;
}
";

/// Where a pixel has 0, it gives what another pixel of its 2 x 2 block has. `toward` is the way to those, on each axis.
const FROM_NEIGHBORS: &str = "
fn jess_from_neighbors(own: TYPE, toward: vec2f) -> TYPE {
    let across = select(own, dpdxFine(own) * toward.x, own == TYPE());
    return select(across, dpdyFine(across) * toward.y, across == TYPE());
}
";

/// What a device needs changed in one module.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Amendments {
    /// Older lavapipes compile a shader again at every draw, and never free it, if they see a uniform decide a branch or a
    /// loop. So the uniforms are read through a copy that they cannot trace.
    hides_uniforms: bool,
    /// Older lavapipes read a storage buffer as 0 in the pixels that run only to give their neighbours derivatives. Such
    /// a pixel would then place its textures wrongly, and spoil the choice of mips. So it takes a neighbour's material.
    shares_material: bool,
    /// The stages that report loops which lavapipe has cut short.
    pub watched: Stages,
    /// A fragment stage that stores runs even for hidden fragments, unless it asks to be tested first.
    tests_first: bool,
    /// See [`own_stores`].
    remembers_stores: bool,
    /// See [`indexed_stores`].
    spells_out_stores: bool,
}

impl Amendments {
    pub fn new(device: &Device, pass: &PlanPass, shader: &Shader) -> Self {
        let (module, features) = (&shader.module, device.raw.features());
        let buffers = module.bindings.iter().filter(|binding| binding.kind.is_storage_buffer());
        let has_room = buffers.count() < device.capabilities.storage_buffers as usize;
        let watches = device.is_lavapipe && has_room && module.most_turns > LAVAPIPE_TURNS - SPARE_TURNS;
        let watched = Stages {
            vertex: module.stages.vertex && features.contains(wgpu::Features::VERTEX_WRITABLE_STORAGE),
            ..module.stages
        };
        let stores = stores_from_fragments(module) || watches;
        Self {
            hides_uniforms: device.inlines_uniforms
                && module.bindings.iter().any(|binding| matches!(binding.kind, BindingKind::Uniforms(_))),
            shares_material: device.is_lavapipe && module.source.contains(FRAGMENT_MATERIAL),
            watched: if watches { watched } else { Stages::default() },
            tests_first: stores
                && can_test_first(pass, module)
                && features.contains(wgpu::Features::SHADER_EARLY_DEPTH_TEST),
            ..Self::of_platform(device.platform, &module.source)
        }
    }

    /// Those that every device of a platform needs.
    fn of_platform(platform: Platform, text: &str) -> Self {
        Self {
            remembers_stores: platform == Platform::Metal && text.contains(", read_write>;"),
            spells_out_stores: platform.may_use_fxc(),
            ..Self::default()
        }
    }

    pub fn is_watched(self) -> bool {
        self.watched != Stages::default()
    }

    /// Whether hidden fragments of a pass will store, only because this device cannot test them first.
    pub fn lets_hidden_fragments_store(self, pass: &PlanPass) -> bool {
        let module = &pass.shader.module;
        !self.tests_first && stores_from_fragments(module) && can_test_first(pass, module)
    }

    /// Whether a thread may store to a texture more often than it remembers, and then load, with no barrier to help.
    pub fn forgets_stores(self, module: &WgslModule) -> bool {
        let is_too_many = |hazard: &own_stores::Hazard| hazard.stores > REMEMBERED_STORES;
        // The first test keeps naga out of the web player.
        !cfg!(target_family = "wasm")
            && self.remembers_stores
            && !module.source.contains(own_stores::BARRIER)
            && parse(&module.naga_source()).is_ok_and(|parsed| own_stores::hazards(&parsed).iter().any(is_too_many))
    }

    #[cfg(target_family = "wasm")]
    pub fn apply(self, module: &WgslModule) -> Result<wgpu::ShaderSource<'_>, Diagnostic> {
        Ok(wgpu::ShaderSource::Wgsl(module.source.as_str().into()))
    }

    /// The module as this device should compile it.
    #[cfg(not(target_family = "wasm"))]
    pub fn apply(self, module: &WgslModule) -> Result<wgpu::ShaderSource<'_>, Diagnostic> {
        if self == Self::default() {
            return Ok(wgpu::ShaderSource::Wgsl(module.naga_source()));
        }
        let mut text = module.naga_source().into_owned();
        if self.hides_uniforms || self.is_watched() {
            text += LOOPS_TURN;
        }
        if self.shares_material {
            text = share_material(&text, module);
        }
        if self.is_watched() {
            let (group, binding) = (WATCH_BINDING.0.number(), WATCH_BINDING.1);
            text += &format!("@group({group}) @binding({binding}) var<storage, read_write> jess_cut_short: u32;\n");
            text += "fn jess_watch_loops() { if !jess_loops_turn() { jess_cut_short = 1u; } }\n";
        }
        let mut parsed = self.parse_for_platform(&text)?;
        let function = |wanted| {
            parsed.functions.iter().find(|(_, it)| it.name.as_deref() == Some(wanted)).map(|(handle, _)| handle)
        };
        let (loops_turn, watch) = (function("jess_loops_turn"), function("jess_watch_loops"));
        if let Some(loops_turn) = loops_turn.filter(|_| self.hides_uniforms) {
            hide_uniforms(&mut parsed, module, loops_turn);
        }
        for entry in &mut parsed.entry_points {
            if let Some(watch) = watch.filter(|_| includes(self.watched, entry.stage)) {
                call_at_end(&mut entry.function.body, watch);
            }
            if self.tests_first && entry.stage == naga::ShaderStage::Fragment {
                entry.early_depth_test = Some(naga::EarlyDepthTest::Force);
            }
        }
        Ok(wgpu::ShaderSource::Naga(Cow::Owned(parsed)))
    }

    fn parse_for_platform(self, text: &str) -> Result<naga::Module, Diagnostic> {
        let mut parsed = parse(text)?;
        let hazards = if self.remembers_stores { own_stores::hazards(&parsed) } else { Vec::new() };
        if !hazards.is_empty() {
            parsed = parse(&hazards.iter().fold(text.to_owned(), |text, hazard| hazard.remember(&text)))?;
        }
        if self.spells_out_stores {
            indexed_stores::spell_out(&mut parsed);
        }
        Ok(parsed)
    }
}

/// The module that a device of some platform is given for a text such as [`WgslModule::naga_source`].
pub fn amended_for(platform: Platform, text: &str) -> Result<naga::Module, Diagnostic> {
    Amendments::of_platform(platform, text).parse_for_platform(text)
}

fn parse(text: &str) -> Result<naga::Module, Diagnostic> {
    naga::front::wgsl::parse_str(text)
        .map_err(|error| Diagnostic::bug(format_args!("naga rejected the WGSL ({})", error.message())))
}

/// Has the fragment stage fill in each member of its material from the neighbouring pixels.
fn share_material(text: &str, module: &WgslModule) -> String {
    let members = module.bindings.iter().flat_map(|binding| match &binding.kind {
        BindingKind::MaterialTable(row) => &row.members[..],
        _ => &[],
    });
    let mut lines = [FRAGMENT_MATERIAL, "let jess_toward = 1.0 - 2.0 * (floor(input.position.xy) % 2.0);"].concat();
    for member in members {
        let (width, columns) = match member.ty {
            Type::Matrix(size) => (size, Vec::from_iter((0..size).map(|column| format!("[{column}]")))),
            other => (other.components() as u8, vec![String::new()]),
        };
        for place in columns.iter().map(|column| format!("draw.p_{}{column}", member.name)) {
            lines += &format!("{place} = jess_from_neighbors{width}({place}, jess_toward);");
        }
    }
    let function = |(width, ty)| FROM_NEIGHBORS.replace("TYPE", ty).replace("neighbors", &format!("neighbors{width}"));
    text.replace(FRAGMENT_MATERIAL, &lines)
        + &String::from_iter((1..).zip(["f32", "vec2f", "vec3f", "vec4f"]).map(function))
}

fn stores_from_fragments(module: &WgslModule) -> bool {
    module.bindings.iter().any(|binding| binding.stages.fragment && binding.kind.is_stored_to())
}

/// Whether testing depth and stencil before the fragment stage leaves the same in them as testing after it.
fn can_test_first(pass: &PlanPass, module: &WgslModule) -> bool {
    let Some(depth) = pass.depth.filter(|_| module.stages.fragment && !module.writes_depth) else { return false };
    let drops_fragments = module.discards || pass.state.alpha_to_coverage;
    let changes_attachment = pass.state.depth_write || pass.state.stencil.is_some_and(|stencil| stencil.writes());
    !(drops_fragments && depth.load.is_some() && changes_attachment)
}

fn includes(stages: Stages, stage: naga::ShaderStage) -> bool {
    match stage {
        naga::ShaderStage::Vertex => stages.vertex,
        naga::ShaderStage::Fragment => stages.fragment,
        _ => stages.compute,
    }
}

/// Turns each uniform block into a private variable, which each stage fills first, if `always` says so.
fn hide_uniforms(parsed: &mut naga::Module, module: &WgslModule, always: Handle<naga::Function>) {
    let mut blocks = Vec::new();
    for binding in module.bindings.iter().filter(|binding| matches!(binding.kind, BindingKind::Uniforms(_))) {
        let place = Some(naga::ResourceBinding { group: binding.group.number(), binding: binding.binding });
        let Some((copy, variable)) = parsed.global_variables.iter_mut().find(|(_, variable)| variable.binding == place)
        else {
            continue;
        };
        let uniform = variable.clone();
        (variable.space, variable.binding) = (naga::AddressSpace::Private, None);
        blocks.push((binding.stages, parsed.global_variables.append(uniform, Span::UNDEFINED), copy));
    }
    for entry in &mut parsed.entry_points {
        let is_safe =
            entry.stage == naga::ShaderStage::Fragment && !module.writes_depth && is_straight(&entry.function);
        let naga::Function { expressions, body, .. } = &mut entry.function;
        let mut add = |expression| expressions.append(expression, Span::UNDEFINED);
        let mut copying = Vec::new();
        for &(_, uniform, copy) in blocks.iter().filter(|(stages, ..)| includes(*stages, entry.stage)) {
            let (from, to) = (add(Expression::GlobalVariable(uniform)), add(Expression::GlobalVariable(copy)));
            let value = add(Expression::Load { pointer: from });
            copying.extend([
                Statement::Emit(naga::Range::new_from_bounds(value, value)),
                Statement::Store { pointer: to, value },
            ]);
        }
        if is_safe {
            // The driver sees through this copy, so it costs nothing.
            body.splice(0..0, Block::from_vec(copying));
        } else if !copying.is_empty() {
            let condition = add(Expression::CallResult(always));
            let call = Statement::Call { function: always, arguments: Vec::new(), result: Some(condition) };
            let copy = Statement::If { condition, accept: Block::from_vec(copying), reject: Block::new() };
            body.splice(0..0, Block::from_vec(vec![call, copy]));
        }
    }
}

/// Whether a stage has no branch, loop or call, and no variable but its output. lavapipe looks for uniforms only in
/// conditions and in stores of scalars, and a colour is never a scalar.
fn is_straight(stage: &naga::Function) -> bool {
    let is_plain =
        |it: &Statement| matches!(it, Statement::Emit(_) | Statement::Store { .. } | Statement::Return { .. });
    stage.local_variables.len() <= 1 && stage.body.iter().all(is_plain)
}

/// Calls a function wherever a stage ends.
fn call_at_end(body: &mut Block, function: Handle<naga::Function>) {
    for (mut statement, span) in std::mem::take(body).span_into_iter() {
        match &mut statement {
            Statement::Return { .. } | Statement::Kill => {
                body.push(Statement::Call { function, arguments: Vec::new(), result: None }, span)
            }
            Statement::If { accept, reject, .. } => {
                [accept, reject].into_iter().for_each(|arm| call_at_end(arm, function))
            }
            Statement::Block(inner) => call_at_end(inner, function),
            // A call in a loop would use up turns itself.
            _ => {}
        }
        body.push(statement, span);
    }
}
