//! A prepared plan at one size: its memory, and all that is bound to that memory.

use std::collections::HashSet;

use super::bind::{Binder, Placeholders};
use super::command::{Command, Numbered};
use super::frame::Frame;
use super::imports::Imports;
use super::loop_watch::LoopWatch;
use super::models::RunningModel;
use super::once;
use super::prepare::Prepared;
use super::semantics::Semantics;
use super::tables::Tables;
use super::transfers::TransferBuffers;
use super::uniforms::UniformBuffer;
use crate::gpu::device::Device;
use crate::gpu::memory::allocation::{Allocation, Inherit, MemoryUse, Spare};
use crate::gpu::memory::images::{ImageCache, image_bytes};
use crate::gpu::memory::{Memory, Target, limits};
use crate::gpu::pipeline::{Groups, Variant};
use crate::gpu::scene::{DrawLists, GpuScene};
use crate::plan::Input;
use crate::source::{Diagnostic, Diagnostics};

pub(crate) struct Running {
    pub prepared: Prepared,
    pub size: [u32; 2],
    pub allocation: Allocation,
    pub imports: Imports,
    pub tables: Tables,
    pub transfers: TransferBuffers,
    pub lists: DrawLists,
    pub models: Vec<RunningModel>,
    /// For each pass, the groups of each shader. It is empty while the pass needs binding.
    pub groups: Vec<Vec<Groups>>,
    /// For each pass. It is `None` while anything that it holds needs looking up again.
    commands: Vec<Option<Command>>,
    /// For each pass, whether this frame runs it.
    pub runs: Vec<bool>,
    /// For each pass, whether it draws through a mirrored camera.
    pub mirrored: Vec<bool>,
    pub loop_watch: Option<LoopWatch>,
    pub uniforms: UniformBuffer,
    /// The plan that this one is a changed copy of, if it is.
    #[cfg(feature = "viewer")]
    pub original: Option<super::original::Original>,
    /// The object array that `groups` hold.
    objects: Option<wgpu::Buffer>,
    /// The revision of the scene's structure for which memory was last checked and pipelines were last built.
    structure: Option<u64>,
}

impl Running {
    pub fn new(
        device: &Device,
        prepared: &Prepared,
        size: [u32; 2],
        scene: &GpuScene,
        inherit: Inherit<'_>,
        spare: &Spare,
    ) -> Result<Self, Diagnostics> {
        let tables = Tables::new(prepared.plan(), scene);
        let plan = &tables.sized(prepared.plan());
        limits::check_sizes(&device.capabilities, plan, size)?;
        limits::check_memory(device, plan, size, memory_use(prepared, size, scene).total_bytes)?;
        let allocation = Allocation::new(device, plan, size, inherit, spare)?;
        let (uniforms, transfers, loop_watch) = device.guard(format_args!("technique \"{}\"", plan.name), || {
            (
                UniformBuffer::new(device, plan, size),
                TransferBuffers::new(device, plan, &allocation),
                LoopWatch::new(device, &prepared.0),
            )
        })?;
        Ok(Self {
            prepared: prepared.clone(),
            size,
            allocation,
            imports: Imports::new(plan),
            tables,
            transfers,
            lists: DrawLists::new(plan),
            models: prepared.0.models.iter().map(RunningModel::new).collect::<Result<_, _>>()?,
            groups: vec![Vec::new(); plan.passes.len()],
            commands: plan.passes.iter().map(|_| None).collect(),
            runs: vec![true; plan.passes.len()],
            mirrored: vec![false; plan.passes.len()],
            loop_watch,
            uniforms,
            #[cfg(feature = "viewer")]
            original: None,
            objects: None,
            structure: None,
        })
    }

    /// Takes the passes' own cameras from the plan that ran before, so that their motion goes on.
    pub fn follow(&mut self, earlier: &Self) {
        self.uniforms.inherit_cameras(self.prepared.plan(), &earlier.uniforms, earlier.prepared.plan());
    }

