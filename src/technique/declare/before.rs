//! Applies `before` to the order of declarations.

use super::Technique;
use crate::source::{Code, Diagnostic};

/// The position of every pass, in registration order. A pass whose `before` leads nowhere keeps
/// its place, and gets an error.
pub(in crate::technique) fn registration_order(technique: &Technique) -> (Vec<usize>, Vec<Diagnostic>) {
    let passes = &technique.passes;
    let (mut ahead, mut roots, mut errors) = (vec![Vec::new(); passes.len()], Vec::new(), Vec::new());
    for (position, pass) in passes.iter().enumerate() {
        match pass.spec.before.as_ref().map(|name| technique.pass_position(name).ok_or(name)) {
            Some(Ok(anchor)) => ahead[anchor].push(position),
            Some(Err(name)) => {
                errors.push(technique.unknown_pass(name).at(pass.spec.origin.clone()));
                roots.push(position);
            }
            None => roots.push(position),
        }
    }

    // The order is built backwards: each pass, and then those that go before it, latest first.
    let (mut order, mut placed) = (Vec::with_capacity(passes.len()), vec![false; passes.len()]);
    while let Some(position) = roots.pop() {
        order.push(position);
        placed[position] = true;
        roots.extend(&ahead[position]);
    }
    order.reverse();

    for (position, pass) in passes.iter().enumerate().filter(|(position, _)| !placed[*position]) {
        let anchor = pass.spec.before.as_ref().map_or("", |anchor| &anchor.name);
        let message =
            format!("pass \"{}\" cannot go before \"{anchor}\": following `before` leads in a circle", pass.name);
        errors.push(Diagnostic::error(Code::Order, message).at(pass.spec.origin.clone()));
        order.push(position);
    }
    (order, errors)
}
