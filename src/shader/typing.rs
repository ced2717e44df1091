//! The type of each kind of node, and its value where its operands are constant.

use super::{
    Atomic, Check, Constant, Declaration, DeclarationKind, Expression, ExpressionId, ExpressionKind, Few, Program,
    Scalar, Type, ValidationErrorKind, evaluate, texture,
};

/// What a rule expected instead of the operands it got.
pub(super) type Expected = String;

/// `None` means that an operand has failed already, and has been reported.
pub(super) fn infer(
    program: &Program,
    Expression { kind, operands }: &Expression,
    scope: Option<ExpressionId>,
) -> Result<Option<(Type, Option<Constant>)>, ValidationErrorKind> {
    let types: Few<_> = match kind {
        ExpressionKind::Poison => return Ok(None),
        ExpressionKind::Literal(constant) => {
            let is_sound =
                operands.is_empty() && constant.numbers().all(f64::is_finite) && constant.ty().shape().is_some();
            return if is_sound { Ok(Some((constant.ty(), None))) } else { Err(ValidationErrorKind::NonFiniteLiteral) };
        }
        // A mistake inside a body is reported there, and hides neither its results nor its counter.
        ExpressionKind::Finish { .. } => return Ok(Some((Type::Void, None))),
        _ => operands.iter().filter_map(|&operand| program.ty(operand)).collect(),
    };
    if types.len() < operands.len() {
        return Ok(None);
    }
    let invalid =
        |expected| ValidationErrorKind::InvalidOperands { operation: kind.name(), operands: types.to_vec(), expected };
    let ty = match (kind, &types[..]) {
        (ExpressionKind::Declared(id), []) => {
            program.declaration(*id).ok_or(ValidationErrorKind::ForeignDeclaration)?.ty()
        }
        (ExpressionKind::Semantic(semantic), []) => semantic.ty(),
        (ExpressionKind::Swizzle(swizzle), &[ty]) => arithmetic(kind, &types)
            .map_err(|_| ValidationErrorKind::InvalidSwizzle { letters: swizzle.to_string(), ty })?,
        (ExpressionKind::Result(index), [_]) if program[operands[0]].kind == ExpressionKind::Call => {
            let results = program.finished(program[operands[0]].operands[0]).0;
            return Ok(results.get(*index).and_then(|&result| program.ty(result)).map(|ty| (ty, None)));
        }
        (ExpressionKind::Texture(operation, arguments), _) => {
            texture::infer(program, *operation, arguments, operands, &types).map_err(invalid)?
        }
        (
            ExpressionKind::Load(_) | ExpressionKind::Store(_) | ExpressionKind::Atomic(..) | ExpressionKind::Count,
            _,
        ) => memory(program, kind, operands, &types).map_err(invalid)?,
        (ExpressionKind::Subgroup(operation), _) => {
            operation.infer(&types, operands.get(1).and_then(|&lane| program.known(lane))).map_err(invalid)?
        }
        (ExpressionKind::Get | ExpressionKind::Set, _) => {
            return variable(program, kind, operands, &types).map(|ty| Some((ty, None)));
        }
        (
            ExpressionKind::Apply(_)
            | ExpressionKind::Construct(_)
            | ExpressionKind::Bitcast(_)
            | ExpressionKind::Index,
            _,
        ) => arithmetic(kind, &types).map_err(invalid)?,
        _ => control(program, kind, operands, &types, scope).map_err(invalid)?,
    };
    if let (ExpressionKind::Count, Some(Declaration { kind: DeclarationKind::Shared(_, count), .. })) =
        (kind, operands.first().and_then(|&memory| program.declared(memory)))
    {
        return Ok(Some((ty, Some((*count).into()))));
    }
    if !kind.is_arithmetic() {
        return Ok(Some((ty, None)));
    }
    let constants: Few<_> = operands.iter().map(|&operand| program.known(operand)).collect();
    match evaluate::checked(kind, &types, &constants, ty) {
        Ok(value) => Ok(Some((ty, value))),
        Err(fault) => Err(ValidationErrorKind::ConstantArithmetic { operation: spoken(kind), fault }),
    }
}

fn spoken(kind: &ExpressionKind) -> String {
    let name = kind.name();
    if name.len() == 1 { format!("`{name}`") } else { name }
}

