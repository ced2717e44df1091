//! Which objects each mesh pass draws, in which order. A list is made again only when its camera
//! or the scene changes, and uploaded only when it is too scattered to draw in place.

use std::ops::Range;

use glam::Mat4;

use super::choice::Choice;
use super::commands::{Commands, Draw};
use super::frustum::Frustum;
use super::growing::fit;
use super::order::Order;
use super::visibility::Visibility;
use super::{Camera, GpuScene, materials, runs};
use crate::gpu::device::{Batches, Device};
use crate::plan::{DrawSet, Plan, PlanPass};
use crate::source::Diagnostic;

/// Uploading a list costs about as much as this many draws, plus one draw for each [`OBJECTS_TO_A_DRAW`].
const DRAWS_TO_AN_UPLOAD: usize = 8;
const OBJECTS_TO_A_DRAW: usize = 512;

pub(in crate::gpu) struct DrawLists {
    lists: Vec<DrawList>,
    /// The list of each mesh pass. Passes that draw the same through the main camera share one.
    of_pass: Vec<Option<usize>>,
}

/// All that a list depends on, besides the scene and the camera.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct ListKey {
    set: DrawSet,
    culls: bool,
    /// Whether a shader has no material table, so that each material takes a draw.
    binds_each_material: bool,
    /// The pass, if it has a camera, a buffer of visibility, a model or a choice of its own.
    owner: Option<usize>,
}

impl ListKey {
    fn of(index: usize, pass: &PlanPass) -> Option<Self> {
        let is_own = pass.camera.is_some() || pass.counts.is_some() || pass.model.is_some() || Choice::is_needed(pass);
        Some(Self {
            set: pass.work.draw_set()?,
            culls: pass.frustum_cull,
            binds_each_material: pass.shaders().any(|shader| materials::binds_each(&shader.module)),
            owner: is_own.then_some(index),
        })
    }
}

#[derive(Default)]
pub(super) struct DrawList {
    key: ListKey,
    choice: Option<Choice>,
    pub commands: Commands,
    /// The objects that `commands` count into.
    pub instances: Option<wgpu::Buffer>,
    /// What the GPU leaves of those two, if the pass has a buffer of visibility.
    pub visibility: Option<Visibility>,
    /// Whether `instances` holds every object by rank, and not just those of `runs`.
    holds_ranks: bool,
    /// The camera, margin and scene revision that it was made for.
    made_for: Option<(Mat4, Mat4, f32, u64)>,
    /// The ranks that it draws, and the structure that they are ranks in.
    runs: Vec<Range<u32>>,
    structure: u64,
}

