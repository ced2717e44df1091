//! Joins the two IRs: a [`Technique`] holds resources and passes with their programs, and compiles
//! into a [`Plan`](crate::plan::Plan).
//!
//! A program is the only place that says what its pass reads and stores to. It names a resource by
//! [declaring](Technique::declaration) its handle, or has a slot that the pass [binds](Bind).
//!
//! ```
//! use jess::shader::{Expression, Program};
//! use jess::technique::{Attachment, Capabilities, CompileOptions, PassSpec, PassWork, Technique};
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
//! let compiled = technique.compile(&Capabilities::default(), &CompileOptions::default())?;
//! assert_eq!(compiled.plan.passes[0].name, "fill");
//! # Ok::<(), jess::source::Diagnostics>(())
//! ```

mod arrange;
mod compile;
mod declare;
mod frame;
mod graph;
mod layout;
mod lone;
mod lower;
mod optimize;
mod parameters;
mod pass;
mod programs;
mod reference;
mod resolve;
mod resource;
mod support;
mod view;

pub use compile::{Capture, CompileOptions, Compiled, CompiledPass};
pub use declare::Technique;
pub use pass::{Attachment, Bind, Bound, Over, Pass, PassSpec, PassWork};
pub use reference::Reference;
pub use resource::{BufferSpec, Declared, Resource, TargetSpec};
pub use view::Handle;

pub use crate::plan::Capabilities;
