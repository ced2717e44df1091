//! Answers questions one at a time, so that those about one text share its runs.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use lsp_server::{ErrorCode, RequestId, Response};
use lsp_types::{Position, Range, Uri};
use serde_json::{Value, json};

use super::completion::Completion;
use super::insight::Insight;
use super::{definition, hints, hover};
use crate::lsp::check::Schedule;
use crate::lsp::documents::{Document, Documents};
use crate::lsp::job::Job;
use crate::lsp::settings::Settings;

/// How much CPU time a script gets to answer a question. What it has shown by then is used.
const TIME_LIMIT: Duration = Duration::from_secs(2);
/// How many jobs there may be at once. All but one have been cancelled, and have not stopped yet.
const MOST_RUNNING: usize = 3;

#[derive(Clone, Copy)]
pub(in crate::lsp) enum Question {
    Hover(Position),
    Hints(Range),
    Completion(Position),
    Definition(Position),
}

pub(in crate::lsp) struct Answer {
    result: Value,
    /// Something to tell the user.
    pub advice: Option<String>,
    /// What was learnt on the way, as the runs showed it and with its gaps filled.
    learnt: Option<(Arc<Insight>, Arc<Insight>)>,
}

struct Asked {
    id: RequestId,
    document: Arc<Document>,
    question: Question,
    /// It holds the documents as they were when the question was asked.
    job: Job,
}

#[derive(Clone, Default)]
struct Known {
    /// It is dropped at any change to any file.
    current: Option<Arc<Insight>>,
    /// The best so far, to fall back on while the text has errors.
    earlier: Option<Arc<Insight>>,
}

pub(in crate::lsp) struct Queue {
    settings: Arc<Settings>,
    waiting: VecDeque<Asked>,
    /// The question being answered, with the number of its job.
    current: Option<(u64, Asked)>,
    /// Whether any file has changed since that question was asked.
    is_outdated: bool,
    started: u64,
    running: usize,
    known: HashMap<Uri, Known>,
}

impl Queue {
    pub fn new(settings: &Settings) -> Self {
        let mut settings = settings.clone();
        settings.scripts.limits.time = settings.scripts.limits.time.min(TIME_LIMIT);
        let (waiting, current, is_outdated, started, running, known) = Default::default();
        Self { settings: Arc::new(settings), waiting, current, is_outdated, started, running, known }
    }

    /// Gives the responses that are due at once. A new completion replaces the older ones.
    pub fn ask(&mut self, id: RequestId, uri: &Uri, question: Question, documents: &Documents) -> Vec<Response> {
        let fits = |document: &&Arc<Document>| document.text.content.len() <= self.settings.scripts.limits.source_bytes;
        let Some(document) = documents.get(uri).filter(fits) else { return vec![Response::new_ok(id, ())] };
        let replaced =
            self.drop_if(ErrorCode::ContentModified, |asked| question.completes() && asked.question.completes());
        self.waiting.push_back(Asked {
            id,
            document: document.clone(),
            question,
            job: Job::new(&self.settings, documents),
        });
        replaced
    }

    pub fn cancel(&mut self, id: &RequestId) -> Vec<Response> {
        self.drop_if(ErrorCode::RequestCanceled, |asked| asked.id == *id)
    }

    pub fn cancel_all(&mut self) -> Vec<Response> {
        self.drop_if(ErrorCode::RequestCanceled, |_| true)
    }

    /// Takes in that a file has changed. If that is an open document, the questions about its old text are dropped.
    /// A completion goes on, since the editor narrows its list by what has been typed since.
    pub fn changed(&mut self, uri: Option<&Uri>, documents: &Documents) -> Vec<Response> {
        self.is_outdated = true;
        self.known.retain(|uri, _| documents.get(uri).is_some());
        self.known.values_mut().for_each(|known| known.current = None);
        for asked in self.waiting.iter_mut().filter(|asked| !asked.question.completes()) {
            asked.job = Job::new(&self.settings, documents);
        }
        self.drop_if(ErrorCode::ContentModified, |asked| {
            Some(&asked.document.uri) == uri
                && (!asked.question.completes() || documents.get(&asked.document.uri).is_none())
        })
    }

