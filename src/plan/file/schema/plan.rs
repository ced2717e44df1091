//! A plan as a whole, and the answers that it was made for.

use serde_json::Value;

use crate::plan::file::stored::{Opened, Stored, choice, field, items, named, record, unknown, variant};
use crate::plan::{Answer, ImageSource, ModelSource, Parameter, Plan, Transfer};

record! { Plan {
    "name" => name, "id" => id, "resources" => resources, "images" => images, "parameters" => parameters,
    "jitter" => jitter, "start" => start, "passes" => passes, "finish" => finish, "captures" => captures,
    "models" => models = Vec::new(), "converges" => converges = 1
} }
record! { ImageSource { "name" => name, "srgb" => srgb, "origin" => origin; path: Default::default() } }
record! { ModelSource { "name" => name, "origin" => origin; path: Default::default() } }
record! { Parameter {
    "name" => name, "default" => default, "min" => min, "max" => max, "color" => color, "origin" => origin
} }
choice! { Transfer {
    "Clear" => Clear { "target" => target, "value" => value }, "Fill" => Fill { "buffer" => buffer },
    "Copy" => Copy { "from" => from, "to" => to, "part" => part }
} }
choice! { Answer {
    "Supports" => Supports(feature, answer), "ViewportAtLeast" => ViewportAtLeast(height, answer),
    "SceneUses" => SceneUses(feature, answer)
} }
