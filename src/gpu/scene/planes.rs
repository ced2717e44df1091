//! Moves a camera's near and far planes to where depth is precise, without losing anything that it sees.
//!
//! A depth target tells two distances apart once they differ by 6e-8 times the square of the distance, over the
//! distance to the near plane. So a near plane that is needlessly close makes surfaces fight, and gives every effect
//! that reads depth wrong positions. A camera whose planes suit its scene keeps them.

use super::GpuScene;
use super::nearest::{Search, power_of_two_below};
use crate::plan::{Plan, PlanPass, Work};
use crate::scene::View;
use crate::shader::Semantic;
use crate::shader::wgsl::BindingKind;

/// The rounding of a depth that is close to 1.
const ROUNDING: f32 = f32::EPSILON / 2.0;
/// The error in distance that is aimed for, as a share of the scene's radius. A depth is rounded about four times on its
/// way to a shadow map, and should still be within a fraction of a texel.
const TOLERANCE: f32 = 2.5e-5;
/// The near plane is not moved out by less than this factor.
const WORTHWHILE: f32 = 16.0;
/// The near plane moves out no further than this share of the way to the nearest surface. That leaves room for the
/// vertices that a technique moves.
const SHARE_OF_GAP: f32 = 0.25;
/// Coordinates of this many times the near plane's distance round a position by about half a pixel.
const DEEP: f32 = 8192.0;

/// The last view that was fitted, so that a still frame searches nothing.
#[derive(Clone, Copy)]
pub(super) struct Fitted {
    given: (View, f32, bool),
    revision: u64,
    view: View,
}

impl GpuScene {
    /// The view with its planes fitted. The near plane comes no closer than `least_near`.
    pub fn fit_planes(&mut self, view: View, least_near: f32, plan: &Plan) -> View {
        // Only the scene is searched, so a near plane that moved out could cut what a technique draws by itself.
        let may_move_out = !plan.passes.iter().any(draws_its_own_shapes);
        let (given, revision) = ((view, least_near, may_move_out), self.revision);
        // An orthographic camera's depth is linear, and as precise as its positions are.
        if !view.is_perspective() {
            return view;
        }
        let known = self.fitted.filter(|known| known.given == given && known.revision == revision);
        let view = known.map_or_else(|| self.fit_perspective(view, least_near, may_move_out), |known| known.view);
        self.fitted = Some(Fitted { given, revision, view });
        view
    }

    fn fit_perspective(&mut self, view: View, least_near: f32, may_move_out: bool) -> View {
        let (scene, eye) = (self.bounds.usable(), view.view.inverse().w_axis.truncate());
        let distance = eye.distance(scene.center);
        let farthest = (distance + scene.radius).min(view.far);
        // A vertex's depth is rounded in proportion to the largest number on its way there.
        let largest = farthest.max(eye.length());
        let wanted = (farthest / scene.radius.min(farthest) * largest * ROUNDING / TOLERANCE).min(farthest / 8.0);

        let is_too_near = may_move_out && wanted > view.near * WORTHWHILE;
        let may_cut = least_near < view.near && distance - scene.radius < view.near * 4.0;
        let mut near = view.near;
        if is_too_near || may_cut {
            let within = if is_too_near { wanted / SHARE_OF_GAP } else { near };
            let gap = self.nearest_depth(Search::new(view, eye, least_near, within));
            near = match gap < near {
                true => (gap / 2.0).max(least_near),
                false => power_of_two_below(gap * SHARE_OF_GAP).max(near),
            };
        }
        if largest > near * DEEP && view.far >= distance + scene.radius {
            without_far_plane(view, near, largest)
        } else if near == view.near {
            view
        } else {
            view.with_near(near)
        }
    }
}

/// Whether a pass shows, through the main camera, something that is not the scene's: particles, say.
fn draws_its_own_shapes(pass: &PlanPass) -> bool {
    let projects = || {
        let blocks = pass.shader.module.bindings.iter().filter(|binding| binding.stages.vertex);
        let mut members = blocks.flat_map(|binding| match &binding.kind {
            BindingKind::Uniforms(block) => &block.members[..],
            _ => &[],
        });
        members.any(|member| matches!(member.semantic, Some(Semantic::View | Semantic::ViewProjection)))
    };
    let is_own = pass.model.is_some() || matches!(pass.work, Work::Draw { .. } | Work::DrawIndirect(_));
    is_own && pass.camera.is_none() && projects()
}

/// With no far plane, a vertex's clip z is its clip w less `near`. If `near` is also a multiple of the spacing of
/// floats at `largest`, the two round alike, so a vertex kilometres away adds no error to the depth nearby.
fn without_far_plane(mut view: View, near: f32, largest: f32) -> View {
    let step = power_of_two_below((largest * 4.0 * f32::EPSILON).min(near));
    view.near = (near / step).floor() * step;
    (view.projection.z_axis.z, view.projection.w_axis.z) = (-1.0, -view.near);
    // This is where `Camera::inverse_projection` puts a depth of 1.
    view.far = (view.near.recip() - view.near.recip().next_down()).recip();
    view
}
