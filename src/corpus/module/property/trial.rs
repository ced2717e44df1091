//! Runs a property on the GPU, finds the first input that fails, and says why it does.

use std::sync::Arc;

use mlua::{Lua, Result, Table, Value};

use super::Property;
use super::arguments::{Input, value_text};
use crate::corpus::module::call::Call;
use crate::gpu::Gpu;
use crate::host::{Frame, Host};
use crate::inspect::Contents;
use crate::lua::binding::{describe, raise};
use crate::lua::off_the_clock;
use crate::shader::instrument::{Referee, comparison_symbol};
use crate::shader::{Check, Constant, Declaration, ExpressionId, ExpressionKind, Program, Scalar, Twin};
use crate::source::{Code, Diagnostic, SourceOrigin};
use crate::technique::{Capture, Handle, Technique};

const PASS: &str = "test.forAll";
const INPUTS: &str = "test.forAll inputs";
const REPORT: &str = "test.forAll report";

const MOST_RESULTS: u32 = 32;
/// Shrinking needs many threads, however few inputs were asked for.
const FEWEST_THREADS: u32 = 1024;

pub(super) struct Trial<'a> {
    call: Call<'a>,
    property: &'a Property,
    gpu: Gpu,
    technique: Technique,
    inputs: Handle,
    report: Declaration,
    /// The program as the script made it, with its assertions.
    source: Arc<Program>,
    /// The type of each result.
    results: Vec<Scalar>,
}

pub(super) struct Failure {
    /// Where it stood among the inputs that were tried.
    pub position: usize,
    pub input: Input,
    cause: Cause,
}

enum Cause {
    /// This assertion failed, or a NaN reached this node.
    Fault(ExpressionId),
    ReturnedNan,
    /// The result at this position is false.
    False(usize),
    Disagreement(Box<Diagnostic>),
}

impl<'a> Trial<'a> {
    /// Declares the technique. With no adapter it ends the test, once the property is known to be a sound one.
    pub fn new(mut call: Call<'a>, property: &'a Property) -> Result<Self> {
        let (subject, types) = prepare(call.lua, property, &call.site)?;
        call.shot.recipe.captures.push(Capture::new(REPORT));
        call.shot.checks_asserts = false;
        let (technique, gpu) = call.declare_for_gpu(&subject)?;
        let missing = || raise(Diagnostic::bug("the technique of test.forAll lacks a part"));
        let program = &technique.find_pass(&PASS.into()).ok_or_else(missing)?.spec.program;
        let source = program.twin(Twin::Asserting).unwrap_or(program).clone();
        let [inputs, report] = [INPUTS, REPORT].map(|name| technique.find(&name.into()).ok_or_else(missing));
        let (inputs, report) = (inputs?, technique.declaration(report?));
        let scalar = |name: String| match &*name {
            "Float" => Scalar::Float,
            "Int" => Scalar::Int,
            "UInt" => Scalar::UInt,
            _ => Scalar::Bool,
        };
        let results = types.sequence_values().map(|name| name.map(scalar)).collect::<Result<Vec<_>>>()?;

        let referee = referee(property, &source, &report, &results);
        require_a_check(property, &referee).map_err(|error| raise(error.at(call.site.clone())))?;
        let gpu = call.require_gpu(gpu)?;
        Ok(Self { call, property, gpu, technique, inputs, report, source, results })
    }

    /// How many inputs one dispatch can try.
    pub fn threads(&self) -> u32 {
        threads(self.property)
    }

    /// Tries the first inputs.
    pub fn begin(&mut self, inputs: &[Input]) -> Result<Option<Failure>> {
        // Only the script's own program has the marks that coverage counts.
        let pass = self.technique.find_pass(&PASS.into());
        if pass.is_some_and(|pass| pass.spec.program.twin(Twin::Counting).is_some()) {
            self.dispatch(inputs)?;
        }
        self.watch(None);
        self.first_failure(inputs)
    }

    pub fn first_failure(&mut self, inputs: &[Input]) -> Result<Option<Failure>> {
        let report = self.dispatch(inputs)?;
        for (position, (input, row)) in inputs.iter().zip(report.chunks(self.results.len() + 1)).enumerate() {
            if let Some(cause) = self.judge(input, row)? {
                return Ok(Some(Failure { position, input: input.clone(), cause }));
            }
        }
        Ok(None)
    }

