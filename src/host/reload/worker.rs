//! The thread that builds, and the messages that pass to and from it.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use super::builder::Builder;
use super::watch::Save;
use crate::gpu::{Gpu, Prepared};
use crate::host::Staging;
use crate::host::scene_view::Stage;
use crate::load::{Counters, Loaded, Recipe};
use crate::scene::{Model, Progress, Scene};
use crate::source::Diagnostics;

pub(in crate::host) enum Order {
    /// With `strict`, settings that name nothing are errors, until a build has accepted them.
    Build {
        recipe: Recipe,
        strict: bool,
    },
    /// Treats every file of the technique as changed.
    Forget,
    /// The viewport that later builds are for.
    Resize([u32; 2]),
    OpenScene(Staging),
    /// A scene that comes from no file.
    UseScene(Scene),
    Watch(Box<dyn Fn() + Send>),
    ShowProgress(Box<dyn Fn(Progress) + Send + Sync>),
    Saved(Save),
    /// Dropped once every earlier order has its outcome.
    Finish(Sender<()>),
    Stop,
}

pub(in crate::host) struct Outcome {
    /// When the save or the order came.
    pub started: Instant,
    pub product: Product,
    pub pipelines_built: u64,
    pub printed: Vec<String>,
    pub counters: Counters,
}

pub(in crate::host) enum Product {
    Technique(Result<Box<Ready>, Diagnostics>),
    Scene(Result<Box<NewScene>, Diagnostics>),
}

/// A technique that needs only to be swapped in.
pub(in crate::host) struct Ready {
    pub loaded: Loaded,
    pub prepared: Prepared,
    /// The settings that a strict build accepted.
    pub accepted: Option<Vec<(String, String)>>,
}

pub(in crate::host) enum NewScene {
    Opened(Stage),
    Reloaded(Model),
}

/// Where orders are sent, by the host and by the watcher.
#[derive(Clone)]
pub(in crate::host) struct Inbox {
    orders: Sender<Order>,
    unfinished: Arc<AtomicUsize>,
    /// The saves of scripts that have been sent and not yet received.
    pub waiting_saves: Arc<AtomicUsize>,
}

impl Inbox {
    pub fn send(&self, order: Order) {
        self.unfinished.fetch_add(usize::from(order.builds()), Ordering::SeqCst);
        self.waiting_saves.fetch_add(usize::from(order.saves_script()), Ordering::SeqCst);
        // The thread ends only when its host does.
        self.orders.send(order).ok();
    }

    pub fn received(&self, order: &Order) {
        self.waiting_saves.fetch_sub(usize::from(order.saves_script()), Ordering::SeqCst);
    }

    pub fn has_waiting_save(&self) -> bool {
        self.waiting_saves.load(Ordering::SeqCst) > 0
    }

    pub fn finished(&self, orders: usize) {
        self.unfinished.fetch_sub(orders, Ordering::SeqCst);
    }
}

impl Order {
    pub fn builds(&self) -> bool {
        matches!(self, Self::Build { .. } | Self::OpenScene(_) | Self::Saved(_))
    }

    fn saves_script(&self) -> bool {
        let is_script = |file: &PathBuf| file.extension().is_some_and(|end| end == "jsl" || end == "luau");
        matches!(self, Self::Saved(save) if save.files.iter().any(is_script))
    }
}

/// The device, which the thread holds only while it uses it. A driver may crash if the process ends
/// during a call, so a host that ends takes the device back, but need not wait for a slow script.
#[derive(Clone)]
pub(in crate::host) struct Lease(Arc<Mutex<Option<Gpu>>>);

impl Lease {
    pub fn lock(&self) -> MutexGuard<'_, Option<Gpu>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The host's end.
pub(in crate::host) struct Worker {
    inbox: Inbox,
    outcomes: Receiver<Outcome>,
    lease: Lease,
}

impl Worker {
    pub fn spawn(gpu: &Gpu, recipe: Recipe, scene: Scene) -> Self {
        let ((orders, received), (results, outcomes)) = (mpsc::channel(), mpsc::channel());
        let inbox = Inbox { orders, unfinished: Arc::default(), waiting_saves: Arc::default() };
        let lease = Lease(Arc::new(Mutex::new(Some(gpu.clone()))));
        let (own_inbox, own_lease, capabilities) = (inbox.clone(), lease.clone(), gpu.capabilities().clone());
        std::thread::spawn(move || {
            Builder::new(capabilities, recipe, scene, own_lease, own_inbox, results).serve(&received);
        });
        Self { inbox, outcomes, lease }
    }

    pub fn send(&self, order: Order) {
        self.inbox.send(order);
    }

    /// Blocks until every order so far has its outcome.
    pub fn finish(&self) {
        let (token, dropped) = mpsc::channel();
        self.send(Order::Finish(token));
        dropped.recv().ok();
    }

    pub fn is_busy(&self) -> bool {
        self.inbox.unfinished.load(Ordering::SeqCst) > 0
    }

    pub fn take(&self) -> Option<Outcome> {
        self.outcomes.try_recv().ok()
    }

    /// Outcomes that were prepared for the old device are dropped, but scenes need none.
    pub fn set_gpu(&self, gpu: &Gpu) -> Vec<Outcome> {
        let mut lease = self.lease.lock();
        *lease = Some(gpu.clone());
        self.outcomes.try_iter().filter(|outcome| matches!(outcome.product, Product::Scene(_))).collect()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.send(Order::Stop);
        self.lease.lock().take();
    }
}
