//! Naming a capture in text, and reading it back.

use crate::gpu::Pixels;
use crate::host::Host;
use crate::plan::ResourceKind;
use crate::shader::Element;
use crate::source::Diagnostic;
use crate::technique::Capture;

/// What the last frame left in the recipe's first capture, or else in the output.
pub(crate) enum Contents {
    Picture(Pixels),
    Buffer(Element, Vec<u8>),
}

impl Host {
    /// The first capture's resource and element, if it is a buffer.
    pub(crate) fn captured_buffer(&self) -> Option<(usize, &Element)> {
        let plan = self.loaded()?.plan();
        let resource = plan.captures.first()?.resource;
        match &plan.resources[resource].kind {
            ResourceKind::Buffer { element, .. } => Some((resource, element)),
            ResourceKind::Target { .. } => None,
        }
    }

    pub(crate) fn read_contents(&self) -> Result<Contents, Diagnostic> {
        if let Some((resource, element)) = self.captured_buffer() {
            let missing = || Diagnostic::bug("the captured buffer was not allocated");
            let buffer = self.renderer().buffer(resource).ok_or_else(missing)?;
            return Ok(Contents::Buffer(element.clone(), self.gpu().read_buffer(buffer, ..)?));
        }
        let pixels = if self.recipe().captures.is_empty() { self.read_output() } else { self.read_capture(0) };
        pixels.map(Contents::Picture)
    }
}

/// Parses a name and its views as a script spells them, such as `bloom:mip(2)`.
pub(crate) fn parse_capture(text: &str) -> Result<Capture, &'static str> {
    let mut capture = Capture::new("");
    let mut name = text;
    // Each turn takes the last view off the end.
    while let Some((head, view)) = name.strip_suffix(')').and_then(|call| call.rsplit_once(':')) {
        let number = |argument: &str| argument.parse().map(Some).map_err(|_| "a mip or layer is a number from 0");
        match view.split_once('(') {
            Some(("mip", argument)) => capture.part.mip = number(argument)?,
            Some(("layer", argument)) => capture.part.layer = number(argument)?,
            Some(("after", pass)) => capture.after = Some(pass.trim_matches(['"', '\'']).to_owned()),
            Some(("previous", "")) => capture.previous = true,
            _ => return Err("the views are :mip(N), :layer(N), :after(PASS) and :previous()"),
        }
        name = head;
    }
    capture.resource = name.to_owned();
    Ok(capture)
}
