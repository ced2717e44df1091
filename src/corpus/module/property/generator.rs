//! Generators, which say what a property's arguments may be: `test.float`, `test.vec3` and the rest.

use mlua::{Lua, MetaMethod, Result, UserData, UserDataFields, Value};

use crate::corpus::module::assert::number_text;
use crate::lua::binding::{Exports, Read, argument, fail};
use crate::lua::shader;
use crate::shader::{Scalar, Type};

/// The ends of a Float's range, where the script gives none.
const FLOAT_REACH: f64 = 1000.0;

#[derive(Clone, PartialEq)]
pub(super) struct Generator {
    pub ty: Type,
    /// One for each component.
    pub ranges: Vec<Range>,
    /// Whether it gives vectors of length 1.
    pub is_unit: bool,
}

/// What one component may be. Both ends are included, and its type holds them exactly.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Range {
    pub scalar: Scalar,
    pub low: f64,
    pub high: f64,
}

impl Range {
    fn widest(scalar: Scalar) -> Self {
        let (low, high) = match scalar {
            Scalar::Bool => (0.0, 1.0),
            Scalar::Int => (i32::MIN.into(), i32::MAX.into()),
            Scalar::UInt => (0.0, u32::MAX.into()),
            Scalar::Float | Scalar::Half => (-FLOAT_REACH, FLOAT_REACH),
        };
        Self { scalar, low, high }
    }

    /// The value that failures shrink towards.
    pub fn simplest(self) -> f64 {
        self.fit(0.0)
    }

    /// The nearest value that lies in the range, and that the type holds.
    pub fn fit(self, number: f64) -> f64 {
        let held = match self.scalar {
            // A GPU may read a subnormal as zero, so it would not be the same input everywhere.
            Scalar::Float if number.abs() < f32::MIN_POSITIVE.into() => 0.0,
            Scalar::Float => (number as f32).into(),
            _ => number.round(),
        };
        // Adding zero turns a negative zero into a positive one.
        held.clamp(self.low, self.high) + 0.0
    }
}

impl UserData for Generator {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "generator");
    }
}

impl Read for Generator {
    fn expected() -> String {
        "a generator".into()
    }

    fn read(value: &Value) -> Option<Self> {
        value.as_userdata()?.borrow::<Self>().ok().map(|generator| generator.clone())
    }
}

/// Adds a generator for each scalar and vector type, under the name of its constructor.
pub(in crate::corpus::module) fn export_generators(exports: &Exports) -> Result<()> {
    for width in 1..=4 {
        for scalar in [Scalar::Float, Scalar::Int, Scalar::UInt] {
            let ty = Type::of(scalar, width);
            exports.add(&ty.constructor(), move |lua, ends| between(lua, scalar, width, ends))?;
        }
        let bools = Type::of(Scalar::Bool, width).constructor();
        exports.add(&bools, move |_, []| Ok(Generator::widest(Scalar::Bool, width)))?;
    }
    exports.add("unitVector", unit_vector)
}

impl Generator {
    fn widest(scalar: Scalar, width: u8) -> Self {
        Self { ty: Type::of(scalar, width), ranges: vec![Range::widest(scalar); width.into()], is_unit: false }
    }
}

fn between(lua: &Lua, scalar: Scalar, width: u8, [low, high]: [Value; 2]) -> Result<Generator> {
    let widest = Generator::widest(scalar, width);
    let (ty, name) = (widest.ty, format!("test.{}", widest.ty.constructor()));
    if low.is_nil() && high.is_nil() {
        return Ok(widest);
    }
    if low.is_nil() || high.is_nil() {
        return Err(fail(lua, format!("{name} takes both its least and its greatest value, or neither")));
    }
    let end = |value: &Value| {
        let end = shader::constant(lua, value, Some(ty))?;
        if end.ty() != ty && end.ty() != Type::Scalar(scalar) {
            return Err(fail(lua, format!("each end of {name} must be a {ty}, not a {}", end.ty())));
        }
        Ok(end.numbers().cycle().take(width.into()).collect::<Vec<_>>())
    };
    let ranges: Vec<_> =
        end(&low)?.into_iter().zip(end(&high)?).map(|(low, high)| Range { scalar, low, high }).collect();
    if let Some(range) = ranges.iter().find(|range| range.low > range.high) {
        let [low, high] = [range.low, range.high].map(number_text);
        return Err(fail(lua, format!("the range of {name} is empty: {low} is above {high}")));
    }
    Ok(Generator { ranges, ..widest })
}

fn unit_vector(lua: &Lua, [width]: [Value; 1]) -> Result<Generator> {
    let width = argument::<Option<u32>>(lua, "the number of components", &width)?.unwrap_or(3);
    if !(2..=4).contains(&width) {
        return Err(fail(lua, format!("a unit vector has 2, 3 or 4 components, not {width}")));
    }
    let ranges = vec![Range { scalar: Scalar::Float, low: -1.0, high: 1.0 }; width as usize];
    Ok(Generator { ty: Type::of(Scalar::Float, width as u8), ranges, is_unit: true })
}

/// The unit vector in a direction, in Floats. Zero has no direction.
pub(super) fn normalized(direction: &[f64]) -> Option<Vec<f64>> {
    let length = direction.iter().map(|lane| lane * lane).sum::<f64>().sqrt();
    let lane = |lane: &f64| Range::widest(Scalar::Float).fit(lane / length);
    (length > 0.0).then(|| direction.iter().map(lane).collect())
}
