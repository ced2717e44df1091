//! Tests of `jess::shader`.

mod fold;
mod lower;
mod validate;

#[cfg(feature = "cli")]
mod generate;
#[cfg(feature = "cli")]
mod random;
#[cfg(feature = "cli")]
mod ranges;
#[cfg(feature = "cli")]
mod reflect;

use jess::shader::{Constant, Declaration, DeclarationKind, Expression, ExpressionId, Operation, Program, Type, wgsl};

/// Shorthand for building programs.
trait Build {
    fn literal(&mut self, constant: impl Into<Constant>) -> ExpressionId;
    fn uniform(&mut self, name: &str, default: impl Into<Constant>) -> ExpressionId;
    fn apply(&mut self, operation: Operation, operands: &[ExpressionId]) -> ExpressionId;
    fn make(&mut self, ty: Type, parts: &[ExpressionId]) -> ExpressionId;
    fn leaf(&mut self, name: &str, kind: DeclarationKind) -> ExpressionId;
    /// A texture and its sampler.
    fn sampled(&mut self, name: &str) -> [ExpressionId; 2];
    /// Makes a Float or Vec4f the fragment stage's colour.
    fn show(&mut self, value: ExpressionId);
    fn messages(&self) -> Vec<String>;
    /// The WGSL, which naga has accepted where it is built in.
    fn wgsl(&self) -> wgsl::WgslModule;
}

impl Build for Program {
    fn literal(&mut self, constant: impl Into<Constant>) -> ExpressionId {
        self.push(Expression::literal(constant))
    }

    fn uniform(&mut self, name: &str, default: impl Into<Constant>) -> ExpressionId {
        let parameter = self.parameter(name, default);
        self.push(parameter)
    }

    fn apply(&mut self, operation: Operation, operands: &[ExpressionId]) -> ExpressionId {
        self.push(Expression::apply(operation, operands))
    }

    fn make(&mut self, ty: Type, parts: &[ExpressionId]) -> ExpressionId {
        self.push(Expression::construct(ty, parts))
    }

    fn leaf(&mut self, name: &str, kind: DeclarationKind) -> ExpressionId {
        let declared = self.declare(Declaration::new(name, kind));
        self.push(declared)
    }

    fn sampled(&mut self, name: &str) -> [ExpressionId; 2] {
        let Type::Texture(ty) = Type::TEXTURE_2D else { unreachable!() };
        [self.leaf(name, Declaration::texture(name, ty).kind), self.leaf(name, DeclarationKind::Sampler(None))]
    }

    fn show(&mut self, value: ExpressionId) {
        let color = if self.ty(value) == Some(Type::VEC4F) { value } else { self.make(Type::VEC4F, &[value]) };
        self.set_fragment(&[color]);
    }

    fn messages(&self) -> Vec<String> {
        self.validate().err().unwrap_or_default().iter().map(ToString::to_string).collect()
    }

    fn wgsl(&self) -> wgsl::WgslModule {
        let module = wgsl::lower(&self.validate().unwrap());
        #[cfg(feature = "cli")]
        reflect::check(&module);
        module
    }
}
