//! What makes a resource or a pass wrong on its own.

use std::collections::HashMap;

use super::GraphErrorKind as Kind;
use super::{
    BufferCount, GraphError, LoadOp, Part, Pass, PassKind, Queue, ReadKind, RenderGraph, Residency, Resource,
    ResourceId, Storage, TargetDescription, TargetShape, TargetSize, WriteKind,
};
use crate::source::SourceOrigin;

/// The mips of the widest texture that any device has.
const MOST_MIPS: u32 = 16;

impl Resource {
    /// Rejects a resource that no graph could take.
    pub(crate) fn check(&self) -> Result<(), GraphError> {
        self.fault().map_or(Ok(()), |kind| Err(kind.at(self.origin.clone())))
    }

    fn fault(&self) -> Option<Kind> {
        let name = self.name.clone();
        match self.storage {
            _ if name.is_empty() => Some(Kind::EmptyResourceName),
            _ if self.residency == Residency::History && self.history_of.is_none() => {
                Some(Kind::HistoryWithoutSource { resource: name })
            }
            Storage::Target(TargetDescription { format, .. })
                if self.wants_depth == Some(false) && format.is_depth() =>
            {
                Some(Kind::DepthFormatOnRenderTarget { target: name, format })
            }
            Storage::Target(TargetDescription { format, .. })
                if self.wants_depth == Some(true) && !format.is_depth() =>
            {
                Some(Kind::ColorFormatOnDepthTarget { target: name, format })
            }
            Storage::Target(description) => target_fault(name, &description),
            Storage::Buffer(buffer) => {
                let (BufferCount::Fixed(count)
                | BufferCount::PerTexel { times: count, .. }
                | BufferCount::PerRow { times: count, .. }) = buffer.count;
                (count == 0 || buffer.stride == 0).then_some(Kind::ZeroSize { resource: name, is: "buffer" })
            }
        }
    }
}

fn target_fault(target: String, description: &TargetDescription) -> Option<Kind> {
    match description.size {
        TargetSize::Viewport(scale) | TargetSize::Tiles(scale, _) | TargetSize::Mip(scale, ..)
            if !(scale.is_finite() && scale > 0.0) =>
        {
            Some(Kind::InvalidScale { target, scale })
        }
        TargetSize::Absolute(0, _) | TargetSize::Absolute(_, 0) | TargetSize::Tiles(_, 0) => {
            Some(Kind::ZeroSize { resource: target, is: "target" })
        }
        _ if description.shape.depth() == 0 => Some(Kind::ZeroSize { resource: target, is: "target" }),
        _ => shape_fault(description).map(|reason| Kind::InvalidDescription { target, reason }),
    }
}

