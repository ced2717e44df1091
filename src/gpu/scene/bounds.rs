//! Frustum culling, over clusters of objects and then over the objects at a frustum's edge.

use std::ops::Range;

use glam::{Mat4, Vec3A, Vec4};

use crate::scene::Sphere;

/// Consecutive ranks that are tested together first.
const CLUSTER: usize = 64;

/// The six planes of a view-projection, facing inward.
pub(super) struct Frustum([Vec4; 6]);

impl Frustum {
    /// `margin` widens it, in units of half its width and height.
    pub fn new(view_projection: Mat4, margin: f32) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| view_projection.row(row));
        // A plane at infinity has no normal, and culls nothing.
        let unit = |plane: Vec4| {
            Some(plane / plane.truncate().length()).filter(|it| it.is_finite()).unwrap_or(Vec4::W * f32::MAX)
        };
        let edge = w * (1.0 + margin);
        Self([edge + x, edge - x, edge + y, edge - y, z, w - z].map(unit))
    }

    /// How far a sphere's centre is inside the nearest plane.
    fn depth(&self, sphere: Vec4) -> f32 {
        let center = sphere.with_w(1.0);
        self.0.iter().map(|plane| plane.dot(center)).fold(f32::MAX, f32::min)
    }
}

/// World-space spheres by rank, each as centre and radius.
#[derive(Clone, Default)]
pub(super) struct Bounds {
    spheres: Vec<Vec4>,
    /// `None` where an object of the cluster has moved.
    clusters: Vec<Option<Vec4>>,
}

impl Bounds {
    pub fn invalidate(&mut self, rank: u32) {
        if let Some(cluster) = self.clusters.get_mut(rank as usize / CLUSTER) {
            *cluster = None;
        }
    }

    pub fn invalidate_all(&mut self) {
        self.clusters.clear();
    }

    /// Measures the outdated clusters again. `object` gives the transform and local bounds at a rank.
    pub fn refresh<'a>(&mut self, count: usize, object: impl Fn(usize) -> (&'a Mat4, Sphere)) {
        self.spheres.resize(count, Vec4::ZERO);
        self.clusters.resize(count.div_ceil(CLUSTER), None);
        for (index, (cluster, spheres)) in self.clusters.iter_mut().zip(self.spheres.chunks_mut(CLUSTER)).enumerate() {
            cluster.get_or_insert_with(|| {
                for (rank, sphere) in (index * CLUSTER..).zip(spheres.iter_mut()) {
                    let (transform, local) = object(rank);
                    *sphere = transformed(transform, local);
                }
                enclosing(spheres)
            });
        }
    }

    pub fn center(&self, rank: u32) -> Vec3A {
        Vec3A::from_vec4(self.spheres[rank as usize])
    }

    /// Adds to `runs` the ranks in `ranks` whose spheres touch the frustum.
    pub fn cull(&self, frustum: &Frustum, ranks: Range<u32>, runs: &mut Vec<Range<u32>>) {
        let mut start = ranks.start;
        while start < ranks.end {
            let end = (start + 1).next_multiple_of(CLUSTER as u32).min(ranks.end);
            let cluster = self.clusters[start as usize / CLUSTER].unwrap_or(Vec4::W * f32::INFINITY);
            let depth = frustum.depth(cluster);
            if depth >= cluster.w {
                extend(runs, start..end);
            } else if depth >= -cluster.w {
                for (rank, sphere) in (start..).zip(&self.spheres[start as usize..end as usize]) {
                    if frustum.depth(*sphere) >= -sphere.w {
                        extend(runs, rank..rank + 1);
                    }
                }
            }
            start = end;
        }
    }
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

fn enclosing(spheres: &[Vec4]) -> Vec4 {
    let (mut low, mut high) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
    for &sphere in spheres {
        let center = Vec3A::from_vec4(sphere);
        (low, high) = (low.min(center - sphere.w), high.max(center + sphere.w));
    }
    let sphere = ((low + high) / 2.0).extend(high.distance(low) / 2.0);
    // One object that is nowhere must not hide the others.
    if sphere.is_finite() && spheres.iter().all(|sphere| sphere.is_finite()) { sphere } else { Vec4::W * f32::INFINITY }
}