    fn drop_if(&mut self, code: ErrorCode, is_dropped: impl Fn(&Asked) -> bool) -> Vec<Response> {
        let current = self.current.take_if(|(_, asked)| is_dropped(asked)).map(|(_, asked)| asked);
        let (dropped, kept): (VecDeque<_>, _) = std::mem::take(&mut self.waiting).into_iter().partition(&is_dropped);
        self.waiting = kept;
        let refuse = |asked: Asked| {
            asked.job.cancel();
            Response::new_err(asked.id, code as i32, "the request is out of date".into())
        };
        current.into_iter().chain(dropped).map(refuse).collect()
    }

    /// Starts on the next question, if it is time to. `done` gets the number of the job, and its answer.
    pub fn start(&mut self, schedule: &Schedule, done: impl FnOnce(u64, Option<Answer>) + Send + 'static) {
        if self.current.is_some() || self.running >= MOST_RUNNING {
            return;
        }
        // A document's first question waits until it is known which files require it. Editors ask for hints after
        // every edit, and those wait for its diagnostics.
        let is_due = |asked: &Asked| {
            let gives_way = matches!(asked.question, Question::Hints(_)) && schedule.has_head_start();
            schedule.dependents.contains_key(&asked.document.key) && !gives_way
        };
        let position = self.waiting.iter().position(is_due);
        let Some(asked) = position.and_then(|position| self.waiting.remove(position)) else { return };
        let (document, question) = (asked.document.clone(), asked.question);
        let (entries, known) = (schedule.entries_for(&document.key), self.known.get(&document.uri).cloned());
        self.started += 1;
        let number = self.started;
        let work = move |job: &Job| answer(job, &document, &entries, known.unwrap_or_default(), question);
        asked.job.spawn(work, move |answer| done(number, answer));
        (self.current, self.is_outdated, self.running) = (Some((number, asked)), false, self.running + 1);
    }

    /// Takes the answer of a job, which has none if it panicked. There is no response if the question was dropped.
    pub fn finish(&mut self, number: u64, answer: Option<Answer>) -> Option<Response> {
        self.running -= 1;
        let (_, Asked { id, document, .. }) = self.current.take_if(|current| current.0 == number)?;
        let Some(Answer { result, learnt, .. }) = answer else {
            return Some(Response::new_err(id, ErrorCode::InternalError as i32, "this is a bug in jess".into()));
        };
        if let Some((shown, filled)) = learnt {
            let known = self.known.entry(document.uri.clone()).or_default();
            known.current = Some(filled).filter(|_| !self.is_outdated);
            let is_no_worse = !shown.has_errors || known.earlier.as_ref().is_none_or(|earlier| earlier.has_errors);
            if is_no_worse && !shown.facts.is_empty() {
                known.earlier = Some(shown);
            }
        }
        Some(Response::new_ok(id, result))
    }
}

impl Question {
    fn completes(self) -> bool {
        matches!(self, Self::Completion(_))
    }
}

fn answer(job: &Job, document: &Document, entries: &[PathBuf], known: Known, question: Question) -> Answer {
    let (text, mut learnt, mut advice) = (&document.text, None, None);
    let mut insight = || {
        known.current.clone().unwrap_or_else(|| {
            let shown = Arc::new(Insight::gather(job, &document.key, entries, |_| false));
            let mut filled = shown.clone();
            if let Some(earlier) = known.earlier.as_ref().filter(|_| shown.has_errors) {
                Arc::make_mut(&mut filled).fill_from(earlier);
            }
            learnt = Some((shown, filled.clone()));
            filled
        })
    };
    let result = match question {
        Question::Hover(position) => json!(hover::hover(&insight(), text, text.byte(position))),
        Question::Hints(range) => json!(hints::hints(&insight(), text, text.byte(range.start)..text.byte(range.end))),
        Question::Completion(position) => {
            json!(Completion { job, document, entries, earlier: known.earlier.as_deref() }.at(text.byte(position)))
        }
        Question::Definition(position) => {
            let found = definition::definition(job, document, text.byte(position), insight);
            json!(found.map_err(|words| advice = Some(words)).ok().filter(|found| !found.is_empty()))
        }
    };
    Answer { result, advice, learnt }
}