    /// The error for a failure, at the expression that is most to blame.
    pub fn explain(&mut self, Failure { input, cause, .. }: &Failure) -> Result<Diagnostic> {
        let error = match *cause {
            Cause::Fault(node)
                if let ExpressionKind::Check(Check::Assert(message)) = self.source[node].kind.clone() =>
            {
                let (reason, _) = self.why_false(input, self.source[node].operands[0])?;
                let parts = [Some("assertion failed"), message.as_deref(), reason.as_deref()];
                let message = parts.into_iter().flatten().collect::<Vec<_>>().join(": ");
                Diagnostic::error(Code::Assertion, message).at(self.source.origin(node).cloned())
            }
            Cause::Fault(node) => {
                let kind = &self.source[node].kind;
                let name = comparison_symbol(kind).map_or_else(|| kind.name(), str::to_owned);
                self.nan_error(input, format!("a NaN reaches `{name}`"))?.at(self.source.origin(node).cloned())
            }
            Cause::ReturnedNan => self.nan_error(input, "the GPU gives a NaN".into())?,
            Cause::False(position) => {
                let condition = self.referee().stored_conditions()[position];
                let (reason, origin) = self.why_false(input, condition)?;
                Diagnostic::error(Code::TestFailed, reason.unwrap_or("it returns false".into())).at(origin)
            }
            Cause::Disagreement(ref error) => Diagnostic::clone(error),
        };
        let message = format!("the property fails for {}: {}", self.property.arguments.text(input), error.message);
        let mut error = self.call.traced(Diagnostic { message, ..error });
        if error.origin.as_ref().is_some_and(|origin| origin.file.text.is_none()) {
            error.origin = None;
        }
        Ok(error.at(self.call.site.clone()))
    }

    fn referee(&self) -> Referee<'_> {
        referee(self.property, &self.source, &self.report, &self.results)
    }

    /// Gives the pass the program that notes faults, and that can explain one Bool.
    fn watch(&mut self, explained: Option<ExpressionId>) {
        let program = off_the_clock(self.call.lua, || self.referee().program(explained));
        self.technique.set_program(PASS.into(), Arc::new(program));
    }

    /// Gives the report's words. The threads that are left over repeat the inputs.
    fn dispatch(&mut self, inputs: &[Input]) -> Result<Vec<u32>> {
        let (lua, arguments) = (self.call.lua, &self.property.arguments);
        let words = inputs.iter().cycle().take(self.threads() as usize).flat_map(|input| arguments.words(input));
        self.technique.set_buffer_data(self.inputs, off_the_clock(lua, || words.flat_map(u32::to_le_bytes).collect()));
        self.call.shot.recipe.source = self.technique.clone().into();
        let Contents::Buffer(_, bytes) = self.call.draw_recipe(&self.gpu)? else {
            return Err(raise(Diagnostic::bug("the report of test.forAll was read as a picture")));
        };
        Ok(off_the_clock(lua, || bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()))
    }

    fn judge(&self, input: &Input, row: &[u32]) -> Result<Option<Cause>> {
        if let Some(node) = self.referee().fault(row[0]) {
            return Ok(Some(Cause::Fault(node)));
        }
        let Some(on_numbers) = &self.property.on_numbers else {
            return Ok(row[1..].iter().position(|&word| word == 0).map(Cause::False));
        };
        let answers: Vec<_> = self.results.iter().zip(&row[1..]).map(|(&ty, &word)| (ty, ty.decode(word))).collect();
        if !self.property.allows_nan && answers.iter().any(|(_, answer)| answer.is_nan()) {
            return Ok(Some(Cause::ReturnedNan));
        }
        let disagreement = on_numbers.disagreement(self.call.lua, &self.property.arguments, input, &answers)?;
        Ok(disagreement.map(|error| Cause::Disagreement(Box::new(error))))
    }

    /// The comparison that makes a Bool false, with its values, if it is one. And the place to blame.
    fn why_false(&mut self, input: &Input, condition: ExpressionId) -> Result<(Option<String>, Option<SourceOrigin>)> {
        if self.source.constant(condition).is_some() {
            return Ok((None, None));
        }
        self.watch(Some(condition));
        let report = self.dispatch(std::slice::from_ref(input))?;
        let blamed = self.referee().blame(condition, &report);
        let text = |side: Constant| value_text(side.ty(), &side.numbers().collect::<Vec<_>>());
        let reason =
            blamed.comparison.map(|(left, symbol, right)| format!("{} {symbol} {} is false", text(left), text(right)));
        Ok((reason, self.source.origin(blamed.node).cloned()))
    }

    /// An error that also points at where the probe finds a NaN being made.
    fn nan_error(&mut self, input: &Input, message: String) -> Result<Diagnostic> {
        self.dispatch(std::slice::from_ref(input))?;
        let shot = &self.call.shot;
        let found = self.call.settle(off_the_clock(self.call.lua, || {
            let mut host = Host::new(&self.gpu, shot.recipe.clone());
            host.reload()?;
            host.find_nan(&Frame::new(shot.recipe.size).at(shot.time))
        }))?;
        let origin = found.and_then(|found| found.diagnostic.origin);
        let error = Diagnostic::error(Code::NotFinite, message).with_related(origin, "this makes a NaN or an infinity");
        Ok(error.with_help("if the NaN is meant, give the option allowNaN = true"))
    }
}

