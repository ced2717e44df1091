//! Gives each allocation of a plan one real texture or buffer, at one viewport size.

#[cfg(feature = "viewer")]
pub(in crate::gpu) mod snapshot;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{Memory, MemoryRequest, transfer};
use crate::gpu::device::{Batches, Device};
use crate::plan::{Plan, PlanResource, ResourceKind, Transfer};
use crate::render::{Part, Residency, Usages};
use crate::source::Diagnostic;

/// The most memory kept from earlier plans and sizes, in case one of them returns.
const SPARE_BYTES: u64 = 256 << 20;
/// How many earlier plans and sizes that memory comes from.
const SPARE_GENERATIONS: u32 = 2;

/// The GPU memory of a plan at its current size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryUse {
    /// The transient targets and buffers, as they share memory.
    pub transient_bytes: u64,
    /// The same if each had memory of its own.
    pub transient_bytes_unaliased: u64,
    /// All targets and buffers, with the images and the scene.
    pub total_bytes: u64,
}

impl MemoryUse {
    /// That of the plan's resources alone.
    pub(crate) fn of_plan(plan: &Plan, viewport: [u32; 2]) -> Self {
        let (mut memory, mut counted) = (Self::default(), vec![false; plan.resources.len()]);
        for resource in &plan.resources {
            let unaliased = resource.kind.storage().bytes(viewport);
            let bytes = if std::mem::replace(&mut counted[resource.allocation], true) { 0 } else { unaliased };
            memory.total_bytes += bytes;
            if resource.residency == Residency::Transient {
                memory.transient_bytes += bytes;
                memory.transient_bytes_unaliased += unaliased;
            }
        }
        memory
    }
}

/// One piece of memory for each allocation of a plan.
pub(crate) struct Allocation {
    /// With the sizes that follow the scene set.
    pub plan: Arc<Plan>,
    pub viewport: [u32; 2],
    pieces: Vec<Piece>,
}

/// One texture or buffer, which transient resources take turns in.
struct Piece {
    /// The first resource that lives here.
    resource: usize,
    label: String,
    request: MemoryRequest,
    /// An import has none until a frame goes without the caller's texture.
    own: Option<Memory>,
    /// The caller's texture or buffer, which hides `own`.
    supplied: Option<Memory>,
    /// For a target that the plan fills, what it is filled with.
    first_contents: Option<Memory>,
}