/// The type of a node whose value follows from its operands alone.
pub(super) fn arithmetic(kind: &ExpressionKind, types: &[Type]) -> Result<Type, Expected> {
    match (kind, types) {
        (ExpressionKind::Apply(operation), _) => operation.result(types).ok_or_else(|| operation.expected()),
        (ExpressionKind::Construct(ty), _) => construct(*ty, types),
        (ExpressionKind::Swizzle(swizzle), &[Type::Vector(scalar, width)])
            if swizzle.lanes().count() > 0 && swizzle.lanes().all(|lane| lane < width) =>
        {
            Ok(Type::of(scalar, swizzle.lanes().count() as u8))
        }
        (ExpressionKind::Bitcast(to), [from]) => match (to.lanes(), from.lanes()) {
            _ if to.has_halves() || from.has_halves() => {
                Err("32-bit types: pack2x16float and unpack2x16float give and take the bits of Halves".into())
            }
            (Some(a), Some(b)) if a.1 == b.1 && a.0 != Scalar::Bool && b.0 != Scalar::Bool => Ok(*to),
            _ => Err(format!("a numeric scalar or vector as wide as {to}")),
        },
        (ExpressionKind::Index, [base, index]) if is_index(*index) && base.indexed().is_some() => {
            Ok(base.indexed().map_or(*base, |(element, _)| element))
        }
        _ => Err("a vector, matrix or array, and an Int or UInt".into()),
    }
}

pub(super) fn is_index(ty: Type) -> bool {
    ty == Type::INT || ty == Type::UINT
}

fn construct(ty: Type, parts: &[Type]) -> Result<Type, Expected> {
    let joined = |scalar| {
        parts
            .iter()
            .map(|part| part.lanes().filter(|lanes| lanes.0 == scalar).map(|lanes| usize::from(lanes.1)))
            .sum::<Option<usize>>()
    };
    let (fits, expected) = match (ty, ty.indexed()) {
        _ if parts.is_empty() && ty.shape().is_some() => (true, String::new()),
        (Type::Scalar(_), _) => (matches!(parts, [Type::Scalar(_)]), "one scalar".into()),
        (Type::Vector(scalar, width @ 2..=4), _) => {
            let converts = matches!(parts, [one] if one.lanes().is_some_and(|lanes| lanes.1 == 1 || lanes.1 == width));
            let fits = converts || joined(scalar) == Some(width.into());
            (
                fits,
                if fits {
                    String::new()
                } else {
                    format!("{width} {scalar:?} components, or one scalar or vector to convert")
                },
            )
        }
        (Type::Matrix(width @ 2..=4), Some((column, _))) => {
            let all = |part: Type, count: u8| parts.len() == usize::from(count) && parts.iter().all(|&ty| ty == part);
            let resizes = matches!(parts, [Type::Matrix(from)] if *from >= width);
            (
                all(column, width) || all(Type::FLOAT, width * width) || resizes,
                format!("{width} {column} columns, {} Floats, or a matrix at least as large", width * width),
            )
        }
        (Type::Array { .. }, Some((element, length @ 1..=2047))) if element.shape().is_some() => (
            parts.is_empty() || parts.len() == length as usize && parts.iter().all(|&part| part == element),
            format!("every element to be {element}"),
        ),
        _ => (false, "a scalar, vector or matrix, or an array of 1 to 2047 of them".into()),
    };
    if fits { Ok(ty) } else { Err(expected) }
}

fn memory(
    program: &Program,
    kind: &ExpressionKind,
    operands: &[ExpressionId],
    types: &[Type],
) -> Result<Type, Expected> {
    let element = operands.first().and_then(|&buffer| program.declared(buffer)?.element()).ok_or("a buffer")?;
    let (field, values) = match *kind {
        ExpressionKind::Load(field) => (field, 0),
        ExpressionKind::Atomic(Atomic::CompareExchange, field) => (field, 2),
        ExpressionKind::Store(field) | ExpressionKind::Atomic(_, field) => (field, 1),
        _ => return if types.len() == 1 { Ok(Type::UINT) } else { Err("a buffer alone".into()) },
    };
    let whole = element.fields().get(field).ok_or("a field that the element has")?.ty;
    let (ty, types) = match (whole.items(), types.split_last()) {
        (Some((item, length)), Some((&index, rest))) if rest.len() == 2 + values => {
            let constant = program.known(operands[rest.len()]).map(|index| index.bits()[0]);
            if !is_index(index) || constant.is_some_and(|index| index >= length) {
                return Err(format!("an Int or UInt from 0 to {} for the item of a {whole}", length - 1));
            }
            (item, rest)
        }
        _ => (whole, types),
    };
    if matches!(kind, ExpressionKind::Atomic(..)) && !is_index(ty) {
        return Err(format!("a buffer of Int or UInt, but this holds {ty}"));
    }
    if types.len() != 2 + values || !is_index(types[1]) || types[2..].iter().any(|&value| value != ty) {
        return Err(format!("{}(Buffer, Int or UInt{})", kind.name(), format!(", {ty}").repeat(values)));
    }
    Ok(if matches!(kind, ExpressionKind::Store(_)) { Type::Void } else { ty })
}