fn shape_fault(&TargetDescription { format, size, shape, mips, samples, .. }: &TargetDescription) -> Option<String> {
    let most_mips = match (size, shape) {
        (TargetSize::Absolute(width, height), TargetShape::Volume(depth)) => width.max(height).max(depth).ilog2() + 1,
        (TargetSize::Absolute(width, height), _) => width.max(height).ilog2() + 1,
        (TargetSize::Viewport(_) | TargetSize::Tiles(..) | TargetSize::Mip(..), _) => MOST_MIPS,
    };
    let square = matches!(size, TargetSize::Absolute(width, height) if width == height);
    Some(match shape {
        _ if !(1..=most_mips).contains(&mips) => format!("has {mips} mips: expected 1 to {most_mips}"),
        _ if !samples.is_power_of_two() => format!("has {samples} samples: expected a power of two, such as 4"),
        _ if samples > 1 && (mips > 1 || shape != TargetShape::Flat) => {
            "is multisampled, so it cannot have mips, layers or depth".to_owned()
        }
        TargetShape::Cube if !square => format!("is a cube of size {size}: expected a square size in pixels"),
        TargetShape::Volume(_) if format.is_depth() => "holds depth, so it cannot be 3D".to_owned(),
        _ => return None,
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Read(ReadKind),
    Write(WriteKind),
}

impl Role {
    fn noun(self) -> &'static str {
        match self {
            Self::Read(ReadKind::Texture) => "a colour texture",
            Self::Read(ReadKind::DepthTexture) => "a depth texture",
            Self::Read(ReadKind::DepthTest) | Self::Write(WriteKind::Depth) => "a depth attachment",
            Self::Read(ReadKind::Buffer) => "a buffer",
            Self::Read(ReadKind::Indirect) => "indirect arguments",
            Self::Read(ReadKind::Indices) => "indices",
            Self::Read(ReadKind::Copy) | Self::Write(WriteKind::Copy) => "one side of a copy",
            Self::Write(WriteKind::Color) => "a colour attachment",
            Self::Write(WriteKind::Resolve) => "a resolve attachment",
            Self::Write(WriteKind::Storage) => "storage",
        }
    }

    fn is_depth_attachment(self) -> bool {
        matches!(self, Self::Read(ReadKind::DepthTest) | Self::Write(WriteKind::Depth))
    }

    fn is_attachment(self) -> bool {
        self.is_depth_attachment() || matches!(self, Self::Write(WriteKind::Color | WriteKind::Resolve))
    }

    fn fits(self, storage: &Storage) -> bool {
        match self {
            Self::Read(ReadKind::Texture) | Self::Write(WriteKind::Color | WriteKind::Resolve) => {
                storage.target().is_some() && !storage.is_depth()
            }
            Self::Read(ReadKind::DepthTexture | ReadKind::DepthTest) | Self::Write(WriteKind::Depth) => {
                storage.is_depth()
            }
            Self::Read(ReadKind::Buffer | ReadKind::Indirect | ReadKind::Indices) => {
                matches!(storage, Storage::Buffer(_))
            }
            Self::Write(WriteKind::Storage) => !storage.is_depth(),
            Self::Read(ReadKind::Copy) | Self::Write(WriteKind::Copy) => true,
        }
    }

    fn fits_pass(self, kind: PassKind) -> bool {
        let copies = matches!(self, Self::Read(ReadKind::Copy) | Self::Write(WriteKind::Copy));
        copies == (kind == PassKind::Copy) && (!self.is_attachment() || kind.queue() == Queue::Graphics)
    }
}

/// A read or a write.
struct ResourceUse<'a> {
    id: ResourceId,
    resource: &'a Resource,
    role: Role,
    part: Part,
    footprint: Part,
    after: Option<&'a str>,
    load: Option<LoadOp>,
    origin: &'a Option<SourceOrigin>,
}

impl ResourceUse<'_> {
    fn label(&self) -> String {
        format!("{}{}", self.resource.name, self.part)
    }
}

pub(super) fn pass(graph: &RenderGraph, pass: &Pass) -> Result<(), GraphError> {
    let fault = match pass {
        _ if pass.name.is_empty() => Some(Kind::EmptyPassName),
        _ if pass.owner.is_empty() => Some(Kind::EmptyOwner { pass: pass.name.clone() }),
        _ if pass.writes.is_empty() => Some(Kind::NoWrites { pass: pass.name.clone() }),
        _ if pass.resources().any(|id| graph.get(id).is_none()) => {
            Some(Kind::ForeignResource { user: format!("pass \"{}\"", pass.name) })
        }
        _ => None,
    };
    if let Some(kind) = fault {
        return Err(kind.at(pass.origin.clone()));
    }
    let accesses = accesses(graph, pass);
    accesses.iter().try_for_each(|access| alone(pass, access))?;
    overlaps(pass, &accesses)?;
    attachments(pass, &accesses)
}

fn accesses<'a>(graph: &'a RenderGraph, pass: &'a Pass) -> Vec<ResourceUse<'a>> {
    let writes = pass.writes.iter().map(|write| ResourceUse {
        id: write.resource,
        resource: &graph[write.resource],
        role: Role::Write(write.kind),
        part: write.part,
        footprint: write.footprint(),
        after: None,
        load: Some(write.load),
        origin: &write.origin,
    });
    let reads = pass.reads.iter().map(|read| ResourceUse {
        id: read.resource,
        resource: &graph[read.resource],
        role: Role::Read(read.kind),
        part: read.part,
        footprint: read.footprint(),
        after: read.after.as_deref(),
        load: None,
        origin: &read.origin,
    });
    writes.chain(reads).collect()
}

