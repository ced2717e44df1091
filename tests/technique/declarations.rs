//! The Rust API, with no Luau and no GPU.

use jess::plan::{Input, ResourcePart};
use jess::render::{LoadOp, TargetDescription, TargetFormat, TargetSize};
use jess::shader::{Declaration, DeclarationKind, Expression, Operation, Program, Type};
use jess::source::SourceOrigin;
use jess::technique::*;

fn hdr() -> TargetSpec {
    TargetSpec::new(TargetDescription::new(TargetFormat::Rgba16Float, TargetSize::Viewport(1.0)))
}

/// Half of what a texture holds under the pixel, or white.
fn halve(texture: Option<Declaration>) -> Program {
    let mut program = Program::new();
    let mut color = program.push(Expression::literal([1.0; 4]));
    if let Some(texture) = texture {
        let sampler = Declaration::new("linear", DeclarationKind::Sampler(None));
        let declared = [program.declare(texture), program.declare(sampler), program.varying("uv", Type::VEC2F)];
        program.begin_stage(None);
        let [texture, sampler, uv] = declared.map(|declaration| program.push(declaration));
        let (texel, half) =
            (program.push(Expression::sample(texture, sampler, uv)), program.push(Expression::literal(0.5)));
        color = program.push(Expression::apply(Operation::Multiply, [texel, half]));
    }
    program.set_fragment(&[color]);
    program
}

fn fullscreen(program: Program, target: Handle) -> PassSpec {
    let mut spec = PassSpec::new(PassWork::Fullscreen, program, None);
    spec.colors.push(Attachment::new(target));
    spec
}

fn chain(length: usize) -> Technique {
    let (mut technique, mut last) = (Technique::new("chain"), None);
    for index in 1..=length {
        let name = format!("step{index}");
        let target =
            if index == length { technique.output() } else { technique.add_target(&name, hdr(), None).unwrap() };
        let program = halve(last.replace(target).map(|last| technique.declaration(last)));
        technique.add_pass(&name, fullscreen(program, target)).unwrap();
    }
    technique
}

fn compile(technique: &Technique, plain: bool) -> Compiled {
    let mut options = CompileOptions::default();
    options.plain = plain;
    technique.compile(&Capabilities::default(), &options).unwrap()
}

#[test]
fn a_technique_crosses_threads() {
    fn crosses<T: Clone + Send + Sync>() {}
    crosses::<Technique>();
    crosses::<Compiled>();
}

#[test]
fn a_plain_plan_runs_every_pass_in_memory_of_its_own() {
    let plan = compile(&chain(5), true).plan;
    assert_eq!(plan.resources.iter().map(|resource| resource.allocation).collect::<Vec<_>>(), [0, 1, 2, 3, 4]);
    assert_eq!((&*plan.resources[0].name, plan.passes.len()), ("output", 5));
    let color = plan.passes[1].colors[0];
    assert_eq!((color.target.resource, color.load), (2, Some(LoadOp::DontCare)));
    assert!(matches!(
        plan.passes[1].shader.inputs[..],
        [Input::Resource(ResourcePart { resource: 1, .. }), Input::Sampler(_)]
    ));
    assert!(
        plan.resources[1].usages.sampled && plan.resources[1].usages.attachment && !plan.resources[0].usages.sampled
    );
}

#[test]
fn a_long_chain_fuses_into_programs_of_bounded_size() {
    let compiled = compile(&chain(1024), false);
    assert_eq!((compiled.graph.order().len(), compiled.passes.len(), compiled.plan.passes.len()), (1024, 1024, 32));
    let names = compiled.plan.passes.iter().flat_map(|pass| pass.fused.iter().chain([&pass.name]));
    assert!(names.eq(compiled.passes.iter().map(|pass| &pass.name)));
    assert_eq!(compiled.optimized.alias_groups().len(), 2);
}

#[test]
fn the_plan_id_follows_what_runs_and_not_where_it_was_written() {
    let id = |technique: &Technique| compile(technique, true).plan.id;
    let (mut moved, mut changed) = (chain(3), chain(3));
    moved.pass_mut("step2").unwrap().origin = Some(SourceOrigin::new("demo", "demo.jsl", 7, 1));
    changed.pass_mut("step2").unwrap().colors[0].blend = Some(Blend::Add);
    assert_eq!(id(&chain(3)), id(&moved));
    assert_ne!(id(&chain(3)), id(&changed));
    assert_ne!(id(&chain(3)), compile(&chain(3), false).plan.id);
}

#[test]
fn equal_views_are_equal_handles() {
    let mut technique = Technique::new("views");
    let mut spec = hdr();
    spec.description.mips = 3;
    let target = technique.add_target("chain", spec, None).unwrap();
    let (mip, previous) = (technique.mip(target, 2).unwrap(), technique.previous(target).unwrap());
    let view = technique.previous(mip).unwrap();
    assert_eq!(technique.mip(previous, 2), Ok(view));
    assert_eq!(technique.view_name(view), "chain:previous():mip(2)");
    assert_eq!(technique.description(view).map(|like| (like.size, like.mips)), Some((TargetSize::Mip(1.0, 1, 2), 1)));
    assert_eq!(technique.mip(target, 3).unwrap_err().message, r#"target "chain" has no mip 3: its last is 2"#);
    assert!(technique.mip(mip, 0).is_err() && technique.after(view, "x".into()).is_err());
}

#[test]
fn names_resolve_from_the_innermost_scope_outward() {
    let mut technique = Technique::new("scopes");
    let [outer, inner] = ["blur", "bloom/blur"].map(|name| technique.add_target(name, hdr(), None).unwrap());
    let find = |name: &str, scope: &str| technique.find(&Reference::new(name, scope, None));
    assert_eq!([find("blur", ""), find("blur", "dof/"), find("blur", "bloom/down/")], [outer, outer, inner].map(Some));
    assert_eq!([find("bloom/blur", "dof/"), find("lur", "")], [Some(inner), None]);
}

#[test]
fn a_program_from_another_technique_is_refused() {
    let (mut technique, foreign) = (chain(2), chain(4));
    let program = halve(Some(foreign.declaration(foreign.find(&"step3".into()).unwrap())));
    technique.set_program("step2".into(), program.into());
    let errors = technique.compile(&Capabilities::default(), &CompileOptions::default()).unwrap_err();
    assert_eq!(errors.to_string(), r#"pass "step2" uses "step3", which belongs to another technique"#);
}

#[test]
fn a_lone_program_gets_a_checker_or_the_file_that_is_set() {
    let slot = Declaration::texture(
        "lit/diffuse",
        jess::shader::TextureType::new(jess::shader::Dimension::D2, jess::shader::SampleKind::Float),
    );
    let mut technique = Technique::from_program("lit", halve(Some(slot)).into(), TargetFormat::Rgba8UnormSrgb, None);
    assert_eq!(compile(&technique, false).plan.passes[0].shader.inputs[0], Input::Checker);

    let misspelt = technique.set_texture("difuse", "bricks.png".into()).unwrap_err();
    assert_eq!(misspelt.message, r#"no image or texture slot is named "difuse": did you mean "lit/diffuse"?"#);
    technique.set_texture("diffuse", "bricks.png".into()).unwrap();
    let plan = compile(&technique, false).plan;
    assert_eq!(
        (&plan.passes[0].shader.inputs[0], plan.images[0].path.to_str()),
        (&Input::Image(0), Some("bricks.png"))
    );
}
