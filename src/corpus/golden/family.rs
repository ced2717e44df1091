//! A golden for one family of adapters, such as `glow@nvidia.png`. On that family it stands in for `glow.png`.

use super::failure;
use super::ledger::Goldens;
use super::picture::{Drawn, FAILURE_SUFFIXES, compare};
use super::stored::{Standing, Stored};
use crate::source::{Diagnostic, ReadScope};

impl Goldens {
    /// The files to compare a picture with. `shared` is the golden for all adapters, in each format that it may have.
    pub(super) fn choose_family<const N: usize>(
        &self,
        shared: [Stored; N],
        drawn: &Drawn,
        scope: &ReadScope,
    ) -> Result<[Stored; N], Diagnostic> {
        let mut own = Vec::new();
        for file in &shared {
            let mut name = file.path.file_stem().unwrap_or_default().to_owned();
            name.push(format!("@{}.{}", drawn.adapter.family, file.format.extension()));
            own.push(self.read(&file.path.with_file_name(name), "", file.format, scope)?);
        }
        for file in [&shared[0], &own[0]] {
            failure::forget(&file.path, &FAILURE_SUFFIXES);
        }
        let has_own = own.iter().any(|file| file.standing == Standing::Marked);
        let is_wanted = has_own || self.blesses_family && self.is_spared(&shared, drawn);
        Ok(own.try_into().ok().filter(|_| is_wanted).unwrap_or(shared))
    }

    /// Whether `--bless-family` keeps a golden that `--bless` would replace. It replaces one that this family drew,
    /// which would otherwise go stale.
    fn is_spared(&self, shared: &[Stored], drawn: &Drawn) -> bool {
        let Some(golden) = shared.iter().rfind(|file| matches!(file.standing, Standing::Marked | Standing::Unmarked))
        else {
            return false;
        };
        let is_ours = golden.stamp().is_some_and(|stamp| drawn.adapter.is_family_of(&stamp));
        !is_ours && !self.is_settled(golden) && compare(golden, drawn).is_some()
    }
}