/// What an allocation takes over from the one before it.
#[derive(Clone, Copy)]
pub(crate) enum Inherit<'a> {
    Nothing,
    /// The lasting resources themselves.
    Memory(&'a Allocation),
    /// Copies of them, which leaves the other free to go on.
    Copies(&'a Allocation),
}

impl Allocation {
    /// Allocates and initialises. `spare` lends transient memory, and is left as it was.
    pub fn new(
        device: &Device,
        plan: &Arc<Plan>,
        viewport: [u32; 2],
        inherit: Inherit<'_>,
        spare: &Spare,
    ) -> Result<Self, Diagnostic> {
        let mut allocation = Self { plan: Arc::clone(plan), viewport, pieces: pieces(device, plan, viewport) };
        let (earlier, takes_memory) = match inherit {
            Inherit::Nothing => (HashMap::new(), false),
            Inherit::Memory(earlier) => (earlier.lasting(plan), true),
            Inherit::Copies(earlier) => (earlier.lasting(plan), false),
        };
        let mut unused = spare.by_request();
        for piece in &mut allocation.pieces {
            let resource = &plan.resources[piece.resource];
            let predecessor = earlier
                .get(resource.name.as_str())
                .filter(|(kind, request, _)| **kind == resource.kind && request.has_shape_of(&piece.request));
            piece.own = match (resource.residency, predecessor) {
                (Residency::Transient, _) => match unused.get_mut(&piece.request).and_then(Vec::pop) {
                    Some(memory) => Some(memory.clone()),
                    None => Some(piece.create(device, resource)?),
                },
                (_, Some((_, request, memory))) if takes_memory && **request == piece.request => {
                    Some((*memory).clone())
                }
                (_, Some((_, _, memory))) => Some(piece.copy_of(device, resource, memory)?),
                (Residency::Imported | Residency::Scene, None) => None,
                (_, None) => Some(piece.initialised(device, resource)?),
            };
        }
        for transfer in plan.transfers() {
            if let &Transfer::Fill { buffer: filled } = transfer
                && let resource @ PlanResource { kind: ResourceKind::Target { .. }, .. } = &plan.resources[filled]
            {
                let piece = &mut allocation.pieces[resource.allocation];
                piece.first_contents = Some(piece.initialised(device, resource)?);
            }
        }
        Ok(allocation)
    }

    /// The resources whose contents pass on to `next`, by name. One that this plan writes and `next` only reads has
    /// to start again, or it would go on showing the work of a pass that is gone.
    fn lasting(&self, next: &Plan) -> HashMap<&str, (&ResourceKind, &MemoryRequest, &Memory)> {
        let only_read = next.resources.iter().zip(next.written()).filter(|(_, written)| !written);
        let only_read: HashSet<_> = only_read.map(|(resource, _)| &resource.name).collect();
        let (written, mut lasting) = (self.plan.written(), HashMap::new());
        for piece in &self.pieces {
            let resource = &self.plan.resources[piece.resource];
            let starts_again = written[piece.resource] && only_read.contains(&resource.name);
            if let Some(memory) = &piece.own
                && resource.residency != Residency::Transient
                && !starts_again
            {
                lasting.insert(resource.name.as_str(), (&resource.kind, &piece.request, memory));
            }
        }
        lasting
    }

    /// Gives each lasting resource that the plan writes the contents of its copy. One that has no copy yet is copied.
    pub fn rewind(&self, device: &Device, copies: &mut HashMap<u64, Memory>) -> Result<(), Diagnostic> {
        let (written, mut earlier) = (self.plan.written(), std::mem::take(copies));
        for piece in self.pieces.iter().filter(|piece| written[piece.resource]) {
            let resource = &self.plan.resources[piece.resource];
            let (Residency::Persistent | Residency::History, Some(memory)) = (resource.residency, &piece.own) else {
                continue;
            };
            let copy = match earlier.remove(&memory.id) {
                Some(copy) => {
                    device.run(&piece.label, |encoder| transfer::copy(encoder, &copy, memory, Part::default()))?;
                    copy
                }
                None => piece.copy_of(device, resource, memory)?,
            };
            copies.insert(memory.id, copy);
        }
        Ok(())
    }

    fn piece(&self, resource: usize) -> Option<&Piece> {
        self.pieces.get(self.plan.resources.get(resource)?.allocation)
    }

    /// Where a resource lives in this frame.
    pub fn memory(&self, resource: usize) -> Option<&Memory> {
        self.piece(resource).and_then(|piece| piece.supplied.as_ref().or(piece.own.as_ref()))
    }

    /// What a fill copies to a target.
    pub fn first_contents(&self, resource: usize) -> Option<&Memory> {
        self.piece(resource)?.first_contents.as_ref()
    }

    /// How many bytes an imported buffer is declared with. The caller's buffer may have more.
    pub fn imported_bytes(&self, resource: usize) -> Option<usize> {
        let resource = self.plan.resources.get(resource).filter(|it| it.residency == Residency::Imported)?;
        resource.kind.target().is_none().then(|| resource.kind.storage().bytes(self.viewport) as usize)
    }

    pub fn is_supplied(&self, resource: usize) -> bool {
        self.piece(resource).is_some_and(|piece| piece.supplied.is_some())
    }

    /// Puts an import in the caller's texture or buffer or, with `None`, in one of ours.
    pub fn supply(&mut self, device: &Device, resource: usize, memory: Option<Memory>) -> Result<(), Diagnostic> {
        let resource = &self.plan.resources[resource];
        let piece = &mut self.pieces[resource.allocation];
        if memory.is_none() && piece.own.is_none() {
            piece.own = Some(piece.create(device, resource)?);
        }
        piece.supplied = memory;
        Ok(())
    }
}

fn pieces(device: &Device, plan: &Plan, viewport: [u32; 2]) -> Vec<Piece> {
    let count = plan.resources.iter().map(|resource| resource.allocation + 1).max().unwrap_or(0);
    let mut tenants = vec![Vec::new(); count];
    plan.resources.iter().enumerate().for_each(|(index, resource)| tenants[resource.allocation].push(index));
    let piece = |tenants: &[usize]| {
        let resources = || tenants.iter().map(|&tenant| &plan.resources[tenant]);
        let first = resources().next()?;
        let any = |usage: fn(&Usages) -> bool| resources().any(|resource| usage(&resource.usages));
        // A resource that outlasts the frame may be read back, or copied for the next plan.
        let lasts = first.residency != Residency::Transient;
        let usages = Usages {
            sampled: any(|usages| usages.sampled),
            attachment: any(|usages| usages.attachment) || starts_cleared(first),
            storage: any(|usages| usages.storage),
            indirect: any(|usages| usages.indirect),
            indices: any(|usages| usages.indices),
            copy_source: lasts || any(|usages| usages.copy_source),
            copy_destination: lasts || any(|usages| usages.copy_destination),
        };
        let label = resources().map(|resource| resource.name.as_str()).collect::<Vec<_>>().join(" | ");
        let request = MemoryRequest::new(device, &first.kind, usages, viewport);
        Some(Piece { resource: tenants[0], label, request, own: None, supplied: None, first_contents: None })
    };
    tenants.iter().filter_map(|tenants| piece(tenants)).collect()
}

/// Whether a target starts as something other than the zeros that wgpu gives.
fn starts_cleared(resource: &PlanResource) -> bool {
    resource.residency == Residency::Persistent
        && matches!(resource.kind, ResourceKind::Target { clear, .. } if !transfer::is_zero(clear))
}

impl Piece {
    fn create(&self, device: &Device, resource: &PlanResource) -> Result<Memory, Diagnostic> {
        let create = || Memory::new(device, &self.label, &self.request);
        device.guard(format_args!("\"{}\"", resource.name), create).map_err(|error| error.at(resource.origin.clone()))
    }

    fn copy_of(&self, device: &Device, resource: &PlanResource, source: &Memory) -> Result<Memory, Diagnostic> {
        let memory = Memory { id: source.id, ..self.create(device, resource)? };
        device.run(&self.label, |encoder| transfer::copy(encoder, source, &memory, Part::default()))?;
        Ok(memory)
    }

    fn initialised(&self, device: &Device, resource: &PlanResource) -> Result<Memory, Diagnostic> {
        let memory = self.create(device, resource)?;
        match (&resource.kind, memory.target(), memory.buffer()) {
            (ResourceKind::Target { description, clear, data }, Some(target), _) => {
                if starts_cleared(resource) {
                    device.run(&self.label, |encoder| {
                        transfer::clear(
                            &mut Batches::new(device, encoder),
                            &self.label,
                            target,
                            Part::default(),
                            *clear,
                        )
                    })?;
                }
                if !data.is_empty() {
                    device.guard(&self.label, || transfer::write_texels(device, target, description, data))?;
                }
            }
            (ResourceKind::Buffer { data, .. }, _, Some(buffer))
                if matches!(resource.residency, Residency::Persistent | Residency::History) =>
            {
                device.guard(&self.label, || device.write_buffer(buffer, 0, transfer::fitted(data, buffer)))?;
            }
            _ => {}
        }
        Ok(memory)
    }
}

/// Transient memory of the current allocation and of a few before it. A reload, or going back to
/// an earlier option or size, finds its textures here.
#[derive(Default)]
pub(crate) struct Spare(Vec<SpareMemory>);

struct SpareMemory {
    request: MemoryRequest,
    memory: Memory,
    bytes: u64,
    /// How many allocations have been made since one last used it.
    age: u32,
}

impl Spare {
    fn by_request(&self) -> HashMap<&MemoryRequest, Vec<&Memory>> {
        let mut memories = HashMap::<_, Vec<_>>::new();
        self.0.iter().rev().for_each(|spare| memories.entry(&spare.request).or_default().push(&spare.memory));
        memories
    }

    /// Notes that `current` is now in use, and frees what is too old or too much.
    pub fn adopt(&mut self, current: &Allocation) {
        let in_use = current.pieces.iter().filter_map(|piece| {
            let resource = &current.plan.resources[piece.resource];
            let memory = piece.own.clone().filter(|_| resource.residency == Residency::Transient)?;
            let bytes = resource.kind.storage().bytes(current.viewport);
            Some(SpareMemory { request: piece.request.clone(), memory, bytes, age: 0 })
        });
        let earlier = std::mem::replace(&mut self.0, in_use.collect());
        let in_use: HashSet<_> = self.0.iter().map(|spare| spare.memory.id).collect();
        let mut kept = 0;
        for spare in earlier.into_iter().filter(|spare| !in_use.contains(&spare.memory.id)) {
            if spare.age < SPARE_GENERATIONS && kept + spare.bytes <= SPARE_BYTES {
                kept += spare.bytes;
                self.0.push(SpareMemory { age: spare.age + 1, ..spare });
            }
        }
    }
}