fn alone(user: &Pass, access: &ResourceUse) -> Result<(), GraphError> {
    let (storage, used_as) = (&access.resource.storage, access.role.noun());
    let exists = storage.target().map_or(access.part == Part::default(), |target| target.contains(access.part));
    let (pass, resource) = (user.name.clone(), access.label());
    let kind = match access.load {
        _ if !access.role.fits(storage) => Kind::WrongKind { pass, resource, is: storage.noun(), used_as },
        _ if !access.role.fits_pass(user.kind) => Kind::WrongPassKind { pass, kind: user.kind.name(), used_as },
        _ if !exists => Kind::MissingPart { pass, resource },
        Some(_) if access.resource.residency == Residency::History => Kind::HistoryWritten { pass, resource },
        Some(LoadOp::Clear(value)) if !storage.target().is_some_and(|target| value.fits(target.format)) => {
            let holds = storage.target().map_or("a buffer".to_owned(), |target| target.format.to_string());
            Kind::ClearMismatch { pass, resource, value, holds }
        }
        _ => return Ok(()),
    };
    Err(kind.at(user.place(access.origin)).with_related(access.resource.origin.clone(), "declared here"))
}

fn overlaps(user: &Pass, accesses: &[ResourceUse]) -> Result<(), GraphError> {
    let mut seen: HashMap<ResourceId, Vec<&ResourceUse>> = HashMap::new();
    for access in accesses {
        let earlier = seen.entry(access.id).or_default();
        if let Some(first) = earlier.iter().find(|first| conflict(first, access)) {
            let (pass, resource) = (user.name.clone(), access.label());
            let (kind, note) = match (first.role, access.role) {
                (Role::Write(_), Role::Read(_)) => (Kind::Feedback { pass, resource }, "written here"),
                _ => (Kind::UsedTwice { pass, resource }, "also used here"),
            };
            let (origin, other) = (user.place(access.origin), user.place(first.origin));
            return Err(kind
                .at(origin.clone())
                .with_related(other.filter(|other| Some(other) != origin.as_ref()), note));
        }
        earlier.push(access);
    }
    Ok(())
}

/// Writes come first, so `second` is a write only if `first` is.
fn conflict(first: &ResourceUse, second: &ResourceUse) -> bool {
    // The slices of a volume's mip are one piece of memory to the GPU.
    let volume = first.resource.storage.target().is_some_and(|target| matches!(target.shape, TargetShape::Volume(_)));
    let reach = |access: &ResourceUse| if volume { Part { layer: None, ..access.footprint } } else { access.footprint };
    match first.role {
        Role::Write(_) => reach(first).overlaps(reach(second)),
        Role::Read(_) => (first.role, first.part, first.after) == (second.role, second.part, second.after),
    }
}

fn attachments(user: &Pass, accesses: &[ResourceUse]) -> Result<(), GraphError> {
    if let Some(second) = accesses.iter().filter(|access| access.role.is_depth_attachment()).nth(1) {
        return Err(Kind::MultipleDepthAttachments { pass: user.name.clone() }.at(user.place(second.origin)));
    }
    let attached = accesses.iter().filter(|access| access.role.is_attachment());
    let mut targets = attached.filter_map(|access| Some((access, access.resource.storage.target()?)));
    let Some((first, first_target)) = targets.next() else { return Ok(()) };
    for (second, target) in targets {
        let mip = |access: &ResourceUse| access.part.mip.unwrap_or(0);
        let resolves = [first.role, second.role].contains(&Role::Write(WriteKind::Resolve));
        let pass = user.name.clone();
        let kind = if !first_target.matches_size(mip(first), target, mip(second)) {
            let side = |access: &ResourceUse, size| match mip(access) {
                0 => format!("\"{}\" ({size})", access.label()),
                mip => format!("\"{}\" ({size} over {})", access.label(), 1u64 << mip),
            };
            let (first, second) = (side(first, first_target.size), side(second, target.size));
            Kind::AttachmentSizeMismatch { pass, first, second }
        } else if !resolves && first_target.samples != target.samples {
            let side = |access: &ResourceUse, samples| format!("\"{}\" ({samples})", access.label());
            let (first, second) = (side(first, first_target.samples), side(second, target.samples));
            Kind::AttachmentSampleMismatch { pass, first, second }
        } else {
            continue;
        };
        return Err([first, second].into_iter().fold(kind.at(user.origin.clone()), |error, access| {
            error.with_related(access.resource.origin.clone(), format!("\"{}\" is declared here", access.resource.name))
        }));
    }
    Ok(())
}
