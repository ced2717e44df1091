//! FXC refuses a store to a vector or matrix at an index that is not a constant (its error X3500). So such a store
//! becomes a `switch`, with a store at a constant index in each case.

use naga::{Arena, Block, Expression, Handle, Span, Statement, SwitchCase, SwitchValue, TypeInner};

pub(super) fn spell_out(module: &mut naga::Module) {
    let functions = module.functions.iter_mut().map(|(_, function)| function);
    for function in functions.chain(module.entry_points.iter_mut().map(|entry| &mut entry.function)) {
        // The lowering indexes into no other vector or matrix that can be stored to.
        let length =
            |variable: Handle<naga::LocalVariable>| match module.types[function.local_variables[variable].ty].inner {
                TypeInner::Vector { size, .. } | TypeInner::Matrix { columns: size, .. } => Some(size as u32),
                _ => None,
            };
        Speller { expressions: &mut function.expressions, length: &length }.block(&mut function.body);
    }
}

struct Speller<'a> {
    expressions: &'a mut Arena<Expression>,
    /// How many parts a variable has, if it is a vector or matrix.
    length: &'a dyn Fn(Handle<naga::LocalVariable>) -> Option<u32>,
}

impl Speller<'_> {
    fn block(&mut self, block: &mut Block) {
        for statement in block.iter_mut() {
            match statement {
                Statement::Block(inner) => self.block(inner),
                Statement::If { accept: first, reject: second, .. }
                | Statement::Loop { body: first, continuing: second, .. } => {
                    self.block(first);
                    self.block(second);
                }
                Statement::Switch { cases, .. } => cases.iter_mut().for_each(|case| self.block(&mut case.body)),
                &mut Statement::Store { pointer, value } => {
                    if let Some(spelled) = self.store(pointer, value) {
                        *statement = Statement::Block(spelled);
                    }
                }
                _ => {}
            }
        }
    }

    /// An index that is out of range stores to the last part, as it does under wgpu's own clamp.
    fn store(&mut self, pointer: Handle<Expression>, value: Handle<Expression>) -> Option<Block> {
        let Expression::Access { base, index } = self.expressions[pointer] else { return None };
        let Expression::LocalVariable(variable) = self.expressions[base] else { return None };
        let length = (self.length)(variable)?;
        let (selector, emit) = self.add(Expression::As { expr: index, kind: naga::ScalarKind::Uint, convert: Some(4) });
        let cases = (0..length).map(|index| {
            let (pointer, emit) = self.add(Expression::AccessIndex { base, index });
            SwitchCase {
                value: if index + 1 < length { SwitchValue::U32(index) } else { SwitchValue::Default },
                body: Block::from_vec(vec![emit, Statement::Store { pointer, value }]),
                fall_through: false,
            }
        });
        Some(Block::from_vec(vec![emit, Statement::Switch { selector, cases: cases.collect() }]))
    }

    /// A new expression, and the statement that evaluates it.
    fn add(&mut self, expression: Expression) -> (Handle<Expression>, Statement) {
        let handle = self.expressions.append(expression, Span::UNDEFINED);
        (handle, Statement::Emit(naga::Range::new_from_bounds(handle, handle)))
    }
}
