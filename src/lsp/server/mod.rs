//! The loop that owns all state. It takes the editor's messages and the results of jobs, and starts further jobs.

mod notifications;
mod requests;

use std::collections::HashSet;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use lsp_server::{Message, Notification, Request, RequestId, Response};
use lsp_types::Uri;
use serde_json::{Value, json};

use super::ask::{Answer, Queue};
use super::check::{Found, Index, Published, Report, Schedule};
use super::documents::Documents;
use super::job::Job;
use super::settings::Settings;
use super::transport;
use crate::source::{Code, Diagnostic};

/// How often the files that runs have read are looked at. Not every editor reports changes to them.
const DISK_INTERVAL: Duration = Duration::from_secs(1);
/// How often the schedule is consulted while runs are waiting.
const BUSY_INTERVAL: Duration = Duration::from_millis(100);
/// The protocol's number for a message that informs.
const INFO: u8 = 3;

enum Event {
    /// A message, or why one was skipped.
    Message(Result<Message, String>),
    InputEnded(io::Result<()>),
    Checked(u64, Option<Report>),
    Searched(Option<(Index, Found)>),
    Answered(u64, Option<Answer>),
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    New,
    Serving,
    ShutDown,
}

struct Server {
    settings: Arc<Settings>,
    events: Sender<Event>,
    outbox: Vec<Message>,
    phase: Phase,
    /// The editor's capabilities.
    client: Value,
    folders: Vec<PathBuf>,
    documents: Documents,
    schedule: Schedule,
    published: Published,
    queue: Queue,
    /// It is away while a search is running.
    index: Option<Index>,
    needs_search: bool,
    /// Whether hints may have changed in a document that was not edited, for which the editor would not ask again.
    has_stale_hints: bool,
    /// The `jess/checked` requests that are waiting.
    waiting: Vec<RequestId>,
    /// The warnings that have been logged.
    logged: HashSet<String>,
    requests_sent: i32,
}

/// Speaks the protocol on stdin and stdout, until the editor says to exit or goes away.
pub(crate) fn serve(settings: Settings) -> Result<(), Diagnostic> {
    let (events, inbox) = mpsc::channel();
    let mut server = Server::new(settings, events.clone());
    std::thread::spawn(move || read_input(&events));
    let mut looked_at_disk = Instant::now();
    loop {
        let wait = if server.schedule.is_idle() { DISK_INTERVAL } else { BUSY_INTERVAL };
        // All that has arrived is taken in first, so that a burst of edits starts one run.
        let events: Vec<_> = inbox.recv_timeout(wait).into_iter().chain(inbox.try_iter()).collect();
        let outcome = events.into_iter().find_map(|event| server.take(event));
        if looked_at_disk.elapsed() >= DISK_INTERVAL {
            server.look_at_disk();
            looked_at_disk = Instant::now();
        }
        if server.phase == Phase::Serving && outcome.is_none() {
            server.advance();
        }
        let has_gone = server.outbox.drain(..).any(|message| message.write(&mut io::stdout().lock()).is_err());
        if let Some(outcome) = outcome.or(has_gone.then_some(Ok(()))) {
            return outcome;
        }
    }
}

fn read_input(events: &Sender<Event>) {
    let mut input = io::stdin().lock();
    let end = loop {
        match transport::read(&mut input) {
            Ok(Some(message)) => _ = events.send(Event::Message(message)),
            end => break end.map(drop),
        }
    };
    _ = events.send(Event::InputEnded(end));
}

impl Server {
    fn new(settings: Settings, events: Sender<Event>) -> Self {
        Self {
            queue: Queue::new(&settings),
            settings: Arc::new(settings),
            events,
            outbox: Vec::new(),
            phase: Phase::New,
            client: Value::Null,
            folders: Vec::new(),
            documents: Documents::default(),
            schedule: Schedule::default(),
            published: Published::default(),
            index: Some(Index::default()),
            needs_search: false,
            has_stale_hints: false,
            waiting: Vec::new(),
            logged: HashSet::new(),
            requests_sent: 0,
        }
    }