/// A variable is Void to every other kind of node, so that its uses are all `Get` and `Set`.
fn variable(
    program: &Program,
    kind: &ExpressionKind,
    operands: &[ExpressionId],
    types: &[Type],
) -> Result<Type, ValidationErrorKind> {
    let is_set = *kind == ExpressionKind::Set;
    let held = operands.first().and_then(|&first| match program[first].kind {
        ExpressionKind::Variable => program.ty(program[first].operands[0]),
        ExpressionKind::Loop if !is_set => Some(Type::INT),
        _ => None,
    });
    let invalid = |expected: String| {
        let operands = held.into_iter().chain(types.iter().skip(held.iter().len()).copied()).collect();
        ValidationErrorKind::InvalidOperands { operation: kind.name(), operands, expected }
    };
    let held = held.ok_or_else(|| invalid("a variable made by shader.var".into()))?;
    let place = match types.get(1..types.len() - usize::from(is_set)) {
        Some([]) => held,
        Some(&[index]) => {
            let ty = arithmetic(&ExpressionKind::Index, &[held, index]).map_err(invalid)?;
            evaluate::checked(&ExpressionKind::Index, &[held, index], &[None, program.known(operands[1])], ty)
                .map_err(|fault| ValidationErrorKind::ConstantArithmetic { operation: "index".into(), fault })?;
            ty
        }
        _ => return Err(invalid("a variable, at most one index, and for set a value".into())),
    };
    match types.last() {
        _ if !is_set => Ok(place),
        Some(&value) if value == place => Ok(Type::Void),
        _ => Err(invalid(format!("a {place} to put in it"))),
    }
}

fn control(
    program: &Program,
    kind: &ExpressionKind,
    operands: &[ExpressionId],
    types: &[Type],
    scope: Option<ExpressionId>,
) -> Result<Type, Expected> {
    let signature = |opener: Option<ExpressionId>| match opener.map(|opener| &program[opener].kind) {
        Some(ExpressionKind::Function(name, arguments)) => Ok((name, arguments)),
        _ => Err(Expected::from("a function")),
    };
    let (fits, expected) = match kind {
        ExpressionKind::Variable => (matches!(types, [ty] if ty.is_value()), "a scalar, vector, matrix or array"),
        ExpressionKind::When => {
            (types == [Type::BOOL], "one Bool, such as a:lt(b), or shader.all(...) of a Bool vector")
        }
        ExpressionKind::Loop => (matches!(types, [ty] if is_index(*ty)), "an Int or UInt count"),
        ExpressionKind::WriteDepth => (types == [Type::FLOAT], "a Float"),
        ExpressionKind::Otherwise => {
            (matches!(operands, [when] if program[*when].kind == ExpressionKind::When), "a when")
        }
        ExpressionKind::Function(_, arguments) => {
            (arguments.iter().all(|ty| ty.is_value()), "arguments that are values")
        }
        ExpressionKind::Check(Check::Assert(_)) if types == [Type::BOOL] => return Ok(Type::BOOL),
        ExpressionKind::Check(check) => (!matches!(check, Check::Assert(_)), "one Bool"),
        ExpressionKind::Argument(index) => return signature(scope)?.1.get(*index).copied().ok_or("an argument".into()),
        ExpressionKind::Call => {
            let finish =
                operands.first().filter(|&&finish| matches!(program[finish].kind, ExpressionKind::Finish { .. }));
            let (name, arguments) = signature(finish.and_then(|&finish| program.scope(finish)))?;
            let results = program.finished(operands[0]).0;
            if results.iter().any(|&result| program.ty(result).is_some_and(|ty| !ty.is_value())) {
                return Err(format!("\"{name}\" to return scalars, vectors, matrices or arrays"));
            }
            (types[1..] == arguments[..], "the types that the function was made with")
        }
        _ => (
            types.is_empty() && !matches!(kind, ExpressionKind::Swizzle(_) | ExpressionKind::Result(_)),
            "other operands",
        ),
    };
    if fits { Ok(Type::Void) } else { Err(expected.into()) }
}
