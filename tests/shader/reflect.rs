//! Holds a lowering's report to what naga reads from its text.

use std::hash::{DefaultHasher, Hash, Hasher};

use jess::shader::wgsl::{BindingKind, OBJECT_STRIDE, VERTEX_ENTRY, WgslModule};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{BinaryOperator, Block, Expression, Function, Handle, Literal, ShaderStage, Statement, TypeInner};

pub fn check(module: &WgslModule) {
    let source = &*module.naga_source();
    keep_for_tint(&module.source);
    let parsed = naga::front::wgsl::parse_str(source)
        .unwrap_or_else(|error| panic!("{}\n{source}", error.emit_to_string(source)));
    let capabilities = Capabilities::default()
        | Capabilities::SHADER_FLOAT16_IN_FLOAT32
        | Capabilities::PRIMITIVE_INDEX
        | Capabilities::SUBGROUP
        | Capabilities::SHADER_FLOAT16;
    let info = Validator::new(ValidationFlags::all(), capabilities)
        .validate(&parsed)
        .unwrap_or_else(|error| panic!("{}\n{source}", error.emit_to_string(source)));

    for function in parsed.functions.iter().map(|(_, it)| it).chain(parsed.entry_points.iter().map(|it| &it.function)) {
        assert!(loops_are_counted(function, &function.body, &[]), "{source}");
    }

    let members = |ty: Handle<naga::Type>| match &parsed.types[ty].inner {
        TypeInner::Struct { members, .. } => {
            members.iter().map(|member| (member.offset, parsed.types[member.ty].inner.size(parsed.to_ctx()))).collect()
        }
        other => vec![(0, other.size(parsed.to_ctx()))],
    };
    let bound: Vec<_> = parsed.global_variables.iter().filter(|(_, global)| global.binding.is_some()).collect();
    assert_eq!(bound.len(), module.bindings.len(), "{source}");
    for binding in &module.bindings {
        let place = Some(naga::ResourceBinding { group: binding.group.number(), binding: binding.binding });
        let (handle, global) = bound.iter().find(|(_, global)| global.binding == place).unwrap();
        for (index, entry) in parsed.entry_points.iter().enumerate() {
            let is_reported = match entry.stage {
                ShaderStage::Vertex => binding.stages.vertex,
                ShaderStage::Fragment => binding.stages.fragment,
                _ => binding.stages.compute,
            };
            assert_eq!(
                is_reported,
                !info.get_entry_point(index)[*handle].is_empty(),
                "{} in {}\n{source}",
                binding.name,
                entry.name
            );
        }
        match (&binding.kind, &parsed.types[global.ty].inner) {
            (BindingKind::Uniforms(block), TypeInner::Struct { span, .. }) => {
                let reported: Vec<_> = block.members.iter().map(|member| (member.offset, member.size)).collect();
                assert_eq!((block.size, reported), (*span, members(global.ty)), "{source}");
            }
            (BindingKind::Buffer { element, .. }, TypeInner::Array { base, stride, .. }) => {
                let reported: Vec<_> =
                    element.fields().iter().map(|field| (field.offset, field.ty.layout().unwrap().1)).collect();
                assert_eq!((element.stride(), reported), (*stride, members(*base)), "{source}");
            }
            (BindingKind::Objects, TypeInner::Array { base, stride, .. }) => {
                assert_eq!((*stride, members(*base)), (OBJECT_STRIDE, vec![(0, 64), (64, 64), (128, 48), (176, 4)]));
            }
            (BindingKind::Texture(_) | BindingKind::StorageTexture { .. }, TypeInner::Image { .. })
            | (BindingKind::Sampler { .. }, TypeInner::Sampler { .. }) => {}
            other => panic!("{other:?}\n{source}"),
        }
    }

    let arguments = parsed
        .entry_points
        .iter()
        .filter(|entry| entry.name == VERTEX_ENTRY)
        .flat_map(|entry| &entry.function.arguments);
    let mut locations = Vec::new();
    for argument in arguments {
        if let TypeInner::Struct { members, .. } = &parsed.types[argument.ty].inner {
            locations.extend(members.iter().filter_map(|member| match member.binding {
                Some(naga::Binding::Location { location, .. }) => {
                    Some((location, parsed.types[member.ty].inner.size(parsed.to_ctx())))
                }
                _ => None,
            }));
        }
    }
    let attributes = module.attributes.iter().map(|attribute| (attribute.location, attribute.ty.layout().unwrap().1));
    assert_eq!(
        locations,
        attributes.chain(module.object_location.map(|location| (location, 4))).collect::<Vec<_>>(),
        "{source}"
    );
}

/// Whether each loop starts by testing `counter < limit`, ends by adding 1 to that counter, and changes it nowhere else.
/// The backend relies on that. `counters` are those of the loops around the block.
fn loops_are_counted(function: &Function, block: &Block, counters: &[Handle<Expression>]) -> bool {
    let nodes = &function.expressions;
    let with_counter = |id: Handle<Expression>, wanted| match nodes[id] {
        Expression::Binary { op, left, right }
            if op == wanted
                && let Expression::Load { pointer } = nodes[left] =>
        {
            Some((pointer, right))
        }
        _ => None,
    };
    let acts = |block: &Block| Vec::from_iter(block.iter().filter(|it| !matches!(it, Statement::Emit(_))).cloned());
    block.iter().all(|statement| match statement {
        Statement::Loop { body, continuing, .. } => match (&acts(body)[..], &acts(continuing)[..]) {
            ([Statement::If { condition, reject, .. }, ..], &[Statement::Store { pointer, value }]) => {
                let is_one = |step: Handle<Expression>| nodes[step] == Expression::Literal(Literal::I32(1));
                matches!(reject[..], [Statement::Break])
                    && with_counter(*condition, BinaryOperator::Less).is_some_and(|(tested, _)| tested == pointer)
                    && with_counter(value, BinaryOperator::Add)
                        .is_some_and(|(read, step)| read == pointer && is_one(step))
                    && loops_are_counted(function, body, &[counters, &[pointer]].concat())
            }
            _ => false,
        },
        Statement::Store { pointer, .. } => !counters.contains(pointer),
        Statement::Block(inner) => loops_are_counted(function, inner, counters),
        Statement::If { accept, reject, .. } => {
            [accept, reject].iter().all(|arm| loops_are_counted(function, arm, counters))
        }
        _ => true,
    })
}

#[test]
fn a_loop_that_may_not_end_is_told_from_a_counted_one() {
    for (code, is_counted) in [
        ("for (var i = 0i; i < n; i++) { if i == 1 { continue; } }", true),
        ("loop { if n > 0 { break; } }", false),
        ("for (var i = 0i; i <= n; i++) {}", false),
        ("for (var i = 0i; i < n; i += 2) {}", false),
        ("for (var i = 0i; i < n; i++) { if n > 1 { i = 0; } }", false),
    ] {
        let parsed = naga::front::wgsl::parse_str(&format!("fn f(n: i32) {{ {code} }}")).unwrap();
        let (_, function) = parsed.functions.iter().next().unwrap();
        assert_eq!(loops_are_counted(function, &function.body, &[]), is_counted, "{code}");
    }
}

/// `tests/tint/run` collects the modules through this folder.
fn keep_for_tint(source: &str) {
    if let Some(folder) = std::env::var_os("JESS_WGSL_DIR") {
        let mut hasher = DefaultHasher::new();
        source.hash(&mut hasher);
        std::fs::write(std::path::Path::new(&folder).join(format!("{:016x}.wgsl", hasher.finish())), source).unwrap();
    }
}