fn threads(property: &Property) -> u32 {
    property.count.max(FEWEST_THREADS)
}

fn referee<'a>(property: &Property, source: &'a Program, report: &'a Declaration, results: &[Scalar]) -> Referee<'a> {
    let (stride, threads) = (results.len() as u32 + 1, threads(property));
    Referee { source, report, stride, threads, refuses_nan: !property.allows_nan }
}

/// Refuses a property that no input could fail.
fn require_a_check(property: &Property, referee: &Referee) -> std::result::Result<(), Diagnostic> {
    let is_true =
        |&condition: &ExpressionId| referee.source.constant(condition).is_some_and(|known| known.bits() == [1]);
    let source = referee.source;
    let asserts =
        source.live().into_iter().any(|id| matches!(source[id].kind, ExpressionKind::Check(Check::Assert(_))));
    let fault = match (referee.stride - 1, &property.on_numbers) {
        (0, Some(_)) => "returns nothing to compare",
        _ if asserts => return Ok(()),
        (0, None) => "returns nothing and asserts nothing",
        (_, None) if referee.stored_conditions().iter().all(is_true) => "returns true whatever its inputs are",
        _ => return Ok(()),
    };
    let error = Diagnostic::error(Code::BadTest, format!("the property {fault}"));
    Err(match property.on_numbers {
        Some(_) => error,
        None => error.with_help("return a Bool that depends on its inputs, or assert one"),
    })
}

/// The technique, and the list that will hold the names of the results' types.
fn prepare(lua: &Lua, property: &Property, site: &SourceOrigin) -> Result<(Value, Table)> {
    let (arguments, compares) = (&property.arguments, property.on_numbers.is_some());
    let layout = lua.create_table_from([("pass", PASS), ("inputs", INPUTS), ("report", REPORT)])?;
    let types = arguments.generators.iter().map(|generator| generator.ty.to_string());
    layout.raw_set("types", lua.create_sequence_from(types)?)?;
    layout.raw_set("names", arguments.names.clone())?;
    layout.raw_set("width", arguments.ranges().count())?;
    layout.raw_set("threads", threads(property))?;
    layout.raw_set("spareWords", Referee::SPARE_WORDS)?;
    layout.raw_set("mostResults", MOST_RESULTS)?;
    layout.raw_set("compares", compares)?;

    let site = site.clone();
    let refuse = lua.create_function(move |_, (value, noun): (Value, Option<String>)| -> Result<()> {
        let found = noun.map_or_else(|| describe(&value), |noun| format!("a {noun}").replace("a Int", "an Int"));
        let wanted = if compares { "only scalars can be compared" } else { "it must return Bools" };
        let error = Diagnostic::error(Code::WrongReturn, format!("the property returns {found}, but {wanted}"));
        let help = "return a comparison, or check a scalar against numbers with the option compare = true";
        Err(raise(if compares { error } else { error.with_help(help) }.at(site.clone())))
    })?;
    lua.load(include_str!("technique.luau")).set_name("=@jess/test").call((&property.body, layout, refuse))
}
