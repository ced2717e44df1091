//! Plays the editor's part. It works out positions and URIs by itself, so that it can catch the server's mistakes.

use std::collections::BTreeMap;
use std::io::{BufReader, Write};
use std::ops::Range;
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_server::Message;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::support::{Project, jess};

/// It only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(240);

pub struct Editor {
    pub project: Project,
    pub server: Child,
    messages: Receiver<Value>,
    requests: u32,
    /// How this editor spells a path.
    pub spell: fn(&Path) -> String,
    /// The version and the text of each open document, by name.
    documents: BTreeMap<String, (u32, String)>,
    /// Every message from the server so far.
    pub received: Vec<Value>,
}

/// The path of a file's URI, before it is escaped. On Windows, a slash comes before the drive.
fn uri_path(path: &Path) -> String {
    let path = path.to_str().unwrap();
    if cfg!(windows) { format!("/{}", path.replace('\\', "/")) } else { path.to_owned() }
}

pub fn like_vs_code(path: &Path) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    format!("file://{}", utf8_percent_encode(&uri_path(path), ESCAPED))
}

/// With hexadecimal digits in lower case, and brackets and signs as they are.
pub fn like_neovim(path: &Path) -> String {
    let spell = |byte: u8| match byte {
        b'!'..=b'~' if !b"%#?".contains(&byte) => char::from(byte).to_string(),
        _ => format!("%{byte:02x}"),
    };
    format!("file://{}", uri_path(path).bytes().map(spell).collect::<String>())
}

pub fn position(text: &str, byte: usize) -> Value {
    let (line, start) = (text[..byte].matches('\n').count(), text[..byte].rfind('\n').map_or(0, |at| at + 1));
    json!({ "line": line, "character": text[start..byte].encode_utf16().count() })
}

pub fn byte(text: &str, position: &Value) -> usize {
    let mut bytes = (0..=text.len()).filter(|&byte| text.is_char_boundary(byte));
    bytes.find(|&byte| self::position(text, byte) == *position).unwrap_or_else(|| panic!("no byte is at {position}"))
}

pub fn bytes(text: &str, range: &Value) -> Range<usize> {
    byte(text, &range["start"])..byte(text, &range["end"])
}

pub fn apply(text: &str, edit: &Value) -> String {
    let mut text = text.to_owned();
    text.replace_range(bytes(&text, &edit["range"]), edit["newText"].as_str().unwrap());
    text
}

impl Editor {
    pub fn new() -> Self {
        Self::with(&[], json!({}))
    }

