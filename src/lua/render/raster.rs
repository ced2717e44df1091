//! Reads a raster pass's attachments and fixed-function state.

use mlua::{Lua, Result};

use super::attachment::{read_colors, read_depth};
use super::blend::read_blend;
use super::build::Build;
use crate::lua::binding::{Spec, fail_as};
use crate::lua::shader;
use crate::plan::{Cull, PassCamera, RasterState, Stencil, StencilOp};
use crate::shader::Type;
use crate::source::Code;
use crate::technique::PassSpec;

pub(super) const KEYS: &[&str] = &[
    "fragment",
    "color",
    "depth",
    "depthMode",
    "depthCompare",
    "depthBias",
    "stencil",
    "cull",
    "blend",
    "alphaToCoverage",
    "wireframe",
];

pub(super) const DEPTH_MODES: &[(&str, bool)] = &[("testWrite", true), ("test", false)];

const CULLS: &[(&str, Cull)] =
    &[("material", Cull::Material), ("back", Cull::Back), ("front", Cull::Front), ("none", Cull::None)];

const STENCIL_OPS: &[(&str, StencilOp)] = &[
    ("keep", StencilOp::Keep),
    ("zero", StencilOp::Zero),
    ("replace", StencilOp::Replace),
    ("invert", StencilOp::Invert),
    ("increment", StencilOp::Increment),
    ("decrement", StencilOp::Decrement),
    ("incrementWrap", StencilOp::IncrementWrap),
    ("decrementWrap", StencilOp::DecrementWrap),
];

/// Reads a pass's attachments, state and camera into `pass`, after any colour attachment that it has already.
pub(super) fn read_raster(lua: &Lua, build: &Build, spec: &Spec, pass: &mut PassSpec) -> Result<()> {
    pass.colors.extend(read_colors(lua, build, spec)?);
    let blend = read_blend(lua, spec)?;
    pass.colors.iter_mut().for_each(|color| color.blend = color.blend.or(blend));
    pass.depth = read_depth(lua, build, spec)?;
    let needs_depth =
        ["depthMode", "depthCompare", "depthBias", "stencil"].into_iter().find(|key| spec.given(key).is_some());
    if let Some(key) = needs_depth.filter(|_| pass.depth.is_none()) {
        return Err(fail_as(lua, Code::Pass, format!("{} does nothing without a \"depth\" target", spec.label(key))));
    }
    pass.state = read_state(lua, spec)?;
    pass.camera = read_camera(lua, spec)?;
    Ok(())
}

fn read_state(lua: &Lua, spec: &Spec) -> Result<RasterState> {
    let default = RasterState::default();
    let subject = spec.label("depthBias");
    let bias = Spec::new(lua, &subject, &spec.value("depthBias"), &["constant", "slope"])?;
    Ok(RasterState {
        cull: spec.choice("cull", CULLS)?.unwrap_or(default.cull),
        depth_write: spec.choice("depthMode", DEPTH_MODES)?.unwrap_or(default.depth_write),
        depth_compare: spec.choice("depthCompare", &shader::COMPARES)?.unwrap_or(default.depth_compare),
        depth_bias: bias.get("constant")?.unwrap_or(0),
        depth_slope_bias: bias.get("slope")?.unwrap_or(0.0),
        stencil: read_stencil(lua, spec)?,
        alpha_to_coverage: spec.get("alphaToCoverage")?.unwrap_or(false),
        wireframe: spec.get("wireframe")?.unwrap_or(false),
    })
}

fn read_stencil(lua: &Lua, pass: &Spec) -> Result<Option<Stencil>> {
    let Some(stencil) = pass.given("stencil") else { return Ok(None) };
    let (subject, default) = (pass.label("stencil"), Stencil::default());
    let keys = ["compare", "reference", "pass", "fail", "depthFail", "readMask", "writeMask"];
    let spec = Spec::new(lua, &subject, &stencil, &keys)?;
    let operation = |key| spec.choice(key, STENCIL_OPS).map(Option::unwrap_or_default);
    Ok(Some(Stencil {
        compare: spec.choice("compare", &shader::COMPARES)?.unwrap_or(default.compare),
        reference: spec.get("reference")?.unwrap_or(default.reference),
        pass: operation("pass")?,
        fail: operation("fail")?,
        depth_fail: operation("depthFail")?,
        read_mask: spec.get("readMask")?.unwrap_or(default.read_mask),
        write_mask: spec.get("writeMask")?.unwrap_or(default.write_mask),
    }))
}

fn read_camera(lua: &Lua, pass: &Spec) -> Result<Option<PassCamera>> {
    let Some(camera) = pass.given("camera") else { return Ok(None) };
    let subject = pass.label("camera");
    let spec = Spec::new(lua, &subject, &camera, &["view", "projection"])?;
    let matrix = |key| {
        let formula = shader::formula(lua, &spec.require(key)?, Some(Type::MAT4F))?;
        match formula.ty() {
            Type::MAT4F => Ok(formula),
            other => Err(fail_as(lua, Code::ShaderType, format!("{} must be a Mat4f, not a {other}", spec.label(key)))),
        }
    };
    Ok(Some(PassCamera { view: matrix("view")?, projection: matrix("projection")? }))
}
