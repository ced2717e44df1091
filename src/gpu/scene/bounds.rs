//! Frustum culling, down a tree of boxes to clusters, and then to the objects at a frustum's edge.

use std::ops::Range;

use glam::{Mat4, Vec3A, Vec4};

use super::frustum::{Aabb, Frustum, Sight};
use super::runs;
use super::runs::Runs;
use crate::scene::Sphere;

/// Consecutive ranks that are tested together.
const CLUSTER: usize = 64;
/// The children of one box in the tree.
const BRANCHES: usize = 8;

/// Where the objects are in the world.
#[derive(Clone, Default)]
pub(super) struct Bounds {
    /// By rank, each as centre and radius.
    spheres: Vec<Vec4>,
    clusters: Vec<Cluster>,
    /// The clusters' boxes, and then each level above them, up to one box. Above a cluster that is not
    /// measured, all are [`Aabb::EVERYWHERE`].
    levels: Vec<Vec<Aabb>>,
    has_stale: bool,
    has_moving: bool,
}

#[derive(Clone, Copy)]
struct Cluster {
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

impl Cluster {
    fn note_move(&mut self) {
        self.state = if self.is_crowd { State::Moving } else { State::Stale };
    }
}

impl Bounds {
    pub fn new(count: usize, crowds: impl Iterator<Item = Range<u32>>) -> Self {
        let mut clusters = vec![Cluster { state: State::Stale, is_crowd: false }; count.div_ceil(CLUSTER)];
        for ranks in crowds {
            let within = (ranks.start as usize).div_ceil(CLUSTER)..ranks.end as usize / CLUSTER;
            within.for_each(|cluster| clusters[cluster].is_crowd = true);
        }
        let sizes = std::iter::successors(Some(clusters.len()), |&size| (size > 1).then(|| size.div_ceil(BRANCHES)));
        let levels = sizes.map(|size| vec![Aabb::EVERYWHERE; size]).collect();
        Self { spheres: vec![Vec4::ZERO; count], clusters, levels, has_stale: true, has_moving: false }
    }

    pub fn note_move(&mut self, rank: u32) {
        let mut index = rank as usize / CLUSTER;
        self.clusters[index].note_move();
        for level in &mut self.levels {
            if std::mem::replace(&mut level[index], Aabb::EVERYWHERE) == Aabb::EVERYWHERE {
                break;
            }
            index /= BRANCHES;
        }
        (self.has_stale, self.has_moving) = (true, true);
    }

    pub fn note_all_moved(&mut self) {
        self.clusters.iter_mut().for_each(Cluster::note_move);
        self.levels.iter_mut().for_each(|level| level.fill(Aabb::EVERYWHERE));
        (self.has_stale, self.has_moving) = (true, true);
    }

    /// Ends a frame. A cluster that does not move again is measured in the next frame.
    pub fn come_to_rest(&mut self) {
        if std::mem::take(&mut self.has_moving) {
            self.clusters.iter_mut().filter(|it| it.state == State::Moving).for_each(|it| it.state = State::Stale);
            self.has_stale = true;
        }
    }

    /// Measures the stale clusters. `object` gives the transform and local bounds at a rank.
    pub fn refresh<'a>(&mut self, object: impl Fn(usize) -> (&'a Mat4, Sphere)) {
        let (true, [lowest, above @ ..]) = (std::mem::take(&mut self.has_stale), &mut self.levels[..]) else { return };
        let clusters = self.clusters.iter_mut().zip(self.spheres.chunks_mut(CLUSTER)).enumerate();
        for (index, (cluster, spheres)) in clusters.filter(|(_, (cluster, _))| cluster.state == State::Stale) {
            for (rank, sphere) in (index * CLUSTER..).zip(spheres.iter_mut()) {
                let (transform, local) = object(rank);
                *sphere = transformed(transform, local);
            }
            let around = |sphere: &Vec4| Aabb { center: Vec3A::from_vec4(*sphere), extent: Vec3A::splat(sphere.w) };
            (lowest[index], cluster.state) = (Aabb::enclosing(spheres.iter().map(around)), State::Measured);
        }
        let mut below = &*lowest;
        for level in above {
            for (parent, children) in level.iter_mut().zip(below.chunks(BRANCHES)) {
                if *parent == Aabb::EVERYWHERE {
                    *parent = Aabb::enclosing(children.iter().copied());
                }
            }
            below = level;
        }
    }

    pub fn center(&self, rank: u32) -> Vec3A {
        Vec3A::from_vec4(self.spheres[rank as usize])
    }

    /// Adds to `runs` the ranks in `ranks` that may be in the frustum.
    pub fn cull(&self, frustum: &Frustum, ranks: Range<u32>, runs: &mut Runs) {
        if !ranks.is_empty() {
            self.cull_level(frustum, self.levels.len() - 1, ranks, runs);
        }
    }

    fn cull_level(&self, frustum: &Frustum, level: usize, ranks: Range<u32>, runs: &mut Runs) {
        for (index, ranks) in split(ranks, CLUSTER * BRANCHES.pow(level as u32)) {
            if level == 0 && self.clusters[index].state == State::Moving {
                runs::extend(runs, ranks);
                continue;
            }
            match frustum.sight(self.levels[level][index]) {
                Sight::Hidden => {}
                Sight::Partial if level > 0 => self.cull_level(frustum, level - 1, ranks, runs),
                Sight::Partial if !self.clusters[index].is_crowd => {
                    let seen = ranks.filter(|&rank| !frustum.hides(self.spheres[rank as usize]));
                    seen.for_each(|rank| runs::extend(runs, rank..rank + 1));
                }
                _ => runs::extend(runs, ranks),
            }
        }
    }
}

/// The blocks of `size` ranks that `ranks` touches, each with its share of them.
fn split(ranks: Range<u32>, size: usize) -> impl Iterator<Item = (usize, Range<u32>)> {
    let (start, end) = (ranks.start as usize, ranks.end as usize);
    (start / size..end.div_ceil(size))
        .map(move |block| (block, start.max(block * size) as u32..end.min((block + 1) * size) as u32))
}

/// A sphere around `local` once that is transformed, as centre and radius.
pub(super) fn transformed(transform: &Mat4, local: Sphere) -> Vec4 {
    let [x, y, z] = [transform.x_axis, transform.y_axis, transform.z_axis].map(Vec3A::from_vec4);
    // The longest axis is too short a bound under shear. Gershgorin's, on the axes' dot products,
    // always holds, and is exact for axes at right angles.
    let [xy, yz, zx] = [x.dot(y), y.dot(z), z.dot(x)].map(f32::abs);
    let stretch = (x.dot(x) + xy + zx).max(y.dot(y) + xy + yz).max(z.dot(z) + yz + zx).sqrt();
    transform.transform_point3a(local.center.into()).extend(local.radius * stretch)
}
