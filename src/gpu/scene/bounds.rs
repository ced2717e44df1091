//! Frustum culling, over regions, then their clusters, and then the objects at a frustum's edge.

use std::ops::Range;

use glam::{Mat4, Vec3A, Vec4};

use crate::scene::Sphere;

/// Consecutive ranks that are tested together, and consecutive clusters that are.
const CLUSTER: usize = 64;
const REGION: usize = 16;
/// A sphere that no frustum hides or holds.
const EVERYWHERE: Vec4 = Vec4::new(0.0, 0.0, 0.0, f32::INFINITY);

/// The six planes of a view-projection, facing inward, as the rows of two matrices.
pub(super) struct Frustum([Mat4; 2]);

enum Sight {
    Hidden,
    Partial,
    Whole,
}

impl Frustum {
    /// `margin` widens it, in units of half its width and height.
    pub fn new(view_projection: Mat4, margin: f32) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| view_projection.row(row));
        // A plane at infinity has no normal, and culls nothing.
        let unit = |plane: Vec4| {
            Some(plane / plane.truncate().length()).filter(|it| it.is_finite()).unwrap_or(Vec4::W * f32::MAX)
        };
        let rows =
            |planes: [Vec4; 4]| Mat4::from_cols_array_2d(&planes.map(|plane| unit(plane).to_array())).transpose();
        let edge = w * (1.0 + margin);
        Self([rows([edge + x, edge - x, edge + y, edge - y]), rows([z, w - z, z, w - z])])
    }

    fn sight(&self, sphere: Vec4) -> Sight {
        let center = sphere.with_w(1.0);
        match (self.0[0] * center).min(self.0[1] * center).min_element() {
            depth if depth < -sphere.w => Sight::Hidden,
            depth if depth >= sphere.w => Sight::Whole,
            _ => Sight::Partial,
        }
    }
}

/// World-space spheres, each as centre and radius.
#[derive(Clone, Default)]
pub(super) struct Bounds {
    /// By rank.
    spheres: Vec<Vec4>,
    clusters: Vec<Cluster>,
    regions: Vec<Vec4>,
    has_stale: bool,
    has_moving: bool,
}

#[derive(Clone, Copy)]
struct Cluster {
    sphere: Vec4,
    state: State,
    /// A cluster within a crowd is drawn or culled whole, and is not culled while it moves.
    is_crowd: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Measured,
    Stale,
    Moving,
}

impl Bounds {
    pub fn new(count: usize, crowds: impl Iterator<Item = Range<u32>>) -> Self {
        let mut clusters =
            vec![Cluster { sphere: EVERYWHERE, state: State::Stale, is_crowd: false }; count.div_ceil(CLUSTER)];
        for ranks in crowds {
            let within = (ranks.start as usize).div_ceil(CLUSTER)..ranks.end as usize / CLUSTER;
            within.for_each(|cluster| clusters[cluster].is_crowd = true);
        }
        let regions = vec![EVERYWHERE; clusters.len().div_ceil(REGION)];
        Self { spheres: vec![EVERYWHERE; count], clusters, regions, has_stale: true, has_moving: false }
    }

    pub fn note_move(&mut self, rank: u32) {
        let index = rank as usize / CLUSTER;
        let cluster = &mut self.clusters[index];
        (cluster.sphere, self.regions[index / REGION]) = (EVERYWHERE, EVERYWHERE);
        cluster.state = if cluster.is_crowd { State::Moving } else { State::Stale };
        (self.has_stale, self.has_moving) = (true, true);
    }

    pub fn note_all_moved(&mut self) {
        (0..self.spheres.len() as u32).step_by(CLUSTER).for_each(|rank| self.note_move(rank));
    }

    /// Ends a frame. What does not move again is measured in the next.
    pub fn come_to_rest(&mut self) {
        if std::mem::take(&mut self.has_moving) {
            self.clusters.iter_mut().filter(|it| it.state == State::Moving).for_each(|it| it.state = State::Stale);
            self.has_stale = true;
        }
    }

