//! The editor's notifications.

use std::path::PathBuf;

use lsp_server::Notification;
use lsp_types::{
    DidChangeTextDocumentParams, DidChangeWorkspaceFoldersParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams, TextDocumentContentChangeEvent, Uri, WorkspaceFolder,
};
use serde_json::{Value, from_value, json};

use super::{Phase, Server};
use crate::lsp::text::Text;
use crate::lsp::uri;

impl Server {
    pub(super) fn notification(&mut self, Notification { method, params }: Notification) {
        if self.phase == Phase::Serving
            && let Err(error) = self.heed(&method, params)
        {
            self.log(format!("{method} was skipped: {error}"));
        }
    }

    fn heed(&mut self, method: &str, parameters: Value) -> serde_json::Result<()> {
        match method {
            "initialized" => self.watch_files(),
            "textDocument/didOpen" => self.open(from_value(parameters)?),
            "textDocument/didChange" => self.change(from_value(parameters)?),
            "textDocument/didClose" => {
                let DidCloseTextDocumentParams { text_document } = from_value(parameters)?;
                let key = self.documents.close(&text_document.uri);
                self.changed(&text_document.uri, key);
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {
                self.needs_search = true;
                self.look_at_disk();
            }
            "workspace/didChangeWorkspaceFolders" => self.change_folders(from_value(parameters)?),
            "$/cancelRequest" => {
                let dropped = self.queue.cancel(&from_value(parameters["id"].clone())?);
                self.respond(dropped);
            }
            _ => {}
        }
        Ok(())
    }

    /// Asks to be told of new scripts, since one of them may require an open module.
    fn watch_files(&mut self) {
        if self.client_can("/workspace/didChangeWatchedFiles/dynamicRegistration") {
            let options = json!({ "watchers": [{ "globPattern": "**/*.{jsl,luau,lua}" }] });
            let registration =
                json!({ "id": "scripts", "method": "workspace/didChangeWatchedFiles", "registerOptions": options });
            self.send_request("client/registerCapability", json!({ "registrations": [registration] }));
        }
    }

    fn open(&mut self, DidOpenTextDocumentParams { text_document: item }: DidOpenTextDocumentParams) {
        let folder = self.folders.first().cloned().or_else(|| std::env::current_dir().ok()).unwrap_or_default();
        let key = self.documents.open(item.uri.clone(), item.version, &item.text, &folder);
        self.needs_search |= key.is_some();
        self.changed(&item.uri, key);
    }

    fn change(&mut self, DidChangeTextDocumentParams { text_document, content_changes }: DidChangeTextDocumentParams) {
        let apply = |text: Text, change| match change {
            TextDocumentContentChangeEvent::TextDocumentContentChangePartial(part) => {
                text.edited(part.range, &part.text)
            }
            TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument(whole) => Text::new(&whole.text),
        };
        let uri = text_document.text_document_identifier.uri;
        let key =
            self.documents.change(&uri, text_document.version, |text| content_changes.into_iter().fold(text, apply));
        self.changed(&uri, key);
    }

    /// A document that the server ignores has no key.
    fn changed(&mut self, uri: &Uri, key: Option<PathBuf>) {
        if let Some(key) = key {
            self.schedule.changed(&key);
            self.outdate_answers(Some(uri));
        }
    }

    fn change_folders(&mut self, DidChangeWorkspaceFoldersParams { event }: DidChangeWorkspaceFoldersParams) {
        let paths =
            |folders: &[WorkspaceFolder]| folders.iter().filter_map(|it| uri::to_path(&it.uri)).collect::<Vec<_>>();
        let removed = paths(&event.removed);
        self.folders.retain(|folder| !removed.contains(folder));
        self.folders.extend(paths(&event.added));
        self.needs_search = true;
    }
}
