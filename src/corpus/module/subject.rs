//! The exports that take a technique: `test.build`, `test.render`, `test.read` and `test.evaluate`.

use std::rc::Rc;

use mlua::{Function, Lua, Result, Table, Value};

use super::call::Call;
use super::image::Image;
use super::options::{BUILD_KEYS, DRAW_KEYS, capture};
use crate::corpus::session::Session;
use crate::inspect::{Contents, all_modules, wgsl_text};
use crate::lua::binding::{argument, charge, describe, raise};
use crate::lua::off_the_clock;
use crate::plan::Capabilities;
use crate::shader::{Element, Scalar};
use crate::source::{Code, Diagnostic};
use crate::technique::Capture;

pub(super) fn build(lua: &Lua, session: &Session, [subject, options]: [Value; 2]) -> Result<Value> {
    let mut call = Call::new(lua, session, "test.build", &options, BUILD_KEYS)?;
    call.declare(&subject, &Capabilities::default())?;
    let loaded = call.settle(off_the_clock(lua, || call.shot.compile(session)))?;
    call.report(loaded.warnings().clone());

    let declared = loaded.compiled().map_or(&[][..], |compiled| &compiled.passes);
    let names =
        |culled| declared.iter().filter(|pass| pass.culled == culled).map(|pass| &*pass.name).collect::<Vec<_>>();
    let running = loaded.plan().passes.iter().map(|pass| &*pass.name).collect();
    let built = lua.create_table_from([("passes", names(false)), ("culled", names(true)), ("running", running)])?;
    built.raw_set("graph", loaded.compiled().map(|compiled| compiled.graph.to_string()))?;
    built.raw_set("wgsl", wgsl_text(&all_modules(&loaded, false)))?;
    Ok(Value::Table(built))
}

pub(super) fn render(lua: &Lua, session: &Session, [subject, options]: [Value; 2]) -> Result<Value> {
    let mut call = Call::new(lua, session, "test.render", &options, &[BUILD_KEYS, DRAW_KEYS, &["target"]].concat())?;
    let Contents::Picture(pixels) = call.draw(&subject)? else {
        return Err(raise(
            Diagnostic::error(Code::Argument, "the target is a buffer").at(call.site).with_help("use test.read"),
        ));
    };
    charge(lua, pixels.bytes.len())?;
    lua.pack(Image(Rc::new(pixels)))
}

pub(super) fn read(lua: &Lua, session: &Session, [subject, name, options]: [Value; 3]) -> Result<Value> {
    let mut call = Call::new(lua, session, "test.read", &options, &[BUILD_KEYS, DRAW_KEYS].concat())?;
    let name: String = argument(lua, "the name of a buffer", &name)?;
    call.shot.recipe.captures.push(capture(lua, &name)?);
    let Contents::Buffer(element, bytes) = call.draw(&subject)? else {
        let error = Diagnostic::error(Code::Argument, format!("\"{name}\" is not a buffer")).at(call.site);
        return Err(raise(error.with_help("use test.render with a \"target\"")));
    };
    lua.create_sequence_from(numbers(&element, &bytes)).map(Value::Table)
}

pub(super) fn evaluate(lua: &Lua, session: &Session, [body, options]: [Value; 2]) -> Result<Value> {
    let mut call = Call::new(lua, session, "test.evaluate", &options, &[&["size", "set"], DRAW_KEYS].concat())?;
    let body: Function = argument(lua, "what test.evaluate runs", &body)?;
    let site = call.site.clone();
    let refuse = lua.create_function(move |_, (value, shader_type): (Value, Option<String>)| -> Result<()> {
        let found = shader_type.map_or_else(|| describe(&value), |name| format!("a {name}"));
        let error = Diagnostic::error(
            Code::Argument,
            format!("test.evaluate takes scalars, vectors, matrices and lists, not {found}"),
        );
        Err(raise(error.at(site.clone())))
    })?;
    let prepare = lua.load(include_str!("evaluate.luau")).set_name("=@jess/test");
    let (technique, scalars): (Value, Table) = prepare.call((body, refuse))?;
    call.shot.recipe.captures.push(Capture::new("test.evaluate"));
    let Contents::Buffer(_, bytes) = call.draw(&technique)? else {
        return Err(raise(Diagnostic::bug("the results of test.evaluate were read as a picture")));
    };

    let scalars: Vec<String> = scalars.sequence_values().collect::<Result<_>>()?;
    let has_finished = bytes.as_chunks::<4>().0.get(scalars.len()).is_some_and(|word| *word != [0; 4]);
    if scalars.is_empty() || !has_finished {
        let fault = if has_finished { "returns nothing" } else { "discards its pixel" };
        return Err(raise(
            Diagnostic::error(Code::WrongReturn, format!("the function that test.evaluate runs {fault}")).at(call.site),
        ));
    }
    let decode = |(scalar, word): (&String, &[u8; 4])| match &**scalar {
        "Float" => Scalar::Float.decode(u32::from_le_bytes(*word)),
        "Int" => Scalar::Int.decode(u32::from_le_bytes(*word)),
        _ => Scalar::UInt.decode(u32::from_le_bytes(*word)),
    };
    lua.create_sequence_from(scalars.iter().zip(bytes.as_chunks().0).map(decode)).map(Value::Table)
}

/// Every component of every element of a buffer.
fn numbers<'a>(element: &'a Element, bytes: &'a [u8]) -> impl Iterator<Item = f64> + 'a {
    bytes.chunks_exact(element.stride() as usize).flat_map(move |bytes| {
        let values = element.fields().iter().flat_map(|field| field.read(bytes));
        values.flat_map(|value| value.numbers().collect::<Vec<_>>())
    })
}
