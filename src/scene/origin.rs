//! Brings a model that stands at map coordinates to the origin.
//!
//! Five million metres out, neighbouring 32-bit floats are half a metre apart. So the nodes of such a model are
//! composed in 64 bits, and a point near it is subtracted before anything is rounded. All that follows, on the CPU
//! and in shaders, sees an ordinary scene.

use std::sync::Arc;

use glam::{DMat4, DVec3, Mat4, Vec3};

use super::rig::{Placement, Rig};
use super::{Mesh, Object, Scene, Sphere};

/// At this many times its own size from the origin, rounding shows in a picture of the whole model.
const FAR_IN_SIZES: f64 = 1000.0;
/// At this many metres, rounding reaches a centimetre, which shows from close by however large the model is.
const FAR_IN_METRES: f64 = 1e5;
/// Within this many times its size of the origin, a thing gains too little by being moved.
const NEAR_IN_SIZES: f64 = 10.0;
/// No camera reaches further than this.
const FARTHEST: f64 = 1e15;

/// How a model with large coordinates is placed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shift {
    /// The point of the file that becomes the world's origin. It is zero if the large coordinates cancel.
    pub origin: DVec3,
    /// A longer distance is too coarse for this model in 32 bits.
    pub limit: f64,
}

impl Scene {
    /// Where a point in the coordinates of the scene's file lies in world space.
    pub fn to_world(&self, in_file: DVec3) -> Vec3 {
        (in_file - self.origin).as_vec3()
    }

    /// The inverse of [`Scene::to_world`]. The result prints with no more digits than it needs.
    pub fn to_file(&self, in_world: Vec3) -> DVec3 {
        (widen(in_world) + self.origin).map(|number| format!("{number:.14e}").parse().unwrap_or(number))
    }

    /// Whether an object of a far model was left behind at the file's origin. Bounds that held it would be useless.
    pub(super) fn is_stray(&self, object: &Object) -> bool {
        let is_at_zero = |bounds: Sphere| {
            (bounds.center.as_dvec3() + self.origin).length() + f64::from(bounds.radius) < self.origin.length() / 100.0
        };
        self.origin != DVec3::ZERO && is_at_zero(self.meshes[object.mesh].bounds.transformed(object.transform))
    }
}

/// The 64-bit point that prints as this one does. A plain conversion would turn 0.1 into 0.10000000149.
pub(crate) fn widen(point: Vec3) -> DVec3 {
    point.to_array().map(|number| number.to_string().parse().unwrap_or(f64::from(number))).into()
}

/// Gives a model an origin of its own, if it needs one. Any other model is left exactly as it is.
pub(super) fn choose(scene: &mut Scene, rig: &mut Rig) {
    let nodes = rig.compose_exactly(rig.nodes.iter().map(|node| node.exact_matrix(node.transform)).collect());
    let placed = || scene.objects.iter().zip(&rig.placements).map(|(it, placement)| (it.mesh, placement));
    let balls = placed().filter_map(|(mesh, it)| Ball::of(scene.meshes[mesh].bounds, at_rest(rig, &nodes, it)));
    let Some((middle, size, reach)) = spread(&balls.collect::<Vec<_>>()) else { return };
    let limit = (FAR_IN_SIZES * reach).min(FAR_IN_METRES.max(NEAR_IN_SIZES * size));

    let mut has_far_vertices = vec![false; scene.meshes.len()];
    for (mesh, placement) in placed().filter(|(_, placement)| placement.deformer.is_none()) {
        let center = scene.meshes[mesh].bounds.center.as_dvec3();
        let distance = at_rest(rig, &nodes, placement).transform_vector3(center).length();
        has_far_vertices[mesh] |= (limit..FARTHEST).contains(&distance);
    }
    // A variant's mesh has the same vertices as the one that it replaces, and the same objects place it.
    for varied in &rig.varied {
        let meshes = || varied.looks.values().chain([&varied.own]).map(|look| look.mesh);
        let is_far = meshes().any(|mesh| has_far_vertices[mesh]);
        meshes().for_each(|mesh| has_far_vertices[mesh] = is_far);
    }
    let has_far_nodes = nodes.iter().any(|node| node.w_axis.truncate().length() > limit);
    let is_far = middle.length() > limit;
    if is_far || has_far_nodes || has_far_vertices.contains(&true) {
        scene.origin = if is_far { round_point_near(middle, size) } else { DVec3::ZERO };
        rig.shift = Some(Shift { origin: scene.origin, limit });
        center_meshes(scene, rig, &has_far_vertices);
    }
}

