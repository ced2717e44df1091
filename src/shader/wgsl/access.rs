//! Writes accesses to textures, buffers, workgroup memory and the values of other threads.

use super::body::Writer;
use super::{BindingKind, text};
use crate::shader::{
    Atomic, DeclarationKind, Expression, ExpressionId, ExpressionKind, SampleKind, Scalar, Semantic, Subgroup,
    TextureArgument, TextureOperation, Type,
};

impl Writer<'_> {
    pub(super) fn texture(
        &mut self,
        id: ExpressionId,
        operation: TextureOperation,
        arguments: &[TextureArgument],
    ) -> String {
        let operands = &self.program[id].operands;
        let (fixed, optional) = operands.split_at(operands.len() - arguments.len());
        let argument = |wanted| arguments.iter().position(|&argument| argument == wanted).map(|at| optional[at]);
        let text = |wanted| argument(wanted).map(|id| self.value(id).to_owned());
        let Type::Texture(ty) = self.ty(fixed[0]) else { return String::new() };
        let is_depth = ty.kind == SampleKind::Depth;
        let texture = self.value(fixed[0]).to_owned();
        let mut list: Vec<_> = fixed.iter().map(|&operand| self.value(operand).to_owned()).collect();
        if matches!(operation, TextureOperation::Load | TextureOperation::Store) {
            list[1] = self.converted(fixed[1], Scalar::Int);
        }
        let stored = list.pop_if(|_| operation == TextureOperation::Store);
        list.extend(text(TextureArgument::Layer).into_iter().chain(text(TextureArgument::Compare)));
        let function = match operation {
            TextureOperation::Sample if argument(TextureArgument::Compare).is_some() => "textureSampleCompareLevel",
            TextureOperation::Sample => {
                let level_type = if is_depth { Scalar::Int } else { Scalar::Float };
                let zero = || if is_depth { "0i" } else { "0.0" }.to_owned();
                let level = argument(TextureArgument::Level).map(|level| self.converted(level, level_type));
                let level = level.or_else(|| self.valid.at_level_zero.contains(&id).then(zero));
                let (function, extra) = match (level, text(TextureArgument::Bias), text(TextureArgument::Dx)) {
                    (Some(level), ..) => ("textureSampleLevel", vec![level]),
                    (_, Some(bias), _) => ("textureSampleBias", vec![bias]),
                    (.., Some(dx)) => {
                        ("textureSampleGrad", [dx].into_iter().chain(text(TextureArgument::Dy)).collect())
                    }
                    _ => ("textureSample", Vec::new()),
                };
                list.extend(extra);
                function
            }
            TextureOperation::Gather(_) if argument(TextureArgument::Compare).is_some() => "textureGatherCompare",
            TextureOperation::Gather(channel) => {
                list.splice(..0, (!is_depth).then(|| channel.to_string()));
                "textureGather"
            }
            TextureOperation::Load => {
                let is_storage = self.valid.usage.store_to(self.program, id).is_some();
                list.extend(
                    text(TextureArgument::Sample)
                        .or(text(TextureArgument::Level))
                        .or((!is_storage).then(|| "0".into())),
                );
                "textureLoad"
            }
            TextureOperation::Store => {
                let at = format!("{}({})", Type::of(Scalar::UInt, ty.axes(operation)).wgsl(), list[1]);
                list.extend(stored.map(|value| text::widened(&value, self.ty(fixed[2]))));
                let store = format!("textureStore({});", list.join(", "));
                self.line(&if self.is_own_texel(fixed[1]) {
                    store
                } else {
                    format!("if {}all({at} < textureDimensions({texture})) {{ {store} }}", self.unless_discarded())
                });
                return String::new();
            }
            TextureOperation::Size => {
                let size = match argument(TextureArgument::Level) {
                    // lavapipe takes one thread's level for all the threads beside it, so the size is worked out.
                    Some(level) if self.program.constant(level).is_none() => {
                        let whole = Type::of(Scalar::UInt, self.ty(id).components() as u8).wgsl();
                        let level = self.converted(level, Scalar::UInt);
                        format!("max(textureDimensions({texture}) >> {whole}({level}), {whole}(1u))")
                    }
                    _ => {
                        list.extend(text(TextureArgument::Level));
                        format!("textureDimensions({})", list.join(", "))
                    }
                };
                return self.define("let", &format!("{}({size})", self.ty(id).wgsl()));
            }
            TextureOperation::Layers => "textureNumLayers",
            TextureOperation::Levels => "textureNumLevels",
        };
        self.define("let", &format!("{function}({})", list.join(", ")))
    }

    /// Whether coordinates are those of the thread, in a program whose every thread has a texel.
    fn is_own_texel(&self, at: ExpressionId) -> bool {
        let Expression { kind: ExpressionKind::Swizzle(swizzle), operands } = &self.program[at] else { return false };
        self.threads_fit_stores
            && self.valid.usage.spare_threads_leave()
            && swizzle.lanes().eq([0, 1])
            && self.program[operands[0]].kind == ExpressionKind::Semantic(Semantic::GlobalId)
    }

    pub(super) fn memory(&mut self, id: ExpressionId) -> String {
        let program = self.program;
        let operands = &program[id].operands;
        let Some(source) = program.source(operands[0]) else { return String::new() };
        let buffer = self.value(operands[0]).to_owned();
        let (count, limit) = match program.declared(operands[0]).map(|declaration| &declaration.kind) {
            Some(DeclarationKind::Shared(_, count)) => (format!("{count}u"), *count),
            _ => (format!("arrayLength(&{buffer})"), i32::MAX.cast_unsigned()),
        };
        let (ExpressionKind::Load(field) | ExpressionKind::Store(field) | ExpressionKind::Atomic(_, field)) =
            program[id].kind
        else {
            return self.define("let", &count);
        };
        let index = self.index_below(operands[1], limit);
        let mut in_range = format!(
            "{} < {count}",
            if self.ty(operands[1]) == Type::UINT { index.clone() } else { format!("u32({index})") }
        );
        let mut place = format!("{buffer}[{index}]{}", self.bindings.fields[&source][field]);
        let is_atomic = self.valid.usage.sources[&source].atomic_fields.contains(&field);
        let mut values: Vec<_> = operands[2..].iter().map(|&operand| self.value(operand).to_owned()).collect();
        let is_store = matches!(program[id].kind, ExpressionKind::Store(_));
        let moved = if is_store { self.ty(operands[2]) } else { self.ty(id) };
        let held = program.declared(operands[0]).and_then(|declared| declared.element()?.fields()[field].ty.items());
        if let Some((_, length)) = held.filter(|_| moved.items().is_none())
            && let Some(item) = values.pop()
        {
            // A load past the end gives the last item, so that it agrees with indexing the loaded array.
            if program[id].kind.is_effect() {
                in_range += &format!(" && u32({item}) < {length}u");
                place += &format!("[{item}]");
            } else {
                place += &format!("[min(u32({item}), {}u)]", length - 1);
            }
        }
        let name = if is_store { String::new() } else { self.define("var", &format!("{}()", self.ty(id).wgsl())) };
        let statement = match program[id].kind {
            // The weak exchange may fail for no reason, which the old value alone would not show.
            ExpressionKind::Atomic(Atomic::CompareExchange, _) => format!(
                "{} let swap = atomicCompareExchangeWeak(&{place}, {}); {name} = swap.old_value; if swap.exchanged || {name} != {} {{ break; }} }}",
                text::counted_loop("attempt", &text::literal(&i32::MAX.into())),
                values.join(", "),
                values[0]
            ),
            ExpressionKind::Atomic(atomic, _) => format!("{name} = {atomic}(&{place}, {});", values[0]),
            _ if is_atomic && let Some((_, length)) = moved.items() => {
                let each = if is_store {
                    format!("atomicStore(&{place}[item], {}[item]);", values[0])
                } else {
                    format!("{name}[item] = atomicLoad(&{place}[item]);")
                };
                format!("{} {each} }}", text::counted_loop("item", &format!("{length}i")))
            }
            _ if is_store && is_atomic => format!("atomicStore(&{place}, {});", values[0]),
            _ if is_store => format!("{place} = {};", values[0]),
            _ if is_atomic => format!("{name} = atomicLoad(&{place});"),
            _ => format!("{name} = {place};"),
        };
        let allowed = if program[id].kind.is_effect() { self.unless_discarded() } else { "" };
        self.line(&format!("if {allowed}{in_range} {{ {statement} }}"));
        name
    }

    /// The start of a store's condition, since a discarded pixel stores nothing.
    fn unless_discarded(&self) -> &'static str {
        if self.defers_discard { "!discarded && " } else { "" }
    }

    /// A barrier for each kind of memory that the program both writes and can read.
    pub(super) fn barrier(&self) -> String {
        let has = |test: fn(&BindingKind) -> bool| self.bindings.reported.iter().any(|binding| test(&binding.kind));
        let buffers = has(|kind| matches!(kind, BindingKind::Buffer { writes: true, .. }));
        let textures = has(|kind| matches!(kind, BindingKind::StorageTexture { reads: true, .. }));
        let barriers =
            [(buffers, "storageBarrier(); "), (textures, "textureBarrier(); "), (true, "workgroupBarrier();")];
        barriers.into_iter().filter_map(|(needed, text)| needed.then_some(text)).collect()
    }

    pub(super) fn subgroup(&self, operation: Subgroup, operands: &[ExpressionId]) -> String {
        let (name, ty) = (operation.name(), self.ty(operands[0]));
        // Vulkan needs a feature to share Halves, which wgpu does not turn on. So they are shared as Floats.
        let value =
            if ty.has_halves() { self.converted(operands[0], Scalar::Float) } else { self.value(operands[0]).into() };
        // naga takes only a UInt as the lane, and for a broadcast only a literal.
        let lane = |&lane: &ExpressionId| match self.program.constant(lane) {
            Some(lane) => format!("{lane}u"),
            None => self.converted(lane, Scalar::UInt),
        };
        let call = match operands.get(1).map(lane) {
            Some(lane) => format!("{name}({value}, {lane})"),
            // naga has no `subgroupElect`.
            None if operation == Subgroup::Elect => format!("{value} == subgroupBroadcastFirst({value})"),
            None => format!("{name}({value})"),
        };
        if ty.has_halves() { format!("{}({call})", ty.wgsl()) } else { call }
    }

    fn converted(&self, id: ExpressionId, to: Scalar) -> String {
        match self.ty(id).lanes() {
            Some((from, width)) if from != to => match self.program.constant(id) {
                Some(constant) => text::literal(&crate::shader::Constant::from_bits(
                    Type::of(to, width),
                    constant.numbers().map(|number| to.encode(number)),
                )),
                None => format!("{}({})", Type::of(to, width).wgsl(), self.value(id)),
            },
            _ => self.value(id).into(),
        }
    }

    /// WGSL refuses a constant index that is out of range, even under a check that skips it.
    fn index_below(&mut self, id: ExpressionId, limit: u32) -> String {
        let text = self.value(id).to_owned();
        if self.program.constant(id).is_some_and(|index| index.bits()[0] >= limit) {
            self.define("var", &text)
        } else {
            text
        }
    }
}
