//! What `test.render` gives, and `test.golden`.

use std::rc::Rc;

use mlua::{Lua, MetaMethod, Result, UserData, UserDataFields, UserDataMethods, Value};

use crate::corpus::compare::{Comparison, ROUNDING, first_non_finite};
use crate::corpus::golden::{Adapter, Drawn, Format};
use crate::corpus::session::Session;
use crate::gpu::Pixels;
use crate::lua::binding::{Read, Spec, argument, fail, origin, raise, unknown_name};
use crate::lua::{off_the_clock, read_scope};
use crate::source::{Code, Diagnostic, ReadScope};

const NAMES: [&str; 8] = ["width", "height", "format", "pixel", "mean", "min", "max", "difference"];

#[derive(Clone)]
pub(super) struct Image(pub Rc<Pixels>);

impl UserData for Image {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "image");
        fields.add_field_method_get("width", |_, this| Ok(this.0.size[0]));
        fields.add_field_method_get("height", |_, this| Ok(this.0.size[1]));
        fields.add_field_method_get("format", |_, this| Ok(this.0.format.to_string()));
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("pixel", |lua, this, (x, y): (Value, Value)| {
            let (x, y) = (argument(lua, "a pixel's x", &x)?, argument(lua, "a pixel's y", &y)?);
            this.get(x, y).ok_or_else(|| fail(lua, format!("pixel {x},{y} is outside {}", this.size_text())))
        });
        methods.add_method("mean", |lua, this, region: Value| {
            let (sum, count) = this.reduce(lua, &region, |sum, value| sum + value)?;
            Ok(sum.map(|sum| sum / count as f64))
        });
        methods.add_method("min", |lua, this, region: Value| Ok(this.reduce(lua, &region, f64::min)?.0));
        methods.add_method("max", |lua, this, region: Value| Ok(this.reduce(lua, &region, f64::max)?.0));
        methods.add_method("difference", |lua, this, other: Value| {
            let other: Self = argument(lua, "the argument of difference", &other)?;
            if other.0.size != this.0.size {
                return Err(fail(lua, format!("cannot compare {} with {}", this.size_text(), other.size_text())));
            }
            Ok(Comparison::new(&this.0, &other.0, ROUNDING).fraction())
        });
        methods.add_meta_method(MetaMethod::Index, |lua, _, key: Value| -> Result<()> {
            Err(unknown_name(lua, "an image", &key, NAMES))
        });
        methods.add_meta_method(MetaMethod::ToString, |_, this, ()| {
            Ok(format!("{} of {}", this.size_text(), this.0.format))
        });
    }
}

impl Read for Image {
    fn expected() -> String {
        "an image from test.render".into()
    }

    fn read(value: &Value) -> Option<Self> {
        value.as_userdata()?.borrow_scoped(Self::clone).ok()
    }
}

impl Image {
    /// A pixel, rounded to the 32 bits that a shader would load it with.
    fn get(&self, x: u32, y: u32) -> Option<[f64; 4]> {
        let pixel = self.0.get(x, y)?;
        Some(if self.0.format.is_uint() { pixel } else { pixel.map(|channel| f64::from(channel as f32)) })
    }

    fn size_text(&self) -> String {
        format!("a {}x{} image", self.0.size[0], self.0.size[1])
    }

    /// Combines each channel over a region, and counts its pixels. One NaN makes that channel's result NaN.
    fn reduce(&self, lua: &Lua, region: &Value, combine: fn(f64, f64) -> f64) -> Result<([f64; 4], u64)> {
        let [x, y, width, height] = self.region(lua, region)?;
        let combine =
            |all: f64, value: f64| if all.is_nan() || value.is_nan() { f64::NAN } else { combine(all, value) };
        let pixels = (y..y + height).flat_map(|y| (x..x + width).filter_map(move |x| self.get(x, y)));
        let result = pixels.reduce(|all, pixel| std::array::from_fn(|channel| combine(all[channel], pixel[channel])));
        Ok((result.unwrap_or_default(), u64::from(width) * u64::from(height)))
    }

    fn region(&self, lua: &Lua, region: &Value) -> Result<[u32; 4]> {
        let [columns, rows] = self.0.size;
        let fits = |start: u32, length: u32, size: u32| start < size && (1..=size - start).contains(&length);
        match argument::<Option<Vec<u32>>>(lua, "a region", region)?.as_deref() {
            None => Ok([0, 0, columns, rows]),
            Some(&[x, y, width, height]) if fits(x, width, columns) && fits(y, height, rows) => {
                Ok([x, y, width, height])
            }
            Some(_) => {
                Err(fail(lua, format!("a region must be {{ x, y, width, height }} within {}", self.size_text())))
            }
        }
    }
}

/// `test.golden`. The file's name starts with the case's, so that it cannot be taken for the golden of another case.
pub(super) fn golden(lua: &Lua, session: &Session, [image, name, options]: [Value; 3]) -> Result<Value> {
    let Image(pixels) = argument(lua, "the first argument of test.golden", &image)?;
    let name: String = argument(lua, "the name of a golden", &name)?;
    if name.is_empty() || !name.chars().all(|letter| letter.is_alphanumeric() || " -_".contains(letter)) {
        return Err(fail(lua, format!("the name of a golden takes letters, digits, spaces, - and _, not {name:?}")));
    }
    if ["actual", "diff"].contains(&name.as_str()) {
        return Err(fail(
            lua,
            format!("a golden cannot be named \"{name}\": the pictures that a failure leaves have that name"),
        ));
    }
    let tolerance = Spec::new(lua, "test.golden", &options, &["tolerance"])?.get("tolerance")?.unwrap_or(ROUNDING);
    if tolerance == u8::MAX {
        return Err(fail(lua, "a tolerance of 255 would let any PNG pass"));
    }
    if session.is_selected.get() {
        let (site, scope) = (origin(lua), read_scope(lua));
        let checked = off_the_clock(lua, || check_golden(session, &scope, &name, &pixels, tolerance));
        checked.map_err(|error| raise(error.at(site)))?;
    }
    Ok(Value::Nil)
}

fn check_golden(
    session: &Session,
    scope: &ReadScope,
    name: &str,
    pixels: &Pixels,
    tolerance: u8,
) -> std::result::Result<(), Diagnostic> {
    session.within_time()?;
    if let Some([x, y]) = first_non_finite(pixels) {
        let error = Diagnostic::error(Code::NotFinite, format!("the image has a NaN or infinity at pixel {x},{y}"));
        return Err(error.with_help("`jess probe --nan` finds the expression that makes it"));
    }
    let [png, exr] = [Format::Png, Format::Exr]
        .map(|format| session.goldens.read(&session.path, &format!("{name}."), format, scope));
    let drawn = Drawn { pixels, adapter: &Adapter::of(&session.runner.gpu()?), tolerance };
    session.goldens.check_image(png?, exr?, &drawn, scope)
}
