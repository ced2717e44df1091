//! The editor's requests.

use lsp_server::{ErrorCode, Request, RequestId, Response};
use lsp_types::{CodeActionParams, InlayHintParams, TextDocumentPositionParams, Uri};
use serde_json::{Value, from_value, json};

use super::{Phase, Server};
use crate::lsp::ask::Question;
use crate::lsp::places::BUILTIN_URI;
use crate::lsp::uri;
use crate::lua::builtin_modules;

/// The protocol's number for sending a document's whole text at each change.
const FULL_SYNC: u8 = 1;

type Refusal = (ErrorCode, String);

impl Server {
    pub(super) fn request(&mut self, Request { id, method, params }: Request) {
        let response = match self.handle(&id, &method, params) {
            Ok(result) => result.map(|result| Response::new_ok(id, result)),
            Err((code, message)) => Some(Response::new_err(id, code as i32, message)),
        };
        self.respond(response);
    }

    /// Gives the result, unless that comes later.
    fn handle(&mut self, id: &RequestId, method: &str, parameters: Value) -> Result<Option<Value>, Refusal> {
        let (uri, question) = match (self.phase, method) {
            (Phase::New, "initialize") => return Ok(Some(self.initialize(&parameters))),
            (Phase::New, _) => return Err((ErrorCode::ServerNotInitialized, "initialize must come first".into())),
            (Phase::ShutDown, _) => return Err((ErrorCode::InvalidRequest, "the server has shut down".into())),
            (_, "initialize") => return Err((ErrorCode::InvalidRequest, "the server is initialized already".into())),
            (_, "shutdown") => return Ok(Some(self.shut_down())),
            (_, "jess/checked") => {
                self.needs_search = true;
                self.look_at_disk();
                self.waiting.push(id.clone());
                return Ok(None);
            }
            (_, "workspace/textDocumentContent") => return builtin_text(&parameters).map(Some),
            (_, "textDocument/codeAction") => return Ok(Some(self.quick_fixes(read(parameters)?))),
            (_, "textDocument/inlayHint") => {
                let InlayHintParams { text_document, range, .. } = read(parameters)?;
                (text_document.uri, Question::Hints(range))
            }
            (_, "textDocument/hover") => at_position(parameters, Question::Hover)?,
            (_, "textDocument/completion") => at_position(parameters, Question::Completion)?,
            (_, "textDocument/definition") => at_position(parameters, Question::Definition)?,
            _ => return Err((ErrorCode::MethodNotFound, format!("there is no method {method}"))),
        };
        let responses = self.queue.ask(id.clone(), &uri, question, &self.documents);
        self.respond(responses);
        Ok(None)
    }

    /// It picks out what it needs, so that a capability which it does not know cannot make it fail.
    fn initialize(&mut self, parameters: &Value) -> Value {
        let folders = parameters["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let uris = folders.chain([&parameters["rootUri"]]).filter_map(Value::as_str);
        self.folders = uris.filter_map(|text| uri::to_path(&text.into())).collect();
        (self.client, self.phase) = (parameters["capabilities"].clone(), Phase::Serving);
        json!({
            "serverInfo": { "name": "jess", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "positionEncoding": "utf-16",
                "textDocumentSync": { "openClose": true, "change": FULL_SYNC, "save": true },
                "hoverProvider": true,
                "inlayHintProvider": true,
                "definitionProvider": true,
                "completionProvider": { "triggerCharacters": [".", "\"", "'"] },
                "codeActionProvider": { "codeActionKinds": ["quickfix"] },
                "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
            },
        })
    }

    fn shut_down(&mut self) -> Value {
        self.phase = Phase::ShutDown;
        self.schedule.cancel_all();
        let (dropped, waiting) = (self.queue.cancel_all(), std::mem::take(&mut self.waiting));
        self.respond(dropped.into_iter().chain(waiting.into_iter().map(|id| Response::new_ok(id, ()))));
        Value::Null
    }

    fn quick_fixes(&self, CodeActionParams { text_document, range, context, .. }: CodeActionParams) -> Value {
        let is_wanted = context.only.is_none_or(|kinds| kinds.contains(&lsp_types::CodeActionKind::QuickFix));
        json!(if is_wanted { self.schedule.quick_fixes(&text_document.uri, range) } else { Vec::new() })
    }
}

fn read<T: serde::de::DeserializeOwned>(parameters: Value) -> Result<T, Refusal> {
    from_value(parameters).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))
}

fn at_position(parameters: Value, question: fn(lsp_types::Position) -> Question) -> Result<(Uri, Question), Refusal> {
    let TextDocumentPositionParams { text_document, position } = read(parameters)?;
    Ok((text_document.uri, question(position)))
}

fn builtin_text(parameters: &Value) -> Result<Value, Refusal> {
    let wanted = parameters["uri"].as_str().and_then(|uri| uri.strip_prefix(BUILTIN_URI)).unwrap_or_default();
    let found = builtin_modules().find(|(name, _)| name == wanted.trim_start_matches('/'));
    let (_, text) = found.ok_or_else(|| (ErrorCode::InvalidParams, "no built-in module has this URI".to_owned()))?;
    Ok(json!({ "text": text }))
}