/// Takes an object's vertices to the file's coordinates. Its first joint stands for the whole of a skin.
fn at_rest(rig: &Rig, nodes: &[DMat4], placement: &Placement) -> DMat4 {
    let joint = placement.deformer.and_then(|deformer| rig.deformers[deformer].skin.as_deref()?.first());
    let (node, local) = joint.map_or((placement.node, placement.instance), |it| (it.node, it.inverse_bind));
    nodes[node] * local.as_dmat4()
}

/// Roughly where an object is.
struct Ball {
    center: DVec3,
    radius: f64,
}

impl Ball {
    /// An object that is scaled to nothing, or out of any camera's reach, has none.
    fn of(bounds: Sphere, transform: DMat4) -> Option<Self> {
        let scale = (0..3).map(|axis| transform.col(axis).length()).fold(0.0, f64::max);
        let (center, radius) = (transform.transform_point3(bounds.center.as_dvec3()), f64::from(bounds.radius) * scale);
        (scale > 0.0 && center.length() + radius < FARTHEST).then_some(Self { center, radius })
    }
}

/// The middle of the objects, the distance from it that holds half of them, and the one that holds all. The first two
/// are medians, since a surveyed model often has a stray marker at the file's origin.
fn spread(balls: &[Ball]) -> Option<(DVec3, f64, f64)> {
    let median = |measure: &dyn Fn(&Ball) -> f64| {
        let mut numbers: Vec<_> = balls.iter().map(measure).collect();
        *numbers.select_nth_unstable_by(balls.len() / 2, f64::total_cmp).1
    };
    balls.first()?;
    let middle = DVec3::from([0, 1, 2].map(|axis| median(&|ball| ball.center[axis])));
    let distance = |ball: &Ball| ball.center.distance(middle) + ball.radius;
    // A lone point has no size, and is framed as if it had a radius of 1.
    let [size, reach] = [median(&distance), balls.iter().map(distance).fold(0.0, f64::max)]
        .map(|length| if length > 1e-12 { length } else { 1.0 });
    Some((middle, size, reach))
}

/// Round numbers near a thing of some size. An axis that is small already stays at zero, so heights usually keep
/// their meaning.
fn round_point_near(center: DVec3, size: f64) -> DVec3 {
    let step = 10_f64.powf(size.log10().round());
    center.map(|number| if number.abs() > NEAR_IN_SIZES * size { (number / step).round() * step } else { 0.0 })
}

/// Moves the vertices of the chosen meshes to around zero, and their objects the other way.
fn center_meshes(scene: &mut Scene, rig: &mut Rig, chosen: &[bool]) {
    let center = |(mesh, &is_chosen): (&mut Arc<Mesh>, &bool)| {
        let Sphere { center, radius } = mesh.bounds.usable();
        let offset = round_point_near(center.as_dvec3(), f64::from(radius)).as_vec3();
        (is_chosen && offset != Vec3::ZERO).then(|| {
            let positions: Arc<[_]> = mesh.positions.iter().map(|&it| (Vec3::from(it) - offset).to_array()).collect();
            *mesh = Arc::new(Mesh { bounds: Sphere::around(&positions), positions, ..Mesh::clone(mesh) });
            offset
        })
    };
    let offsets: Vec<_> = scene.meshes.iter_mut().zip(chosen).map(center).collect();
    for (object, placement) in scene.objects.iter().zip(&mut rig.placements) {
        if let Some(offset) = offsets[object.mesh] {
            placement.instance *= Mat4::from_translation(offset);
        }
    }
}
