//! Lowers a validated program to WGSL. The same program always gives the same bytes.
//!
//! | What | Its name |
//! | --- | --- |
//! | A parameter | `parameters.p_NAME`, or `draw.p_NAME` if it changes for each draw |
//! | The material table, from which each stage first fills `draw` | `materials` |
//! | A texture, sampler, buffer, workgroup memory | `t_NAME`, `s_NAME`, `b_NAME`, `w_NAME` |
//! | A vertex input, a varying | `input.a_NAME`, `input.v_NAME` |
//! | A semantic | `semantics.snake_case` |
//! | A button | `semantics.down_NAME` or `semantics.pressed_NAME`, which is a `u32` of 0 or 1 |
//! | A function, a field | `f_NAME`, `m_NAME` |
//! | A colour output | `color0`, `color1`... |
//! | A value that a script gives to a variable | `NAME_0`, `NAME_1`... in each function |
//! | Any other value | `e0`, `e1`... in each function |

mod access;
mod bindings;
mod body;
mod entry;
mod module;
mod proof;
mod text;
mod unroll;

pub use module::*;
#[doc(hidden)]
pub use proof::Proven;

use super::ValidProgram;
use bindings::Bindings;

/// The choices that a renderer has in a lowering.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Reads `model`, `previousModel`, `normalMatrix` and `objectId` from an array in group 2, which
    /// a per-instance vertex input indexes, and makes the clip position invariant.
    pub objects: bool,
    /// With `objects`, reads the parameters that change for each draw from an array in group 3, which each object
    /// indexes. One draw can then cover many materials.
    pub material_table: bool,
    /// Lets a compute program have more than [`WORKGROUPS_AN_AXIS`] workgroups along x, if it has only one along z.
    /// They are dispatched as slices along z, which the program lays end to end again.
    pub fold_workgroups: bool,
    /// Promises that each texture that a compute program stores to is as wide and high as its count of threads. A store
    /// at `globalId.xy` then needs no test of its range, which can take longer than the rest of a short program.
    pub threads_fit_stores: bool,
}

/// Lowers exactly what it is given, with every semantic in one uniform block.
pub fn lower(program: &ValidProgram) -> WgslModule {
    lower_with(program, &Options::default())
}

/// Lowers exactly what it is given.
pub fn lower_with(valid: &ValidProgram, options: &Options) -> WgslModule {
    write(valid, options, false)
}

/// The text that [`lower_with`] gives, and for each of its lines the node that it was written for.
#[cfg(feature = "viewer")]
pub(crate) fn trace(valid: &ValidProgram, options: &Options) -> (String, Vec<Option<super::ExpressionId>>) {
    let nodes = valid.usage.units.iter().flat_map(|unit| &unit.nodes);
    let nodes: std::collections::HashMap<_, _> = nodes.map(|&node| (node.index().to_string(), node)).collect();
    let (mut text, mut lines) = (String::new(), Vec::new());
    for line in write(valid, options, true).source.lines() {
        let (code, index) = line.split_once(body::MARK).unwrap_or((line, ""));
        text::write(&mut text, [code, "\n"]);
        lines.push(nodes.get(index).copied());
    }
    (text, lines)
}

fn write(valid: &ValidProgram, options: &Options, marks_lines: bool) -> WgslModule {
    let bindings = Bindings::assign(valid, options);
    let interface = entry::Interface::assign(valid, options, &bindings);
    let mut writer = body::Writer::new(valid, &bindings, marks_lines);
    writer.threads_fit_stores = options.threads_fit_stores;
    let functions: Vec<_> = valid.usage.units.iter().map(|unit| interface.write(&mut writer, unit)).collect();
    let sections = [
        interface.directives(),
        bindings.directives(),
        bindings.text.clone(),
        interface.text.clone(),
        writer.globals(),
        functions,
    ]
    .concat();
    interface.report(sections.join("\n\n") + "\n")
}