    /// Gives how the server ends, if it is to end now.
    fn take(&mut self, event: Event) -> Option<Result<(), Diagnostic>> {
        match event {
            Event::Message(Ok(Message::Request(request))) => self.request(request),
            Event::Message(Ok(Message::Notification(notification))) if notification.method == "exit" => {
                let error = Diagnostic::error(Code::Usage, "the editor said to exit before it said to shut down");
                return Some(if self.phase == Phase::ShutDown { Ok(()) } else { Err(error) });
            }
            Event::Message(Ok(Message::Notification(notification))) => self.notification(notification),
            Event::Message(Ok(Message::Response(_))) => {}
            Event::Message(Err(reason)) => self.log(format!("a message was skipped: {reason}")),
            Event::InputEnded(end) => {
                return Some(end.map_err(|error| {
                    Diagnostic::error(Code::Usage, format!("cannot read the editor's message: {error}"))
                        .with_help("jess lsp is for an editor to start: use jess check in a terminal")
                }));
            }
            Event::Checked(run, report) => self.schedule.finish(run, report),
            Event::Searched(result) => self.searched(result),
            Event::Answered(number, answer) => {
                if let Some(advice) = answer.as_ref().and_then(|answer| answer.advice.as_ref()) {
                    self.notify("window/showMessage", json!({ "type": INFO, "message": advice }));
                }
                let response = self.queue.finish(number, answer);
                self.respond(response);
            }
        }
        None
    }

    /// Publishes what is known, and starts the work that is due.
    fn advance(&mut self) {
        self.schedule.follow(&self.documents);
        let job = Job::new(&self.settings, &self.documents);
        if let Some((run, entry)) = self.schedule.start(&job) {
            let events = self.events.clone();
            job.spawn(
                move |job| Report::check(job, &entry),
                move |report| _ = events.send(Event::Checked(run, report)),
            );
        }
        if let Some(mut index) = self.index.take_if(|_| self.needs_search) {
            let (events, folders) = (self.events.clone(), self.folders.clone());
            let search = move |job: &Job| {
                let found = index.search(job, &folders);
                (index, found)
            };
            job.spawn(search, move |result| _ = events.send(Event::Searched(result)));
            self.needs_search = false;
        }
        let events = self.events.clone();
        self.queue.start(&self.schedule, move |number, answer| _ = events.send(Event::Answered(number, answer)));

        for change in self.published.update(&self.schedule, &self.documents) {
            self.notify("textDocument/publishDiagnostics", json!(change));
        }
        if self.schedule.is_idle() && self.index.is_some() {
            let waiting = std::mem::take(&mut self.waiting);
            self.respond(waiting.into_iter().map(|id| Response::new_ok(id, ())));
            if std::mem::take(&mut self.has_stale_hints) && self.client_can("/workspace/inlayHint/refreshSupport") {
                self.send_request("workspace/inlayHint/refresh", Value::Null);
            }
        }
    }

    fn searched(&mut self, result: Option<(Index, Found)>) {
        let (index, mut found) = result.unwrap_or_default();
        self.index = Some(index);
        // A document that was opened during this search is left to the next.
        for document in self.documents.all().filter(|_| !self.needs_search) {
            found.dependents.entry(document.key.clone()).or_default();
        }
        let old = std::mem::replace(&mut self.schedule.dependents, found.dependents);
        if old.iter().any(|(key, entries)| self.schedule.dependents.get(key).is_some_and(|new| new != entries)) {
            self.outdate_answers(None);
        }
        found.warnings.into_iter().for_each(|warning| self.log(warning));
    }

    fn look_at_disk(&mut self) {
        if self.schedule.look_at_disk() {
            self.needs_search = true;
            self.outdate_answers(None);
        }
    }

    /// `uri` is the document that has changed, unless it is a file on the disk that has.
    fn outdate_answers(&mut self, uri: Option<&Uri>) {
        self.has_stale_hints |= self.documents.all().any(|document| Some(&document.uri) != uri);
        let dropped = self.queue.changed(uri, &self.documents);
        self.respond(dropped);
    }

    fn client_can(&self, pointer: &str) -> bool {
        self.client.pointer(pointer) == Some(&Value::Bool(true))
    }

    fn respond(&mut self, responses: impl IntoIterator<Item = Response>) {
        self.outbox.extend(responses.into_iter().map(Message::from));
    }

    fn notify(&mut self, method: &str, parameters: Value) {
        self.outbox.push(Notification::new(method.into(), parameters).into());
    }

    fn send_request(&mut self, method: &str, parameters: Value) {
        self.requests_sent = self.requests_sent.wrapping_add(1);
        self.outbox.push(Request::new(self.requests_sent.into(), method.into(), parameters).into());
    }

    /// Writes a line to the editor's log of the server, unless it is there already.
    fn log(&mut self, message: String) {
        if self.logged.insert(message.clone()) {
            self.notify("window/logMessage", json!({ "type": INFO, "message": message }));
        }
    }
}
