//! Which objects each mesh pass draws, in which order. A list is made again only when its camera
//! or the scene changes, and uploaded only when it is too scattered to draw in place.

use std::ops::Range;

use glam::Mat4;

use super::frustum::Frustum;
use super::order::Order;
use super::{Camera, GpuScene, runs};
use crate::gpu::device::Device;
use crate::plan::{DrawSet, Plan};

/// Uploading a list costs about as much as this many draws, plus one draw for each [`OBJECTS_TO_A_DRAW`].
const DRAWS_TO_AN_UPLOAD: usize = 8;
const OBJECTS_TO_A_DRAW: usize = 512;

pub(in crate::gpu) struct DrawLists {
    lists: Vec<DrawList>,
    /// The list of each mesh pass. Passes that draw the same through the main camera share one.
    of_pass: Vec<Option<usize>>,
}

#[derive(Default)]
pub(super) struct DrawList {
    set: DrawSet,
    culls: bool,
    pub draws: Vec<Draw>,
    /// The objects that `draws` count into.
    pub instances: Option<wgpu::Buffer>,
    /// Whether `instances` holds every object by rank, and not just those of `runs`.
    holds_ranks: bool,
    /// The camera, margin and scene revision that it was made for.
    made_for: Option<(Mat4, Mat4, f32, u64)>,
    /// The ranks that it draws, and the structure that they are ranks in.
    runs: Vec<Range<u32>>,
    structure: u64,
}

/// Some objects of one batch.
pub(super) struct Draw {
    pub batch: usize,
    pub instances: Range<u32>,
}

impl DrawLists {
    pub fn new(plan: &Plan) -> Self {
        let (mut lists, mut shared) = (Vec::new(), std::collections::HashMap::new());
        let of_pass = plan.passes.iter().enumerate().map(|(index, pass)| {
            let (set, culls) = (pass.work.draw_set()?, pass.frustum_cull);
            Some(*shared.entry((set, culls, pass.camera.as_ref().map(|_| index))).or_insert_with(|| {
                lists.push(DrawList { set, culls, ..DrawList::default() });
                lists.len() - 1
            }))
        });
        Self { of_pass: of_pass.collect(), lists }
    }

    pub(super) fn of_pass(&self, pass: usize) -> Option<&DrawList> {
        self.of_pass[pass].map(|list| &self.lists[list])
    }

    /// Whether a pass draws no meshes.
    pub fn is_idle(&self, pass: usize) -> bool {
        self.of_pass[pass].is_none()
    }

    pub fn update(&mut self, device: &Device, pass: usize, camera: &Camera, margin: f32, scene: &mut GpuScene) {
        let Some(list) = self.of_pass[pass].map(|list| &mut self.lists[list]) else { return };
        let key = Some((camera.view.view, camera.view.projection, margin, scene.revision));
        if std::mem::replace(&mut list.made_for, key) == key {
            return;
        }
        if list.culls || !scene.order.blended().is_empty() {
            scene.refresh_bounds();
        }
        let runs = list.visible(&scene.order, camera, margin);
        if runs != list.runs || list.structure != scene.structure {
            list.holds_ranks &= list.structure == scene.structure;
            (list.runs, list.structure) = (runs, scene.structure);
            list.plan_draws(device, &scene.order);
        }
    }
}

impl GpuScene {
    fn refresh_bounds(&mut self) {
        let Order { objects, bounds, .. } = &mut self.order;
        bounds.refresh(|rank| {
            let object = objects[rank] as usize;
            (&self.objects.transforms[object], self.meshes[self.objects.placed[object].mesh as usize].bounds)
        });
    }
}

impl DrawList {
    /// The opaque ranks in order, and then the blended ones from back to front.
    fn visible(&self, order: &Order, camera: &Camera, margin: f32) -> Vec<Range<u32>> {
        let frustum = self.culls.then(|| Frustum::new(camera.view_projection, margin));
        let among = |ranks: Range<u32>| {
            let mut runs = Vec::new();
            let mut add = |ranks| match &frustum {
                Some(frustum) => order.bounds.cull(frustum, ranks, &mut runs),
                None => runs::extend(&mut runs, ranks),
            };
            match self.set {
                DrawSet::Selected => {
                    order.selected.iter().filter(|it| ranks.contains(it)).for_each(|&it| add(it..it + 1))
                }
                _ => add(ranks),
            }
            runs
        };
        let mut runs = if self.set == DrawSet::Blend { Vec::new() } else { among(order.opaque()) };
        if self.set != DrawSet::Opaque {
            let depth = |rank| {
                (camera.view.view.transform_point3a(order.bounds.center(rank)).z, order.objects[rank as usize], rank)
            };
            let mut blended: Vec<_> = among(order.blended()).into_iter().flatten().map(depth).collect();
            // The camera looks down -Z. Objects at one depth keep the scene's order.
            blended.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            blended.into_iter().for_each(|(.., rank)| runs::extend(&mut runs, rank..rank + 1));
        }
        runs
    }

    /// Draws each run where it lies if there are few. Otherwise it uploads them end to end, so that
    /// the runs of one batch join.
    fn plan_draws(&mut self, device: &Device, order: &Order) {
        self.draws.clear();
        for run in &self.runs {
            let (mut rank, mut batch) = (run.start, order.batches.partition_point(|batch| batch.end <= run.start));
            while rank < run.end {
                let end = order.batches[batch].end.min(run.end);
                self.draws.push(Draw { batch, instances: rank..end });
                (rank, batch) = (end, batch + 1);
            }
        }
        let joinable = self.draws.windows(2).filter(|pair| pair[0].batch == pair[1].batch).count();
        let objects: usize = self.runs.iter().map(ExactSizeIterator::len).sum();
        let is_scattered = joinable > DRAWS_TO_AN_UPLOAD + objects / OBJECTS_TO_A_DRAW;
        if is_scattered {
            let mut objects = Vec::with_capacity(objects);
            for Draw { instances, .. } in &mut self.draws {
                let first = objects.len() as u32;
                objects.extend_from_slice(&order.objects[instances.start as usize..instances.end as usize]);
                *instances = first..objects.len() as u32;
            }
            self.upload(device, order, &objects);
        } else if !self.holds_ranks {
            self.upload(device, order, &order.objects);
        }
        self.holds_ranks = !is_scattered;
    }

    fn upload(&mut self, device: &Device, order: &Order, objects: &[u32]) {
        // With room for every object, no move of the camera makes a new buffer.
        let size = 4 * order.objects.len().next_power_of_two() as u64;
        let buffer = self.instances.take().filter(|buffer| buffer.size() == size).unwrap_or_else(|| {
            device.create_buffer("instances", size, wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST)
        });
        device.write_buffer(self.instances.insert(buffer), 0, bytemuck::cast_slice(objects));
    }
}
