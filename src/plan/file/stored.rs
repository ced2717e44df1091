//! How a value is written as JSON and read back, and the two macros that the schema is declared with.

use std::sync::Arc;

use serde_json::Value;

/// A value, or why the JSON does not hold one.
pub(super) type Opened<T> = Result<T, String>;

/// Something that has a form in a built file.
pub(super) trait Stored: Sized {
    fn store(&self) -> Value;
    fn open(value: &Value) -> Opened<Self>;
}

/// Stores a struct as an object: `"name in the file" => field`.
///
/// A field that an earlier version lacks ends in `= default`. Fields that are not stored follow a `;`, with the
/// values that they open as.
macro_rules! record {
    ($type:ty { $($key:literal => $field:ident $(= $default:expr)?),* $(; $($unstored:ident: $value:expr),*)? }) => {
        impl Stored for $type {
            fn store(&self) -> Value {
                Value::from_iter([$(($key, self.$field.store())),*])
            }

            fn open(value: &Value) -> Opened<Self> {
                Ok(Self {
                    $($field: match value.get($key) {
                        $(None => $default,)?
                        _ => field(value, $key)?,
                    },)*
                    $($($unstored: $value),*)?
                })
            }
        }
    };
}

/// Stores an enum: `"name in the file" => Variant`. A variant with no contents is stored as its name, and any other
/// as `{ name: contents }`. The contents are one value, a list of values, or an object.
macro_rules! choice {
    ($type:ty { $($name:literal => $variant:ident $(($($item:ident),*))? $({ $($key:literal => $field:ident),* })?),* $(,)? }) => {
        impl Stored for $type {
            fn store(&self) -> Value {
                match self {
                    $(Self::$variant $(($($item),*))? $({ $($field),* })? => {
                        named($name, vec![$($($item.store()),*)? $(Value::from_iter([$(($key, $field.store())),*]))?])
                    })*
                }
            }

            fn open(value: &Value) -> Opened<Self> {
                match variant(value)? {
                    $(($name, _contents) => {
                        $(let [$($item),*] = items(_contents)?;)?
                        Ok(Self::$variant $(($(Stored::open($item)?),*))? $({ $($field: field(_contents, $key)?),* })?)
                    })*
                    (name, _) => Err(unknown(name)),
                }
            }
        }
    };
}

pub(super) use {choice, record};

/// One field of an object. A missing one reads as null.
pub(super) fn field<T: Stored>(object: &Value, key: &str) -> Opened<T> {
    T::open(&object[key]).map_err(|cause| format!("in {key}, {cause}"))
}

/// The form of a variant with these contents.
pub(super) fn named(name: &str, mut contents: Vec<Value>) -> Value {
    match contents.len() {
        0 => name.into(),
        1 => Value::from_iter([(name, contents.remove(0))]),
        _ => Value::from_iter([(name, contents)]),
    }
}

/// The name and contents of what [`named`] made.
pub(super) fn variant(value: &Value) -> Opened<(&str, &Value)> {
    let with_contents = || value.as_object()?.iter().next().map(|(name, contents)| (name.as_str(), contents));
    value.as_str().map(|name| (name, &Value::Null)).or_else(with_contents).ok_or_else(|| "expected a name".into())
}

/// The contents of a variant that has `N` values.
pub(super) fn items<const N: usize>(contents: &Value) -> Opened<[&Value; N]> {
    let items = if N == 1 { vec![contents] } else { contents.as_array().into_iter().flatten().collect() };
    items.try_into().map_err(|_| format!("expected a list of {N}"))
}

pub(super) fn unknown(name: &str) -> String {
    format!("\"{name:.40}\" has no meaning")
}

macro_rules! plain {
    ($($type:ty),*) => {$(
        impl Stored for $type {
            fn store(&self) -> Value {
                serde_json::json!(self)
            }

            fn open(value: &Value) -> Opened<Self> {
                serde::Deserialize::deserialize(value).map_err(|error| error.to_string())
            }
        }
    )*};
}

plain!(bool, u8, u16, u32, u64, usize, i32, f32, f64, String);

impl<T: Stored> Stored for Option<T> {
    fn store(&self) -> Value {
        self.as_ref().map_or(Value::Null, T::store)
    }

    fn open(value: &Value) -> Opened<Self> {
        if value.is_null() { Ok(None) } else { T::open(value).map(Some) }
    }
}

impl<T: Stored> Stored for Vec<T> {
    fn store(&self) -> Value {
        self.iter().map(T::store).collect()
    }

    fn open(value: &Value) -> Opened<Self> {
        value.as_array().ok_or("expected a list")?.iter().map(T::open).collect()
    }
}

impl<T: Stored, const N: usize> Stored for [T; N] {
    fn store(&self) -> Value {
        self.iter().map(T::store).collect()
    }

    fn open(value: &Value) -> Opened<Self> {
        Vec::open(value)?.try_into().map_err(|_| format!("expected a list of {N}"))
    }
}

impl<A: Stored, B: Stored> Stored for (A, B) {
    fn store(&self) -> Value {
        vec![self.0.store(), self.1.store()].into()
    }

    fn open(value: &Value) -> Opened<Self> {
        let [first, second] = items(value)?;
        Ok((A::open(first)?, B::open(second)?))
    }
}

impl<T: Stored> Stored for Arc<T> {
    fn store(&self) -> Value {
        T::store(self)
    }

    fn open(value: &Value) -> Opened<Self> {
        T::open(value).map(Arc::new)
    }
}
