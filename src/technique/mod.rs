//! Joins the two IRs: a [`Technique`] holds resources and passes with their programs, and compiles
//! into a [`Plan`].
//!
//! A program is the only place that says what its pass reads and stores to. It names a resource by
//! [declaring](Technique::declaration) its handle, or has a slot that the pass [binds](Bind).
//!
//! ```
//! use jess::shader::{Expression, Program};
//! use jess::technique::{Attachment, PassSpec, PassWork, Technique};
//!
//! let mut program = Program::new();
//! let red = program.push(Expression::literal([1.0, 0.0, 0.0, 1.0]));
//! program.set_fragment(&[red]);
//!
//! let mut technique = Technique::new("red");
//! let mut fill = PassSpec::new(PassWork::Fullscreen, program, None);
//! fill.colors.push(Attachment::new(technique.output()));
//! technique.add_pass("fill", fill)?;
//!
//! assert_eq!(technique.passes()[0].name, "fill");
//! # Ok::<(), jess::source::Diagnostics>(())
//! ```

mod check_device;
mod compile;
mod declare;
mod layout;
mod lower;
mod optimize;
mod options;
mod parameters;
mod programs;
mod resolve;
mod resolved;
mod schedule;

#[doc(hidden)]
pub use compile::{Compiled, CompiledPass};
pub use declare::{
    Attachment, Bind, Bound, BufferSpec, Declared, DeclaredResource, Handle, Over, Pass, PassSpec, PassWork, Reference,
    TargetSpec, Technique,
};
pub use options::Capture;
#[doc(hidden)]
pub use options::CompileOptions;
#[cfg(feature = "gpu")]
pub(crate) use programs::Earlier;

pub use crate::plan::{
    Blend, BlendEquation, BlendFactor, BlendOperation, Capabilities, Cull, DrawSet, InputUse, ModelSource,
    ObjectFilter, ObjectNames, PassCamera, Plan, PlanPass, RasterState, Stencil, StencilOp, Topology,
};
