//! The exports that take a technique: `test.build`, `test.render`, `test.read` and `test.evaluate`.

use std::path::Path;
use std::rc::Rc;

use mlua::{Function, Lua, ObjectLike, Result, Table, Value};

use super::image::Image;
use super::options::{BUILD_KEYS, DRAW_KEYS, beside_caller, capture, read_shot};
use super::stop;
use crate::corpus::draw::Shot;
use crate::corpus::session::{Session, Stop};
use crate::gpu::Gpu;
use crate::inspect::{Contents, all_modules, wgsl_text};
use crate::lua::binding::{Spec, argument, charge, describe, origin, raise, report};
use crate::lua::{self, Question, Returned, off_the_clock, read_scope};
use crate::plan::Capabilities;
use crate::shader::{Constant, Element, Scalar};
use crate::source::{Code, Diagnostic, Diagnostics, SourceOrigin, has_tail};
use crate::technique::Capture;

/// One call of an export.
struct Call<'a> {
    lua: &'a Lua,
    session: &'a Session,
    name: &'a str,
    /// Where the script made the call. It is noted at once, because declaring a technique moves the current site.
    site: SourceOrigin,
    shot: Shot,
}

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
        let values =
            element.fields().iter().map(|field| Constant::read_from(field.ty, &bytes[field.offset as usize..]));
        values.flat_map(|value| value.numbers().collect::<Vec<_>>())
    })
}

impl<'a> Call<'a> {
    fn new(lua: &'a Lua, session: &'a Session, name: &'a str, options: &Value, keys: &[&str]) -> Result<Self> {
        session.within_time().map_err(raise)?;
        let spec = Spec::new(lua, name, options, keys)?;
        Ok(Self { lua, session, name, site: origin(lua), shot: read_shot(lua, session, &spec)? })
    }

    /// Declares and draws a subject. With no adapter it is still compiled, so that its faults are found before the
    /// test is skipped.
    fn draw(&mut self, subject: &Value) -> Result<Contents> {
        let (lua, session) = (self.lua, self.session);
        let gpu = off_the_clock(lua, || session.runner.gpu());
        self.declare(subject, gpu.as_ref().map_or(&Capabilities::default(), Gpu::capabilities))?;
        let gpu = gpu.or_else(|error| {
            self.settle(self.shot.compile(session))?;
            Err(stop(session, Stop { is_skip: session.runner.may_skip(&error), cause: error }))
        })?;
        let drawn = self.settle(off_the_clock(lua, || self.shot.draw(session, &gpu)))?;
        // A pass that only the capture needs would be reported as culled, so a test that captures gets no warnings.
        if self.shot.recipe.captures.is_empty() {
            self.report(drawn.warnings);
        }
        Ok(drawn.contents)
    }

    /// Gives the shot's recipe its technique, and the settings that no option took.
    fn declare(&mut self, subject: &Value, device: &Capabilities) -> Result<()> {
        // Which settings are files is known only after the declaration, but the calling file is known only before it.
        let as_paths: Vec<_> = self.shot.settings.iter().map(|(_, text)| beside_caller(self.lua, text)).collect();
        let (technique, request) = (self.as_technique(subject)?, self.shot.request(self.session, device));
        // The time limit still stops a declaration that never ends. The test then gets that time back, so that it
        // can declare any number of techniques.
        let run = off_the_clock(self.lua, || lua::evaluate(self.lua, &technique, &request));
        if run.returned == Returned::Other {
            self.report(run.diagnostics);
            let message =
                format!("{} takes a technique, a program or a function, not {}", self.name, describe(subject));
            return Err(raise(Diagnostic::error(Code::Argument, message).at(self.site.clone())));
        }
        let technique = self.settle(run.technique.ok_or_else(|| run.diagnostics.clone()))?;
        self.report(run.diagnostics);

        let textures = technique.texture_names();
        let is_option = |tail: &str| {
            run.questions
                .iter()
                .any(|question| matches!(question, Question::Option(option) if has_tail(&option.name, tail)))
        };
        for ((name, text), path) in self.shot.settings.iter().zip(as_paths).filter(|((name, _), _)| !is_option(name)) {
            let mut text = text.clone();
            if textures.iter().any(|texture| has_tail(texture, name)) {
                read_scope(self.lua).check(&path).map_err(|error| raise(error.at(self.site.clone())))?;
                text = path.to_string_lossy().into_owned();
            }
            self.shot.recipe.settings.push((name.clone(), text));
        }
        self.shot.recipe.source = technique.into();
        Ok(())
    }

    /// Wraps a bare function as the body of a technique, and leaves anything else as it is.
    fn as_technique(&self, subject: &Value) -> Result<Value> {
        if !subject.is_function() {
            return Ok(subject.clone());
        }
        let render: Table = self.lua.globals().get_path("jess.render")?;
        render.call_function("technique", ("test", subject))
    }

    /// Passes a success on. For a failure, it reports every fault and ends the test with the first error.
    fn settle<T>(&self, result: std::result::Result<T, Diagnostics>) -> Result<T> {
        result.map_err(|faults| {
            let first = faults.iter().find(|fault| fault.is_error()).map(|fault| self.traced(fault.clone()));
            self.report(faults);
            raise(first.unwrap_or_else(|| Diagnostic::bug(format_args!("{} failed with no error", self.name))))
        })
    }

    fn report(&self, faults: Diagnostics) {
        faults.into_iter().for_each(|fault| report(self.lua, self.traced(fault)));
    }

    /// A fault outside the case's file gets this call as its last caller, so that the test that met it is shown.
    fn traced(&self, mut fault: Diagnostic) -> Diagnostic {
        let chain = fault.origin.iter().flat_map(|origin| std::iter::once(origin).chain(origin.callers()));
        // What `test.evaluate` declares for itself is in no file that could be shown.
        let chain: Vec<_> = chain.filter(|origin| origin.file.text.is_some()).collect();
        if chain.iter().all(|origin| Path::new(&origin.file.name) != self.session.path) {
            fault.origin =
                Some(chain.into_iter().rfold(self.site.clone(), |caller, origin| origin.clone().called_from(caller)));
        }
        fault
    }
}
