//! The stable names of the kinds of fault. `docs/diagnostics.md` lists them for users.

use std::fmt;

macro_rules! codes {
    ($($(#[doc = $doc:literal])+ $code:ident = $name:literal,)*) => {
        /// What kind of fault a diagnostic reports. Messages get reworded, but a code keeps its name and meaning.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $($(#[doc = $doc])+ $code,)*
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Self] = &[$(Self::$code),*];

            /// The code as JSON diagnostics give it, such as `shader-type`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$code => $name,)*
                }
            }
        }
    };
}

codes! {
    /// A bug in jess.
    Internal = "internal",

    /// A file cannot be read.
    CannotRead = "cannot-read",
    /// A file or stream cannot be written.
    CannotWrite = "cannot-write",
    /// Writing a file would destroy something of the user's.
    WouldOverwrite = "would-overwrite",
    /// A script or model names a file outside its project.
    OutsideProject = "outside-project",
    /// Saves cannot be watched for.
    CannotWatch = "cannot-watch",
    /// A command or a Rust call was given something that it cannot use.
    Usage = "usage",
    /// A setting has a value that its parameter or option cannot take.
    Setting = "setting",
    /// A preset, or the viewer's saved state, cannot be used.
    Preset = "preset",
    /// A recording cannot be made.
    Recording = "recording",
    /// A name matches nothing, or more than one thing.
    UnknownName = "unknown-name",
    /// Two things have one name.
    DuplicateName = "duplicate-name",

    /// The text is not valid Luau.
    Syntax = "syntax",
    /// Luau raised an error while the script ran.
    Script = "script",
    /// A function of jess was called with a wrong argument or option.
    Argument = "argument",
    /// A `require` cannot be resolved.
    Require = "require",
    /// A file or function returns the wrong kind of value.
    WrongReturn = "wrong-return",
    /// A shader value is used where Luau needs a plain one.
    ShaderValue = "shader-value",
    /// A file cannot be given the markers that columns and shader control flow need, so it does not run.
    NoColumns = "no-columns",
    /// A script ran past its time limit.
    TimeLimit = "time-limit",
    /// A script ran past its memory limit.
    MemoryLimit = "memory-limit",
    /// An input is past one of jess's limits on size or number.
    SizeLimit = "size-limit",
    /// A script was stopped, since a newer one was saved.
    Superseded = "superseded",

    /// A shader value has the wrong type.
    ShaderType = "shader-type",
    /// A constant cannot be represented, or its arithmetic has no result.
    ShaderConstant = "shader-constant",
    /// A value or statement is outside the body where it belongs.
    ShaderScope = "shader-scope",
    /// Something is used in a stage that does not have it.
    ShaderStage = "shader-stage",
    /// A derivative or barrier is under a condition that varies.
    ShaderUniformity = "shader-uniformity",
    /// A program's inputs and outputs do not fit each other or its pass.
    ShaderInterface = "shader-interface",

    /// A target, buffer or image is declared wrongly.
    Resource = "resource",
    /// A pass is declared wrongly.
    Pass = "pass",
    /// A pass uses a resource in a way that the resource does not allow.
    Access = "access",
    /// A pass needs contents that nothing has written.
    Unwritten = "unwritten",
    /// The passes cannot be put in an order.
    Order = "order",
    /// A slot has nothing bound to it, or the wrong thing.
    Binding = "binding",
    /// Nothing reaches the output.
    NoOutput = "no-output",
    /// Something is declared, but has no effect on the picture.
    Unused = "unused",
    /// A capture or probe cannot be made.
    Capture = "capture",

    /// A file is not a whole built file.
    BuiltFile = "built-file",
    /// A built file comes from a later release.
    NewerFile = "newer-file",
    /// The request needs the script, and there is only a built file.
    NeedsScript = "needs-script",
    /// A model or mesh cannot be used.
    Model = "model",
    /// A part of a model was left out.
    ModelPart = "model-part",
    /// An image cannot be used.
    Image = "image",
    /// The camera cannot be placed as asked.
    Camera = "camera",

    /// No GPU adapter can be opened.
    NoAdapter = "no-adapter",
    /// The adapter or backend that was asked for is missing or unsupported.
    AdapterChoice = "adapter-choice",
    /// The technique needs more than the device has.
    DeviceLimit = "device-limit",
    /// The device was lost, or did not finish its work.
    DeviceLost = "device-lost",
    /// The GPU ran out of memory.
    OutOfMemory = "out-of-memory",
    /// A texture or buffer from the embedding program does not fit.
    Import = "import",
    /// The window cannot be opened or drawn to.
    Window = "window",

    /// An assertion or an expected diagnostic of a test did not hold.
    TestFailed = "test-failed",
    /// A result differs from its golden, or the golden cannot be used.
    Golden = "golden",
    /// A test is written wrongly.
    BadTest = "bad-test",
    /// A pass made a NaN or an infinity.
    NotFinite = "not-finite",
    /// An `assert` on a Bool failed on the GPU.
    Assertion = "assertion",
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
