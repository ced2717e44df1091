//! Switching between the sets of materials that a model's file offers.

use super::{Model, find};
use crate::source::Diagnostic;

impl Model {
    /// The name of each material variant, or its index if it has none.
    pub fn variants(&self) -> impl Iterator<Item = &str> {
        self.rig.variants.iter().map(String::as_str)
    }

    /// The variant that [`Model::set_variant`] chose.
    pub fn variant(&self) -> Option<&str> {
        self.variant.map(|index| self.rig.variants[index].as_str())
    }

    /// Gives the objects the materials of a variant, chosen by name or index, or else their own again.
    pub fn set_variant(&mut self, name: Option<&str>) -> Result<(), Diagnostic> {
        let names: Vec<_> = self.variants().collect();
        self.variant = name.map(|name| find("variant", name, &names)).transpose()?;
        for varied in &self.rig.varied {
            let look = self.variant.and_then(|variant| varied.looks.get(&variant)).unwrap_or(&varied.own);
            for object in self.scene.objects.iter_mut().take(varied.objects.end).skip(varied.objects.start) {
                (object.mesh, object.material) = (look.mesh, look.material);
            }
        }
        Ok(())
    }
}