impl DrawLists {
    pub fn new(plan: &Plan) -> Self {
        let (mut lists, mut shared) = (Vec::new(), std::collections::HashMap::new());
        let of_pass = plan.passes.iter().enumerate().map(|(index, pass)| {
            Some(*shared.entry(ListKey::of(index, pass)?).or_insert_with_key(|key| {
                let visibility = pass.counts.map(|_| Visibility::default());
                lists.push(DrawList { key: key.clone(), visibility, ..DrawList::default() });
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

    /// Whether a mesh pass has no object to draw, after [`DrawLists::update`].
    pub fn is_empty(&self, pass: usize) -> bool {
        self.of_pass(pass).is_some_and(|list| list.runs.is_empty())
    }

    /// Finds the objects that a pass names. It must be called whenever the scene has a new structure.
    pub fn choose(&mut self, index: usize, pass: &PlanPass, scene: &GpuScene) -> Result<(), Diagnostic> {
        if let Some(list) = self.of_pass[index].map(|list| &mut self.lists[list]).filter(|_| Choice::is_needed(pass)) {
            (list.choice, list.made_for) = (Some(Choice::new(pass, list.key.set, scene)?), None);
        }
        Ok(())
    }

    pub fn update(&mut self, device: &Device, pass: usize, camera: &Camera, margin: f32, scene: &mut GpuScene) {
        let Some(list) = self.of_pass[pass].map(|list| &mut self.lists[list]) else { return };
        let key = Some((camera.view.view, camera.view.projection, margin, scene.revision));
        if std::mem::replace(&mut list.made_for, key) == key {
            return;
        }
        if list.key.culls || !scene.order.blended().is_empty() {
            scene.refresh_bounds();
        }
        let runs = list.visible(&scene.order, camera, margin);
        let runs = list.choice.as_ref().map(|choice| choice.narrow(&runs)).unwrap_or(runs);
        if runs != list.runs || list.structure != scene.structure {
            list.holds_ranks &= list.structure == scene.structure;
            (list.runs, list.structure) = (runs, scene.structure);
            let draws = list.plan_draws(device, &scene.order);
            let sifted = list.visibility.is_some().then_some(list.copies());
            list.commands.make(device, scene, &draws, list.key.binds_each_material, sifted);
        }
    }

    /// Gives a pass its buffer of visibility, after [`DrawLists::update`].
    pub fn bind_visibility(&mut self, device: &Device, pass: usize, visible: &wgpu::Buffer) {
        if let Some(DrawList { commands, instances: Some(instances), visibility: Some(visibility), .. }) =
            self.of_pass[pass].map(|list| &mut self.lists[list])
            && let Some(commands) = commands.buffer()
        {
            visibility.bind(device, commands, instances, visible);
        }
    }

    /// Records what has to come just before a pass: the choice of its objects by its buffer of visibility.
    pub fn encode_visibility(&self, batches: &mut Batches<'_>, pass: usize) {
        if let Some(DrawList { commands, visibility: Some(visibility), .. }) = self.of_pass(pass) {
            visibility.encode(batches, commands.list.len());
        }
    }
}

impl GpuScene {
    pub(super) fn refresh_bounds(&mut self) {
        let Order { objects, bounds, .. } = &mut self.order;
        bounds.refresh(|rank| {
            let object = objects[rank] as usize;
            let mesh = self.objects.placed[object].mesh as usize;
            (&self.objects.transforms[object], self.poses.of(mesh).map_or(self.meshes[mesh].bounds, |pose| pose.bounds))
        });
    }
}

impl DrawList {
    /// How many times it draws each object.
    fn copies(&self) -> usize {
        self.choice.as_ref().map_or(1, |choice| choice.copies.max(1) as usize)
    }

    /// The opaque ranks in order, and then the blended ones from back to front.
    fn visible(&self, order: &Order, camera: &Camera, margin: f32) -> Vec<Range<u32>> {
        let frustum = self.key.culls.then(|| Frustum::new(camera.view_projection, margin));
        let among = |ranks: Range<u32>| {
            let mut runs = Vec::new();
            let mut add = |ranks| match &frustum {
                Some(frustum) => order.bounds.cull(frustum, ranks, &mut runs),
                None => runs::extend(&mut runs, ranks),
            };
            match self.key.set {
                DrawSet::Selected => {
                    order.selected.iter().filter(|it| ranks.contains(it)).for_each(|&it| add(it..it + 1))
                }
                _ => add(ranks),
            }
            runs
        };
        let mut runs = if self.key.set == DrawSet::Blend { Vec::new() } else { among(order.opaque()) };
        if self.key.set != DrawSet::Opaque {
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
    /// the runs of one batch join. So it does with instances, where each object is there once for each.
    fn plan_draws(&mut self, device: &Device, order: &Order) -> Vec<Draw> {
        let mut draws = Vec::new();
        for run in &self.runs {
            let (mut rank, mut batch) = (run.start, order.batches.partition_point(|batch| batch.end <= run.start));
            while rank < run.end {
                let end = order.batches[batch].end.min(run.end);
                draws.push(Draw { batch, instances: rank..end });
                (rank, batch) = (end, batch + 1);
            }
        }
        let joinable = draws.windows(2).filter(|pair| pair[0].batch == pair[1].batch).count();
        let objects: usize = self.runs.iter().map(ExactSizeIterator::len).sum();
        let copies = self.copies();
        let is_scattered = copies > 1 || joinable > DRAWS_TO_AN_UPLOAD + objects / OBJECTS_TO_A_DRAW;
        if is_scattered {
            let mut objects = Vec::with_capacity(objects * copies);
            for Draw { instances, .. } in &mut draws {
                let first = objects.len() as u32;
                match &order.objects[instances.start as usize..instances.end as usize] {
                    run if copies == 1 => objects.extend_from_slice(run),
                    run => objects.extend(run.iter().flat_map(|&object| std::iter::repeat_n(object, copies))),
                }
                *instances = first..objects.len() as u32;
            }
            self.upload(device, order, &objects);
        } else if !self.holds_ranks {
            self.upload(device, order, &order.objects);
        }
        self.holds_ranks = !is_scattered;
        draws
    }

    fn upload(&mut self, device: &Device, order: &Order, objects: &[u32]) {
        // With room for every object, no move of the camera makes a new buffer.
        let room = order.objects.len().max(self.choice.as_ref().map_or(0, |choice| choice.most_instances));
        let size = 4 * room.next_power_of_two() as u64;
        let usage = wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST;
        fit(&mut self.instances, device, "instances", size, usage);
        self.instances.iter().for_each(|buffer| device.write_buffer(buffer, 0, bytemuck::cast_slice(objects)));
    }
}
