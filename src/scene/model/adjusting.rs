//! Plays the parts of an animation that change materials, lights, cameras and visibility.

use std::collections::BTreeSet;

use super::Model;
use crate::scene::animation::{Adjustment, Numbers, Subject, adjusted_lens};
use crate::scene::camera::Lens;
use crate::scene::{Scene, Sphere};

impl Model {
    /// Moves those parts to a moment, and says whether any of them changed.
    pub(super) fn adjust(&mut self, moment: f32) -> bool {
        let adjustments = self.playing.map_or(&[][..], |(index, _)| &self.rig.animations[index].adjustments);
        let numbers: Vec<_> = adjustments.iter().map(|adjustment| adjustment.numbers(moment)).collect();
        let (mut changed, mut changes_visibility) = (false, false);
        for (index, (Adjustment { subject, .. }, now)) in adjustments.iter().zip(&numbers).enumerate() {
            if self.adjusted.get(index) != Some(now) {
                self.rig.copies.set(&mut self.scene, *subject, Some(now));
                changed = true;
                changes_visibility |= matches!(subject, Subject::Visibility(_));
            }
        }
        self.adjusted = numbers;
        if changes_visibility {
            self.update_visibility();
        }
        changed
    }

    /// Puts back to rest whatever the animation has adjusted, before another one is chosen.
    pub(super) fn undo_adjustments(&mut self) {
        let Some((index, _)) = self.playing else { return };
        for adjustment in &self.rig.animations[index].adjustments {
            self.rig.copies.set(&mut self.scene, adjustment.subject, None);
        }
        self.adjusted.clear();
        self.update_visibility();
    }

    /// The lens of one of the file's cameras at this moment.
    pub(super) fn lens(&self, camera: usize, rest: Lens) -> Lens {
        let found = self.adjusted().find(|&(subject, _)| subject == Subject::Lens(camera));
        found.map_or(rest, |(_, numbers)| adjusted_lens(rest, numbers))
    }

    /// Hides what the file and the animation make invisible, and shows what they no longer do. Other objects are left
    /// alone, since a program may have hidden them itself.
    pub(super) fn update_visibility(&mut self) {
        let mut switched_off = self.rig.invisible.clone();
        for (subject, &[visible, ..]) in self.adjusted() {
            match subject {
                Subject::Visibility(node) if visible == 0.0 => switched_off.insert(node),
                Subject::Visibility(node) => switched_off.remove(&node),
                _ => continue,
            };
        }
        let now = self.rig.descendants(|node| switched_off.contains(&node));
        let is_hidden = self.rig.descendants(|node| self.hidden.contains(&node));
        let before = std::mem::replace(&mut self.invisible, now);
        let update = |hidden: &mut bool, node: usize| {
            if self.invisible[node] != (before.get(node) == Some(&true)) {
                *hidden = self.invisible[node] || is_hidden[node];
            }
        };
        self.scene.objects.iter_mut().zip(&self.rig.placements).for_each(|(it, at)| update(&mut it.hidden, at.node));
        self.scene.lights.iter_mut().zip(&self.rig.lights).for_each(|(it, at)| update(&mut it.hidden, at.node));
    }

    /// A sphere around the objects that the file shows, or that the animation may show, if there are any.
    ///
    /// An animation is measured at only a few moments, and a node may appear between two of them.
    pub(super) fn shown_bounds(&self) -> Option<Sphere> {
        let scene = self.scene();
        if self.rig.invisible.is_empty() {
            return scene.visible_bounds();
        }
        let switched = self.adjusted().filter_map(|(subject, _)| match subject {
            Subject::Visibility(node) => Some(node),
            _ => None,
        });
        let always_off = &self.rig.invisible - &switched.collect::<BTreeSet<_>>();
        let is_off = self.rig.descendants(|node| always_off.contains(&node));
        let shows = |object: &usize| self.rig.placements.get(*object).is_none_or(|placement| !is_off[placement.node]);
        let objects = (0..scene.objects.len()).filter(shows).map(|object| scene.objects[object]).collect();
        Scene { meshes: scene.meshes.clone(), objects, ..Scene::default() }.visible_bounds()
    }

    fn adjusted(&self) -> impl Iterator<Item = (Subject, &Numbers)> {
        let adjustments = self.animation().into_iter().flat_map(|animation| &animation.adjustments);
        adjustments.map(|adjustment| adjustment.subject).zip(&self.adjusted)
    }
}