    /// The project is the workspace.
    pub fn with(flags: &[&str], capabilities: Value) -> Self {
        let mut editor = Self::uninitialized(flags);
        editor.project.write(".luaurc", "{}");
        editor.request("initialize", json!({ "rootUri": editor.uri(""), "capabilities": capabilities }));
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uninitialized(flags: &[&str]) -> Self {
        let project = Project::new();
        let mut command = jess(&project.path(""));
        // Opening a GPU would then be an error, and not a skip. Nor may anything be blessed.
        command.env("WGPU_ADAPTER_NAME", "no such adapter").env("CI", "1").env("JESS_BLESS", "1");
        let mut server = command.arg("lsp").args(flags).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, messages)) = (BufReader::new(server.stdout.take().unwrap()), mpsc::channel());
        // Anything on stdout that is no message ends this thread, and so fails the test.
        std::thread::spawn(move || {
            while let Some(message) = Message::read(&mut output).unwrap() {
                _ = sender.send(json!(message));
            }
        });
        let (documents, received) = Default::default();
        Self { project, server, messages, requests: 0, spell: like_vs_code, documents, received }
    }

    /// A name with a colon is a URI already.
    pub fn uri(&self, name: &str) -> String {
        if name.contains(':') { name.into() } else { (self.spell)(&self.project.path(name)) }
    }

    pub fn text(&self, name: &str) -> String {
        let on_disk = || std::fs::read_to_string(self.project.path(name)).unwrap();
        self.documents.get(name).map_or_else(on_disk, |document| document.1.clone())
    }

    pub fn send(&mut self, body: &str) {
        let input = self.server.stdin.as_mut().unwrap();
        input.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes()).unwrap();
    }

    pub fn notify(&mut self, method: &str, parameters: Value) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": parameters }).to_string());
    }

    /// Gives the request's id.
    pub fn ask(&mut self, method: &str, parameters: Value) -> u32 {
        self.requests += 1;
        self.send(
            &json!({ "jsonrpc": "2.0", "id": self.requests, "method": method, "params": parameters }).to_string(),
        );
        self.requests
    }

    pub fn response(&mut self, id: u32) -> Value {
        let is_it = |message: &&Value| message["id"] == id && message["method"].is_null();
        self.wait_until(|editor| editor.received.iter().any(|message| is_it(&message)));
        self.received.iter().find(is_it).unwrap().clone()
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, parameters: Value) -> Value {
        let id = self.ask(method, parameters);
        let response = self.response(id);
        assert!(response["error"].is_null(), "{response}");
        response["result"].clone()
    }

    pub fn wait_until(&mut self, holds: impl Fn(&Self) -> bool) {
        while !holds(self) {
            self.received.push(self.messages.recv_timeout(PATIENCE).expect("the server has ended, or is silent"));
        }
    }

    /// The parameters of the server's own notifications or requests of one kind.
    pub fn sent(&self, method: &str) -> Vec<&Value> {
        self.received.iter().filter(|message| message["method"] == method).map(|message| &message["params"]).collect()
    }

    /// Opens a document, or changes it if it is open. Nothing is saved.
    pub fn edit(&mut self, name: &str, text: &str) {
        let (uri, version) = (self.uri(name), self.documents.get(name).map_or(1, |document| document.0 + 1));
        self.documents.insert(name.into(), (version, text.into()));
        if version == 1 {
            let item = json!({ "uri": uri, "languageId": "luau", "version": 1, "text": text });
            self.notify("textDocument/didOpen", json!({ "textDocument": item }));
        } else {
            let document = json!({ "uri": uri, "version": version });
            self.notify(
                "textDocument/didChange",
                json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
            );
        }
    }

    pub fn close(&mut self, name: &str) {
        self.documents.remove(name);
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    /// The diagnostics that the editor shows now.
    pub fn shown(&self, name: &str) -> Vec<Value> {
        let last = self.sent("textDocument/publishDiagnostics").into_iter().rfind(|it| it["uri"] == self.uri(name));
        last.map_or(Vec::new(), |published| published["diagnostics"].as_array().unwrap().clone())
    }

    /// The diagnostics once every check has ended.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        self.request("jess/checked", Value::Null);
        self.shown(name)
    }

    /// Asserts, for each diagnostic of a file, the text that it underlines and a part of its message.
    #[track_caller]
    pub fn expect(&mut self, name: &str, expected: &[(&str, &str)]) -> Vec<Value> {
        let found = self.diagnostics(name);
        assert_eq!(found.len(), expected.len(), "{found:#?}");
        for (diagnostic, (underlined, message)) in found.iter().zip(expected) {
            let text = self.text(name);
            assert!(diagnostic["message"].as_str().unwrap().contains(message), "{diagnostic:#}");
            assert_eq!(&text[bytes(&text, &diagnostic["range"])], *underlined, "{diagnostic:#}");
        }
        found
    }

    /// The parameters of a request about the place in a document that the `‸` in an excerpt marks.
    #[track_caller]
    pub fn at(&self, name: &str, excerpt: &str) -> Value {
        let text = self.text(name);
        let start = text.find(&excerpt.replace('‸', "")).expect("the excerpt is not in the document");
        json!({ "textDocument": { "uri": self.uri(name) }, "position": position(&text, start + excerpt.find('‸').unwrap()) })
    }

    /// The hover's text, which is empty if there is none.
    #[track_caller]
    pub fn hover(&mut self, name: &str, excerpt: &str) -> String {
        let hover = self.request("textDocument/hover", self.at(name, excerpt));
        hover["contents"]["value"].as_str().unwrap_or_default().into()
    }

    /// The document as it looks with its inlay hints, each between `‹` and `›`.
    pub fn hinted(&mut self, name: &str) -> String {
        let original = self.text(name);
        let range = json!({ "start": position(&original, 0), "end": position(&original, original.len()) });
        let hints = self
            .request("textDocument/inlayHint", json!({ "textDocument": { "uri": self.uri(name) }, "range": range }));
        let mut text = original.clone();
        for hint in hints.as_array().unwrap().iter().rev() {
            text.insert_str(byte(&original, &hint["position"]), &format!("‹{}›", hint["label"].as_str().unwrap()));
        }
        text
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

#[track_caller]
pub fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}
