use crate::technique::Capture;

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
