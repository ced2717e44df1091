//! What the page's controls show and change: parameters, the animation and the variant.

use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use super::{Failure, Player, text};
use crate::host::Staging;
use crate::plan::{Parameter, Plan};
use crate::render::Residency;
use crate::shader::{Constant, Scalar};
use crate::source::{Code, Diagnostic};

#[wasm_bindgen]
impl Player {
    /// A number that changes whenever [`Player::describe`] may list other things.
    #[wasm_bindgen(getter)]
    pub fn revision(&self) -> f64 {
        self.host.revision() as f64
    }

    /// The JSON of a `Description`, which `page/controls.js` declares.
    pub fn describe(&self) -> String {
        let (plan, model) = (self.host.loaded().map(|loaded| loaded.plan()), self.host.model());
        let parameters = plan.iter().flat_map(|plan| &plan.parameters);
        // A technique that draws no scene still has the built-in one, whose menus would do nothing.
        let has_scene = plan.is_some_and(|plan| reads_scene(plan));
        let description = json!({
            "name": plan.map(|plan| &plan.name),
            "parameters": Vec::from_iter(parameters.filter_map(|parameter| self.describe_parameter(parameter))),
            "animations": Vec::from_iter(model.animations().map(|(name, _)| name).filter(|_| has_scene)),
            "animation": model.playing(),
            "variants": Vec::from_iter(model.variants().filter(|_| has_scene)),
            "variant": model.variant(),
            "warnings": Vec::from_iter(self.host.diagnostics().iter().map(text)),
        });
        description.to_string()
    }

    /// Sets all the components of a parameter.
    #[wasm_bindgen(js_name = setParameter)]
    pub fn set_parameter(&mut self, name: &str, numbers: &[f64]) -> Result<(), Failure> {
        let value = self.host.parameter(name).and_then(|present| Constant::from_numbers(present.ty(), numbers));
        let refusal = || Diagnostic::error(Code::Setting, format!("\"{name}\" cannot be set to {numbers:?}"));
        self.host.set_parameter(name, value.ok_or_else(refusal)?)?;
        self.clock.invalidate();
        Ok(())
    }

    /// Plays an animation from its start, or none.
    pub fn play(&mut self, animation: Option<String>) -> Result<(), Failure> {
        self.host.model_mut().play(animation.as_deref())?;
        self.clock.seek(0.0);
        Ok(())
    }

    /// Shows a material variant, or none.
    #[wasm_bindgen(js_name = setVariant)]
    pub fn set_variant(&mut self, variant: Option<String>) -> Result<(), Failure> {
        self.host.model_mut().set_variant(variant.as_deref())?;
        self.clock.invalidate();
        Ok(())
    }

    /// Puts the parameters, the scene and the camera back as the file has them, and restarts.
    pub fn reset(&mut self) -> Result<(), Failure> {
        self.host.unset_values()?;
        self.host.restage(Staging::carried())?;
        self.restart();
        Ok(())
    }
}

impl Player {
    fn describe_parameter(&self, parameter: &Parameter) -> Option<Value> {
        let value = self.host.parameter(&parameter.name)?;
        let (scalar, rows, _) = value.ty().shape()?;
        let least = (scalar == Scalar::UInt || parameter.color).then_some(0.0);
        Some(json!({
            "name": parameter.name,
            "numbers": Vec::from_iter(value.numbers()),
            "rows": rows,
            "isWhole": !scalar.is_float(),
            "isColor": parameter.color,
            "min": parameter.min.or(least),
            "max": parameter.max,
        }))
    }
}

fn reads_scene(plan: &Plan) -> bool {
    plan.passes.iter().any(|pass| pass.work.draw_set().is_some() && pass.model.is_none())
        || plan.resources.iter().any(|resource| resource.residency == Residency::Scene)
}
