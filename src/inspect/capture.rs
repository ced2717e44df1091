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
        match self.captured_buffer().and_then(|(resource, element)| Some((self.renderer().buffer(resource)?, element)))
        {
            Some((buffer, element)) => Ok(Contents::Buffer(element.clone(), self.gpu().read_buffer(buffer, ..)?)),
            None if self.recipe().captures.is_empty() => self.read_output().map(Contents::Picture),
            None => self.read_capture(0).map(Contents::Picture),
        }
    }
}

/// A name and its views, spelled as in a script.
pub(crate) fn parse_capture(text: &str) -> Result<Capture, &'static str> {
    let (mut capture, mut name) = (Capture::new(""), text);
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