    /// Takes the buffers of the models that it shares with the plan that it replaces.
    pub fn inherit_models(&mut self, mut earlier: Self) {
        for (model, prepared) in self.models.iter_mut().zip(&self.prepared.0.models) {
            model.inherit(prepared, &mut earlier.models);
        }
    }

    /// Does all that a frame needs before its commands and that can fail. In a steady frame that
    /// is nothing.
    pub fn get_ready(
        &mut self,
        device: &Device,
        images: &ImageCache,
        frame: &Frame<'_>,
        scene: &mut GpuScene,
        placeholders: &mut Placeholders,
    ) -> Result<(), Diagnostics> {
        let prepared = &*self.prepared.0;
        let plan = &*prepared.plan;
        self.imports.supply(device, &self.allocation.plan.clone(), frame, &mut self.allocation, |moved| {
            moved.readers.iter().for_each(|&pass| self.groups[pass].clear());
            moved.readers.iter().chain(&moved.drawers).for_each(|&pass| self.commands[pass] = None);
        })?;
        if self.structure != Some(scene.structure()) {
            limits::check_memory(device, plan, self.size, memory_use(&self.prepared, self.size, scene).total_bytes)?;
        }
        // Uploading changes the structure if an object has become mirrored, so it is compared again afterwards.
        scene.upload(device, images, &prepared.needs)?;
        for (model, prepared) in self.models.iter_mut().zip(&prepared.models) {
            model.follow(scene.origin());
            model.scene.upload(device, images, &prepared.needs)?;
        }
        if self.structure != Some(scene.structure()) {
            for (index, pass) in plan.passes.iter().enumerate() {
                self.lists.choose(index, pass, pass.model.map_or(&*scene, |model| &self.models[model].scene))?;
            }
            prepared.build_pipelines(device, &scene.variants(), &self.mirrored)?;
            self.structure = Some(scene.structure());
        }
        if self.objects.as_ref() != scene.object_array() {
            self.objects = scene.object_array().cloned();
            for pass in (0..plan.passes.len()).filter(|&pass| plan.passes[pass].binds(|it| *it == Input::Objects)) {
                (self.groups[pass], self.commands[pass]) = (Vec::new(), None);
            }
        }
        for pass in self.tables.supply(device, images, scene, &mut self.allocation)? {
            (self.groups[pass], self.commands[pass]) = (Vec::new(), None);
        }
        Ok(self.bind(device, images, placeholders)?)
    }

    fn bind(
        &mut self,
        device: &Device,
        images: &ImageCache,
        placeholders: &mut Placeholders,
    ) -> Result<(), Diagnostic> {
        let Self { prepared, allocation, uniforms, objects, loop_watch, .. } = self;
        let mut binder = Binder {
            device,
            images,
            prepared: &prepared.0,
            allocation,
            uniforms,
            objects: objects.as_ref(),
            loop_watch: loop_watch.as_ref(),
            placeholders,
        };
        for (pass, groups) in self.groups.iter_mut().enumerate().filter(|(_, groups)| groups.is_empty()) {
            let model = prepared.0.plan.passes[pass].model;
            binder.objects = model.map_or(objects.as_ref(), |model| self.models[model].scene.object_array());
            *groups = binder.bind(pass)?;
        }
        for pass in 0..self.commands.len() {
            if self.commands[pass].is_none() {
                self.commands[pass] = Some(self.command(pass)?);
            }
        }
        Ok(())
    }

    fn command(&self, pass: usize) -> Result<Command, Diagnostic> {
        let variant = Variant::PLAIN.seen_through(self.mirrored[pass]);
        let pipeline = self.prepared.0.passes[pass].pipelines[variant.index()].get();
        Command::new(&self.allocation.plan.passes[pass], &self.allocation, pipeline, &self.groups[pass])
    }

