//! The changes of usage that a frame implies. They are for inspection: a backend's own API places
//! the barriers.

use super::cells::Cells;
use super::{CompiledGraph, Part, Pass, Read, ReadKind, Residency, ResourceId, WriteKind};

macro_rules! usages {
    ($($(#[$doc:meta])* $usage:ident = $name:literal,)*) => {
        /// The state that a resource is in while it is used.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Usage { $($(#[$doc])* $usage),* }

        impl Usage {
            /// Every usage.
            pub const ALL: &[Self] = &[$(Self::$usage),*];

            /// Its name in scripts and dumps.
            pub fn name(self) -> &'static str {
                match self { $(Self::$usage => $name),* }
            }
        }
    };
}

usages! {
    /// Sampled or loaded as a texture.
    Sampled = "sampled",
    /// A colour or resolve attachment.
    ColorAttachment = "colorAttachment",
    /// A depth attachment that is written.
    DepthAttachment = "depthAttachment",
    /// A depth attachment that is only tested, and may be sampled too.
    DepthRead = "depthRead",
    /// A buffer that is only loaded.
    StorageRead = "storageRead",
    /// A texture or buffer that is stored to.
    Storage = "storage",
    /// The counts of an indirect pass. The pass may load them too.
    Indirect = "indirect",
    /// The indices of a draw pass. The pass may load them too.
    Indices = "indices",
    /// Copied from.
    CopySource = "copySource",
    /// Copied to.
    CopyDestination = "copyDestination",
    /// Shown by the host.
    Present = "present",
}

/// A resource going from one usage to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Transition {
    /// The resource.
    pub resource: ResourceId,
    /// The mip and layer that the new use names.
    pub part: Part,
    /// `None` where it held nothing, or the host did not say.
    pub from: Option<Usage>,
    /// What it is needed for.
    pub to: Usage,
}

/// The transitions of a steady frame.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Transitions {
    /// Those just before each pass of the compiled order.
    pub passes: Vec<Vec<Transition>>,
    /// Those that follow the last pass: copies into history, and imports' final usages.
    pub finish: Vec<Transition>,
}

/// One use: the resource, the part that the pass names, the part that it really touches, and its purpose.
type Use = (ResourceId, Part, Part, Usage);

impl CompiledGraph {
    /// Every change of usage in a frame that follows another like it.
    pub fn transitions(&self) -> Transitions {
        let cells = Cells::new(self.graph());
        let mut states = vec![None; cells.len()];
        self.run_frame(&cells, &mut states);
        self.run_frame(&cells, &mut states)
    }

    fn run_frame(&self, cells: &Cells, states: &mut [Option<Usage>]) -> Transitions {
        let graph = self.graph();
        for (id, resource) in graph.resources() {
            if matches!(resource.residency, Residency::Transient | Residency::Imported) {
                cells.of(id, Part::default()).for_each(|(cell, _)| states[cell] = resource.initial_usage);
            }
        }
        let mut apply = |uses: Vec<Use>| {
            let mut transitions = Vec::new();
            for (resource, part, footprint, to) in uses {
                let start = transitions.len();
                for (cell, _) in cells.of(resource, footprint) {
                    let transition = Transition { resource, part, from: states[cell].replace(to), to };
                    if transition.from != Some(to) && !transitions[start..].contains(&transition) {
                        transitions.push(transition);
                    }
                }
            }
            transitions
        };
        let passes = self.order().iter().map(|&pass| apply(uses(&graph[pass]))).collect();
        Transitions { passes, finish: apply(self.closing_uses()) }
    }

    fn closing_uses(&self) -> Vec<Use> {
        let used = || self.graph().resources().filter(|(id, _)| self.lifetime(*id).is_some());
        let copies = used().filter_map(|(id, resource)| Some((resource.history_of?, id)));
        let copies = copies.flat_map(|(from, to)| [(from, Usage::CopySource), (to, Usage::CopyDestination)]);
        let handed_back = used().filter_map(|(id, resource)| Some((id, resource.final_usage?)));
        copies.chain(handed_back).map(|(id, usage)| (id, Part::default(), Part::default(), usage)).collect()
    }
}

fn uses(pass: &Pass) -> Vec<Use> {
    let also = |read: &Read, kind| pass.reads.iter().any(|other| other.resource == read.resource && other.kind == kind);
    let reads = pass.reads.iter().map(|read| {
        let usage = match read.kind {
            ReadKind::DepthTexture if also(read, ReadKind::DepthTest) => Usage::DepthRead,
            ReadKind::Buffer if also(read, ReadKind::Indirect) => Usage::Indirect,
            ReadKind::Buffer if also(read, ReadKind::Indices) => Usage::Indices,
            ReadKind::Texture | ReadKind::DepthTexture => Usage::Sampled,
            ReadKind::DepthTest => Usage::DepthRead,
            ReadKind::Buffer => Usage::StorageRead,
            ReadKind::Indirect => Usage::Indirect,
            ReadKind::Indices => Usage::Indices,
            ReadKind::Copy => Usage::CopySource,
        };
        (read.resource, read.part, read.footprint(), usage)
    });
    let writes = pass.writes.iter().map(|write| {
        let usage = match write.kind {
            WriteKind::Color | WriteKind::Resolve => Usage::ColorAttachment,
            WriteKind::Depth => Usage::DepthAttachment,
            WriteKind::Storage => Usage::Storage,
            WriteKind::Copy => Usage::CopyDestination,
        };
        (write.resource, write.part, write.footprint(), usage)
    });
    reads.chain(writes).collect()
}
