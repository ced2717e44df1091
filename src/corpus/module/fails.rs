//! `test.fails`.

use mlua::{Function, Lua, Result, Table, Value};

use crate::corpus::session::Session;
use crate::lua::binding::{argument, call, diagnose, origin, raise, report, take_reports, within_time};
use crate::source::{Code, Diagnostic, SourceOrigin};

/// A type error does not stop a script, so a fault that is only reported counts as much as one that is thrown.
pub(super) fn fails(lua: &Lua, session: &Session, [body, text]: [Value; 2]) -> Result<Value> {
    let site = origin(lua);
    let body: Function = argument(lua, "what test.fails runs", &body)?;
    let text: String = argument(lua, "the text that test.fails expects", &text)?;

    // Faults from before this call are set aside and put back, so that they neither match nor get lost.
    let earlier = take_reports(lua);
    let thrown = crate::lua::recovering(lua, || call::<()>(lua, &body, ())).err().map(|error| diagnose(lua, &error));
    let mut faults = take_reports(lua);
    earlier.into_iter().for_each(|fault| report(lua, fault));
    // Neither a limit nor a stop, such as a skip, can be expected.
    within_time(lua)?;
    if let Some(stop) = thrown.clone().filter(|_| session.stop.borrow().is_some()) {
        return Err(raise(stop));
    }
    faults.extend(thrown);

    if let Some(fault) = faults.iter().find(|fault| fault.message.contains(&text)) {
        return describe_fault(lua, fault).map(Value::Table);
    }
    let found = faults.first().map_or("nothing failed".into(), |fault| format!("it says \"{}\"", fault.message));
    let error =
        Diagnostic::error(Code::TestFailed, format!("expected a failure that says \"{text}\", but {found}")).at(site);
    Err(raise(faults.into_iter().fold(error, |error, fault| error.with_related(fault.origin, fault.message))))
}

fn describe_fault(lua: &Lua, fault: &Diagnostic) -> Result<Table> {
    let related = fault.related.iter().map(|related| placed(lua, &related.message, Some(&related.origin)));
    let table = placed(lua, &fault.message, fault.origin.as_ref())?;
    table.raw_set("severity", fault.severity.to_string())?;
    table.raw_set("help", fault.help.as_deref())?;
    table.raw_set("related", related.collect::<Result<Vec<_>>>()?)?;
    Ok(table)
}

/// A table with a message and its line and column.
fn placed(lua: &Lua, message: &str, origin: Option<&SourceOrigin>) -> Result<Table> {
    let table = lua.create_table_from([("message", message)])?;
    table.raw_set("line", origin.map(|origin| origin.line))?;
    table.raw_set("column", origin.map(|origin| origin.column.max(1)))?;
    Ok(table)
}