    /// The commands of the passes that are ready. After [`Running::get_ready`], every pass is.
    pub fn commands(&self) -> impl Iterator<Item = Numbered<'_>> {
        self.commands.iter().enumerate().filter_map(|(pass, command)| Some((pass, command.as_ref()?)))
    }

    pub fn target(&self, resource: usize) -> Option<&Target> {
        self.allocation.memory(resource).and_then(Memory::target)
    }

    pub fn buffer(&self, resource: usize) -> Option<&wgpu::Buffer> {
        self.allocation.memory(resource).and_then(Memory::buffer)
    }

    /// Writes the uniforms, and turns over the triangles of each pass whose camera has become mirrored or stopped being so.
    pub fn update_uniforms(
        &mut self,
        device: &Device,
        semantics: &Semantics<'_>,
        same_parameters: bool,
        scene: &GpuScene,
    ) -> Result<(), Diagnostics> {
        self.uniforms.update(device, self.prepared.plan(), semantics, same_parameters);
        let is_mirrored = |pass: usize| {
            self.prepared.0.passes[pass].follows_camera
                && self.uniforms.camera(pass).unwrap_or(semantics.camera).is_mirrored
        };
        let passes = 0..self.mirrored.len();
        if passes.clone().all(|pass| is_mirrored(pass) == self.mirrored[pass]) {
            return Ok(());
        }
        let mirrored: Vec<_> = passes.clone().map(is_mirrored).collect();
        self.prepared.0.build_pipelines(device, &scene.variants(), &mirrored)?;
        self.mirrored = mirrored;
        self.commands = passes.map(|pass| self.command(pass).map(Some)).collect::<Result<_, _>>()?;
        Ok(())
    }

    /// Decides which passes run, and which objects they draw.
    pub fn schedule(
        &mut self,
        device: &Device,
        semantics: &Semantics<'_>,
        scene: &mut GpuScene,
        previous_scene_revision: u64,
        once_done: &mut HashSet<u64>,
    ) {
        let plan = &**self.prepared.plan();
        let (allocation, uniforms) = (&self.allocation, &self.uniforms);
        let inputs = once::Inputs {
            plan,
            allocation,
            uniforms,
            viewport: self.size,
            scene_revision: scene.revision(),
            previous_scene_revision,
        };
        self.prepared.0.once.schedule(&inputs, once_done, &mut self.runs);
        #[cfg(feature = "viewer")]
        if let Some(original) = &mut self.original {
            original.schedule(device, semantics, &inputs, &mut self.runs);
            while self.prepared.0.once.spread(&mut self.runs) {}
        }
        let margin = plan.jitter.as_ref().map_or(0.0, |_| semantics.jitter_margin());
        for pass in (0..self.runs.len()).filter(|&pass| self.runs[pass]) {
            if self.lists.is_idle(pass) {
                continue;
            }
            let main = (semantics.camera, margin);
            let (camera, margin) = uniforms.camera(pass).map_or(main, |camera| (camera, 0.0));
            let scene = plan.passes[pass].model.map_or(&mut *scene, |model| &mut self.models[model].scene);
            self.lists.update(device, pass, camera, margin, scene);
            if let Some(visible) = plan.passes[pass].counts.and_then(|it| allocation.memory(it)?.buffer()) {
                self.lists.bind_visibility(device, pass, visible);
            }
        }
    }
}

pub(crate) fn memory_use(prepared: &Prepared, size: [u32; 2], scene: &GpuScene) -> MemoryUse {
    let mut memory = MemoryUse::of_plan(&Tables::new(prepared.plan(), scene).sized(prepared.plan()), size);
    memory.total_bytes += image_bytes(prepared.0.images.iter().map(|image| &image.source));
    memory.total_bytes += scene.bytes(&prepared.0.needs) + scene.table_bytes(prepared.plan());
    memory.total_bytes += prepared.0.models.iter().map(|model| model.bytes).sum::<u64>();
    memory
}
