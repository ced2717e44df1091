//! Matches what a pass binds with its program's slots and parameters.

use std::collections::HashMap;

use super::passes::Binder;
use crate::shader::{Constant, Declaration, DeclarationId, DeclarationKind, Formula, Type};
use crate::source::{Code, Diagnostic, did_you_mean, find_by_tail, has_tail};
use crate::technique::declare::{Bind, Bound};

/// Whether a pass has to fill it with a resource.
pub(super) fn is_slot(declaration: &Declaration) -> bool {
    matches!(declaration.kind, DeclarationKind::Texture { .. } | DeclarationKind::Buffer(_)) && !declaration.per_draw
}

pub(super) type Values = Vec<(DeclarationId, Formula)>;

/// The value of each bound parameter, and what is bound to each slot, by its full name.
pub(super) fn match_binds<'a>(binder: &mut Binder<'a>) -> (Values, HashMap<&'a str, &'a Bind>) {
    let (spec, mut values, mut bound) = (&binder.pass.spec, Vec::new(), HashMap::new());
    let is_parameter = |declaration: &Declaration| matches!(declaration.kind, DeclarationKind::Parameter { .. });
    let open =
        spec.program.declarations().filter(|(_, d)| d.tag.is_none() && !d.per_draw && (is_slot(d) || is_parameter(d)));
    let mut open: Vec<_> = open.collect();
    for bind in &spec.bind {
        // Where a slot and a parameter share a name, the one that suits the value comes first.
        open.sort_by_key(|(_, declaration)| is_parameter(declaration) != matches!(bind.value, Bound::Value(_)));
        let names: Vec<_> = open.iter().map(|(_, declaration)| &*declaration.name).collect();
        let matched = match find_by_tail("slot or parameter", &bind.name, &names).map(|position| open[position]) {
            Ok((id, declaration)) if is_parameter(declaration) => {
                parameter_value(binder, bind, declaration).map(|value| values.push((id, value)))
            }
            Ok((_, declaration)) => {
                bound.insert(&*declaration.name, bind);
                continue;
            }
            Err(ambiguous) if names.iter().any(|name| has_tail(name, &bind.name)) => {
                Err(Diagnostic::error(Code::UnknownName, ambiguous))
            }
            Err(_) if bind.inherited => Ok(()),
            Err(_) if spec.program.asserted_declarations().any(|known| has_tail(&known.name, &bind.name)) => Ok(()),
            Err(_) => Err(binder.error(format!(
                "binds \"{}\", but its program reads no slot or parameter of that name{}",
                bind.name,
                did_you_mean(
                    &bind.name,
                    names.iter().map(|name| if bind.name.contains('/') { name } else { last_word(name) })
                )
            ))),
        };
        binder.keep(matched.map_err(|error| error.at(bind.origin.clone())));
    }
    (values, bound)
}

/// A name without its scopes, which is how a `bind` table usually gives it.
pub(super) fn last_word(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

fn parameter_value(binder: &Binder, bind: &Bind, parameter: &Declaration) -> Result<Formula, Diagnostic> {
    let ty = parameter.ty();
    let given = match &bind.value {
        Bound::Resource(handle) => binder.locations.technique.resource(*handle).label(),
        Bound::Value(formula) if formula.ty() == ty => return Ok(formula.clone()),
        Bound::Value(formula) => match formula.constant() {
            Some(constant) if let Some(converted) = convert(constant, ty) => return Ok(converted.into()),
            Some(constant) => format!("the {} {constant}", constant.ty()),
            None => format!("a {}", formula.ty()),
        },
    };
    let error = binder.error(format!("binds {given} to parameter \"{}\": expected {ty}", parameter.name));
    Err(error.with_related(parameter.origin.clone(), "the parameter is declared here"))
}

fn convert(constant: Constant, ty: Type) -> Option<Constant> {
    Constant::from_numbers(ty, &constant.numbers().collect::<Vec<_>>())
}