    /// Measures the stale clusters. `object` gives the transform and local bounds at a rank.
    pub fn refresh<'a>(&mut self, object: impl Fn(usize) -> (&'a Mat4, Sphere)) {
        if !std::mem::take(&mut self.has_stale) {
            return;
        }
        let clusters = self.clusters.iter_mut().zip(self.spheres.chunks_mut(CLUSTER)).enumerate();
        for (index, (cluster, spheres)) in clusters.filter(|(_, (cluster, _))| cluster.state == State::Stale) {
            for (rank, sphere) in (index * CLUSTER..).zip(spheres.iter_mut()) {
                let (transform, local) = object(rank);
                *sphere = transformed(transform, local);
            }
            (cluster.sphere, cluster.state) = (enclosing(spheres.iter().copied()), State::Measured);
        }
        for (region, clusters) in self.regions.iter_mut().zip(self.clusters.chunks(REGION)) {
            if *region == EVERYWHERE {
                *region = enclosing(clusters.iter().map(|cluster| cluster.sphere));
            }
        }
    }

    pub fn center(&self, rank: u32) -> Vec3A {
        Vec3A::from_vec4(self.spheres[rank as usize])
    }

    /// Adds to `runs` the ranks in `ranks` that may be in the frustum.
    pub fn cull(&self, frustum: &Frustum, ranks: Range<u32>, runs: &mut Vec<Range<u32>>) {
        for (region, ranks) in split(ranks, CLUSTER * REGION) {
            match frustum.sight(self.regions[region]) {
                Sight::Hidden => {}
                Sight::Whole => extend(runs, ranks),
                Sight::Partial => {
                    split(ranks, CLUSTER).for_each(|(index, ranks)| self.cull_cluster(frustum, index, ranks, runs))
                }
            }
        }
    }

    fn cull_cluster(&self, frustum: &Frustum, index: usize, ranks: Range<u32>, runs: &mut Vec<Range<u32>>) {
        let cluster = &self.clusters[index];
        match frustum.sight(cluster.sphere) {
            Sight::Hidden => {}
            Sight::Partial if !cluster.is_crowd => {
                let seen = ranks.filter(|&rank| !matches!(frustum.sight(self.spheres[rank as usize]), Sight::Hidden));
                seen.for_each(|rank| extend(runs, rank..rank + 1));
            }
            _ => extend(runs, ranks),
        }
    }
}

/// The blocks of `size` ranks that `ranks` touches, each with its share of them.
fn split(ranks: Range<u32>, size: usize) -> impl Iterator<Item = (usize, Range<u32>)> {
    let blocks = ranks.start as usize / size..(ranks.end as usize).div_ceil(size);
    blocks.map(move |block| (block, ranks.start.max((block * size) as u32)..ranks.end.min(((block + 1) * size) as u32)))
}

/// Adds ranks to a list of runs, as part of the last where they follow it.
pub(super) fn extend(runs: &mut Vec<Range<u32>>, ranks: Range<u32>) {
    match runs.last_mut() {
        Some(last) if last.end == ranks.start => last.end = ranks.end,
        _ if ranks.is_empty() => {}
        _ => runs.push(ranks),
    }
}

fn transformed(transform: &Mat4, local: Sphere) -> Vec4 {
    let [x, y, z] = [transform.x_axis, transform.y_axis, transform.z_axis].map(Vec3A::from_vec4);
    // The longest axis is too short a bound under shear. Gershgorin's, on the axes' dot products,
    // always holds, and is exact for axes at right angles.
    let [xy, yz, zx] = [x.dot(y), y.dot(z), z.dot(x)].map(f32::abs);
    let stretch = (x.dot(x) + xy + zx).max(y.dot(y) + xy + yz).max(z.dot(z) + yz + zx).sqrt();
    transform.transform_point3a(local.center.into()).extend(local.radius * stretch)
}

fn enclosing(spheres: impl Iterator<Item = Vec4>) -> Vec4 {
    let (mut low, mut high) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
    for sphere in spheres {
        if !sphere.is_finite() {
            return EVERYWHERE;
        }
        let center = Vec3A::from_vec4(sphere);
        (low, high) = (low.min(center - sphere.w), high.max(center + sphere.w));
    }
    ((low + high) / 2.0).extend(high.distance(low) / 2.0)
}
