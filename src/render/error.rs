//! Why a graph is rejected.

use std::fmt;

use super::{ClearValue, TargetFormat};
use crate::source::{Code, Diagnostic, SourceOrigin};

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident $({ $($field:ident: $ty:ty),* })? => ($($message:tt)*);)*) => {
        /// What is wrong with a graph. Fields hold the names that its author gave.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        #[allow(missing_docs)]
        pub enum GraphErrorKind { $($(#[$doc])* $kind $({ $($field: $ty),* })?),* }

        impl fmt::Display for GraphErrorKind {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self { $(Self::$kind $({ $($field),* })? => write!(f, $($message)*)),* }
            }
        }
    };
}

kinds! {
    EmptyResourceName => ("a target or buffer needs a name");
    DuplicateResource { name: String } => ("a resource named \"{name}\" is already declared");
    DepthFormatOnRenderTarget { target: String, format: TargetFormat } =>
        ("render target \"{target}\" has the depth format {format}: declare it as a depth target");
    ColorFormatOnDepthTarget { target: String, format: TargetFormat } =>
        ("depth target \"{target}\" has the colour format {format}: expected a depth format such as Depth32Float");
    ZeroSize { resource: String, is: &'static str } => ("{is} \"{resource}\" has a size of zero");
    InvalidScale { target: String, scale: f32 } =>
        ("target \"{target}\" has the scale {scale}: expected a finite number above zero");
    /// Mips, layers and samples that no texture can have together.
    InvalidDescription { target: String, reason: String } => ("target \"{target}\" {reason}");
    /// History that did not come from [`RenderGraph::history`](super::RenderGraph::history).
    HistoryWithoutSource { resource: String } => ("\"{resource}\" is history, but not of any resource");

    EmptyPassName => ("a pass needs a name");
    EmptyOwner { pass: String } => ("pass \"{pass}\" needs an owner");
    DuplicatePass { name: String } => ("a pass named \"{name}\" is already declared");
    NoWrites { pass: String } => ("pass \"{pass}\" writes nothing");
    ForeignResource { user: String } => ("{user} uses a resource from another graph");
    /// A read or write that the resource's kind does not allow.
    WrongKind { pass: String, resource: String, is: &'static str, used_as: &'static str } =>
        ("pass \"{pass}\" uses \"{resource}\" as {used_as}, but it is a {is}");
    /// A read or write that the pass's kind does not have.
    WrongPassKind { pass: String, kind: &'static str, used_as: &'static str } =>
        ("{kind} pass \"{pass}\" cannot use a resource as {used_as}");
    MissingPart { pass: String, resource: String } => ("pass \"{pass}\" uses \"{resource}\", which does not exist");
    HistoryWritten { pass: String, resource: String } =>
        ("pass \"{pass}\" writes \"{resource}\", but last frame's contents can only be read");
    ClearMismatch { pass: String, resource: String, value: ClearValue, holds: String } =>
        ("pass \"{pass}\" clears \"{resource}\" to {value}, which does not fit {holds}");
    UsedTwice { pass: String, resource: String } => ("pass \"{pass}\" uses \"{resource}\" twice");
    Feedback { pass: String, resource: String } => ("pass \"{pass}\" both reads and writes \"{resource}\"");
    MultipleDepthAttachments { pass: String } => ("pass \"{pass}\" has more than one depth attachment");
    AttachmentSizeMismatch { pass: String, first: String, second: String } =>
        ("pass \"{pass}\" has attachments of different sizes: {first} and {second}");
    AttachmentSampleMismatch { pass: String, first: String, second: String } =>
        ("pass \"{pass}\" has attachments with different sample counts: {first} and {second}");

    UnusedResource { resource: String } => ("no pass uses \"{resource}\"");
    NeverWritten { pass: String, resource: String } => ("pass \"{pass}\" reads \"{resource}\", which no pass writes");
    /// A read of a version that lacks some of the mips or layers read.
    NotYetWritten { pass: String, resource: String, after: String } =>
        ("pass \"{pass}\" reads \"{resource}\" after \"{after}\", but no pass has written it by then");
    NothingToLoad { pass: String, resource: String } =>
        ("pass \"{pass}\" loads \"{resource}\", but is its first writer: there is nothing to load");
    Discarded { pass: String, resource: String, writer: String } =>
        ("pass \"{pass}\" needs the contents of \"{resource}\", which \"{writer}\" discarded");
    NotAWriter { pass: String, resource: String, after: String } =>
        ("pass \"{pass}\" uses \"{resource}\" after \"{after}\", but no pass of that name writes it");
    DivergentWriters { resource: String, version: String, first: String, second: String } =>
        ("passes \"{first}\" and \"{second}\" both continue \"{resource}\" from \"{version}\"");
    /// A write that continues a version which is not the one before it.
    VersionOutOfOrder { pass: String, resource: String, version: String } =>
        ("pass \"{pass}\" continues \"{resource}\" from \"{version}\", which is not the writer declared before it");
    /// Each pass has to run before the next, and the last before the first.
    Cycle { passes: Vec<String> } =>
        ("dependency cycle: {} -> {}", passes.join(" -> "), passes.first().map_or("", String::as_str));
    NoOutput { graph: String } => ("nothing in \"{graph}\" reaches an imported target, such as the output");
}

impl GraphErrorKind {
    pub(super) fn at(self, origin: Option<SourceOrigin>) -> GraphError {
        GraphError { kind: self, origin, related: Vec::new() }
    }

    fn code(&self) -> Code {
        match self {
            Self::DuplicateResource { .. } | Self::DuplicatePass { .. } => Code::DuplicateName,
            Self::EmptyResourceName
            | Self::DepthFormatOnRenderTarget { .. }
            | Self::ColorFormatOnDepthTarget { .. }
            | Self::ZeroSize { .. }
            | Self::InvalidScale { .. }
            | Self::InvalidDescription { .. }
            | Self::HistoryWithoutSource { .. }
            | Self::ForeignResource { .. } => Code::Resource,
            Self::EmptyPassName
            | Self::EmptyOwner { .. }
            | Self::NoWrites { .. }
            | Self::ClearMismatch { .. }
            | Self::MultipleDepthAttachments { .. }
            | Self::AttachmentSizeMismatch { .. }
            | Self::AttachmentSampleMismatch { .. } => Code::Pass,
            Self::WrongKind { .. }
            | Self::WrongPassKind { .. }
            | Self::MissingPart { .. }
            | Self::HistoryWritten { .. }
            | Self::UsedTwice { .. }
            | Self::Feedback { .. } => Code::Access,
            Self::UnusedResource { .. } => Code::Unused,
            Self::NeverWritten { .. }
            | Self::NotYetWritten { .. }
            | Self::NothingToLoad { .. }
            | Self::Discarded { .. }
            | Self::NotAWriter { .. } => Code::Unwritten,
            Self::DivergentWriters { .. } | Self::VersionOutOfOrder { .. } | Self::Cycle { .. } => Code::Order,
            Self::NoOutput { .. } => Code::NoOutput,
        }
    }

    fn help(&self) -> Option<&'static str> {
        Some(match self {
            Self::Feedback { .. } => {
                "write to a second target, or read an earlier version with :after() or :previous()"
            }
            Self::Cycle { .. } => {
                "a plain read sees a target's final contents: write to a second target, or read with :after()"
            }
            Self::DivergentWriters { .. } | Self::VersionOutOfOrder { .. } => {
                "writers run in the order they are declared: place this one with `before`, or give it its own target"
            }
            Self::NoOutput { .. } => "draw to graph.output",
            _ => return None,
        })
    }
}

/// One fault in a graph, with the places involved.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GraphError {
    /// What is wrong.
    pub kind: GraphErrorKind,
    /// Where the fault lies.
    pub origin: Option<SourceOrigin>,
    /// The other places involved, each with its part in the fault.
    pub related: Vec<(SourceOrigin, String)>,
}

impl GraphError {
    pub(super) fn with_related(mut self, origin: Option<SourceOrigin>, message: impl Into<String>) -> Self {
        self.related.extend(origin.map(|origin| (origin, message.into())));
        self
    }
}

impl fmt::Display for GraphError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.origin.as_ref().map_or(Ok(()), |origin| write!(f, "{origin}: "))?;
        self.kind.fmt(f)
    }
}

impl std::error::Error for GraphError {}

impl From<GraphError> for Diagnostic {
    fn from(GraphError { kind, origin, related }: GraphError) -> Self {
        let mut diagnostic = Self::error(kind.code(), kind.to_string()).at(origin);
        diagnostic.help = kind.help().map(str::to_owned);
        related.into_iter().fold(diagnostic, |diagnostic, (origin, message)| diagnostic.with_related(origin, message))
    }
}
