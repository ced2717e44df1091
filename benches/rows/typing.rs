//! Time from a key in `pbr`'s lighting until the language server has published the diagnostics for that text.

use std::io::BufReader;
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::time::Instant;

use jess::gpu::Gpu;
use lsp_server::{Message, Notification, Request};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::pbr_copy::{self, EDITED_FILE, EDITED_TEXT};
use crate::{Outcome, measure};

const EDITS: i32 = 40;
const TARGET: f64 = 100.0;

pub fn run(_: &Gpu) -> Outcome {
    let folder = pbr_copy::copy()?;
    let path = folder.path().join(EDITED_FILE);
    let escaped = utf8_percent_encode(&path.to_string_lossy(), NON_ALPHANUMERIC).to_string().replace("%2F", "/");
    let (uri, text) = (format!("file:///{}", escaped.trim_start_matches('/')), std::fs::read_to_string(&path)?);

    let mut command = Command::new(std::env::current_exe()?);
    let mut server = command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (input, output) = server.stdin.take().zip(server.stdout.take()).ok_or("the server has no pipes")?;
    let mut editor = Editor { input, output: BufReader::new(output), uri };
    editor.send(Request::new(0.into(), "initialize".into(), json!({ "capabilities": {} })))?;
    let item = json!({ "uri": editor.uri, "languageId": "luau", "version": 0, "text": text });
    let started = Instant::now();
    editor.send(Notification::new("textDocument/didOpen".into(), json!({ "textDocument": item })))?;
    editor.diagnostics(0)?;
    println!("  from starting the server to the first diagnostics: {:.1} ms", measure::elapsed(started));

    // Every other edit is a type error, and each has a text that the server has not seen before.
    let mut samples = [Vec::new(), Vec::new()];
    for version in 1..=EDITS {
        let is_wrong = version % 2 == 1;
        let factor = if is_wrong { format!("shader.vec2({version})") } else { version.to_string() };
        let started = Instant::now();
        editor.edit(version, &text.replace(EDITED_TEXT, &format!("{EDITED_TEXT} * {factor}")))?;
        let count = editor.diagnostics(version)?;
        samples[usize::from(is_wrong)].push(measure::elapsed(started));
        if (count > 0) != is_wrong {
            return Err(format!("edit {version} has {count} diagnostics").into());
        }
    }
    for (edit, times) in ["an edit with no error", "an edit with a type error"].into_iter().zip(samples) {
        let (slowest, median) = (times.iter().copied().fold(0.0, f64::max), measure::median(times));
        let verdict = measure::verdict(median < TARGET);
        println!("  {edit}: {median:.1} ms, {slowest:.1} ms at worst (target under {TARGET} ms: {verdict})");
    }
    drop(editor);
    server.wait()?;
    Ok(())
}

struct Editor {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    uri: String,
}

impl Editor {
    fn send(&mut self, message: impl Into<Message>) -> Outcome {
        Ok(message.into().write(&mut self.input)?)
    }

    /// It asks for inlay hints too, as an editor does, so that any time which they take from diagnostics counts.
    fn edit(&mut self, version: i32, text: &str) -> Outcome {
        let document = json!({ "uri": self.uri, "version": version });
        let change = json!({ "textDocument": document, "contentChanges": [{ "text": text }] });
        self.send(Notification::new("textDocument/didChange".into(), change))?;
        let range = json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 1000, "character": 0 } });
        let hints = json!({ "textDocument": document, "range": range });
        self.send(Request::new(version.into(), "textDocument/inlayHint".into(), hints))
    }

    /// Waits for the diagnostics of a version, and counts them.
    fn diagnostics(&mut self, version: i32) -> Outcome<usize> {
        loop {
            if let Message::Notification(sent) = Message::read(&mut self.output)?.ok_or("the server has ended")?
                && sent.params["version"] == version
                && let Value::Array(diagnostics) = &sent.params["diagnostics"]
            {
                return Ok(diagnostics.len());
            }
        }
    }
}
