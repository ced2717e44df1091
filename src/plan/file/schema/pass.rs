//! A pass. The file nests its work by kind, where a plan keeps all of it side by side.

use serde_json::{Value, json};

use crate::plan::file::stored::{Opened, Stored, choice, field, items, named, record, unknown, variant};
use crate::plan::{
    Attachment, Blend, BlendEquation, BlendFactor, BlendOperation, Cull, DrawSet, ObjectFilter, ObjectNames, PlanPass,
    RasterState, ResourcePart, Stencil, StencilOp, Threads, Topology, Work,
};
use crate::render::{LoadOp, StoreOp};

choice! { DrawSet { "Opaque" => Opaque, "Blend" => Blend, "Selected" => Selected, "All" => All } }
record! { ObjectFilter { "include" => include, "exclude" => exclude, "transmissive" => transmissive = None } }
record! { ObjectNames { "nodes" => nodes, "materials" => materials } }
choice! { Topology {
    "Triangles" => Triangles, "TriangleStrip" => TriangleStrip, "Lines" => Lines, "LineStrip" => LineStrip,
    "Points" => Points
} }
choice! { Threads { "Fixed" => Fixed(threads), "Texels" => Texels(target, mip), "Elements" => Elements(buffer) } }

record! { Attachment<ResourcePart> {
    "target" => target, "resolve" => resolve, "load" => load, "store" => store, "blend" => blend,
    "write_mask" => write_mask
} }
choice! { LoadOp { "Clear" => Clear(value), "Load" => Load, "DontCare" => DontCare } }
choice! { StoreOp { "Store" => Store, "Discard" => Discard } }
choice! { Blend {
    "Alpha" => Alpha, "Premultiplied" => Premultiplied, "Add" => Add, "Multiply" => Multiply, "Min" => Min,
    "Max" => Max, "Equations" => Equations { "color" => color, "alpha" => alpha }
} }
record! { BlendEquation { "source" => source, "destination" => destination, "operation" => operation } }
choice! { BlendFactor {
    "Zero" => Zero, "One" => One, "Source" => Source, "OneMinusSource" => OneMinusSource, "SourceAlpha" => SourceAlpha,
    "OneMinusSourceAlpha" => OneMinusSourceAlpha, "Destination" => Destination,
    "OneMinusDestination" => OneMinusDestination, "DestinationAlpha" => DestinationAlpha,
    "OneMinusDestinationAlpha" => OneMinusDestinationAlpha, "SourceAlphaSaturated" => SourceAlphaSaturated
} }
choice! { BlendOperation {
    "Add" => Add, "Subtract" => Subtract, "ReverseSubtract" => ReverseSubtract, "Min" => Min, "Max" => Max
} }

record! { RasterState {
    "cull" => cull, "depth_write" => depth_write, "depth_compare" => depth_compare, "depth_bias" => depth_bias,
    "depth_slope_bias" => depth_slope_bias, "stencil" => stencil, "alpha_to_coverage" => alpha_to_coverage,
    "wireframe" => wireframe
} }
choice! { Cull { "Material" => Material, "Back" => Back, "Front" => Front, "None" => None } }
record! { Stencil {
    "compare" => compare, "reference" => reference, "pass" => pass, "fail" => fail, "depth_fail" => depth_fail,
    "read_mask" => read_mask, "write_mask" => write_mask
} }
choice! { StencilOp {
    "Keep" => Keep, "Zero" => Zero, "Replace" => Replace, "Invert" => Invert, "Increment" => Increment,
    "Decrement" => Decrement, "IncrementWrap" => IncrementWrap, "DecrementWrap" => DecrementWrap
} }

impl Stored for PlanPass {
    fn store(&self) -> Value {
        json!({
            "name": self.name,
            "fused": self.fused,
            "origin": self.origin.store(),
            "once": self.once,
            "before": self.before.store(),
            "shader": self.shader.store(),
            "work": store_work(self),
            "after": self.after.store(),
        })
    }

    fn open(value: &Value) -> Opened<Self> {
        let mut pass = Self {
            name: field(value, "name")?,
            fused: field(value, "fused")?,
            origin: field(value, "origin")?,
            once: field(value, "once")?,
            before: field(value, "before")?,
            shader: field(value, "shader")?,
            after: field(value, "after")?,
            work: Work::Fullscreen,
            counts: None,
            indices: None,
            model: None,
            filter: ObjectFilter::default(),
            instances: 1,
            masked: None,
            frustum_cull: false,
            camera: None,
            colors: Vec::new(),
            depth: None,
            state: RasterState::default(),
        };
        match variant(&value["work"])? {
            ("Raster", raster) => open_raster(&mut pass, raster)?,
            ("Compute", threads) => match variant(threads)? {
                ("Indirect", counts) => (pass.work, pass.counts) = (Work::ComputeIndirect, Some(usize::open(counts)?)),
                _ => pass.work = Work::Compute(Threads::open(threads)?),
            },
            (name, _) => return Err(unknown(name)),
        }
        Ok(pass)
    }
}

fn store_work(pass: &PlanPass) -> Value {
    let geometry = match pass.work {
        Work::Compute(threads) => return json!({ "Compute": threads.store() }),
        Work::ComputeIndirect => return json!({ "Compute": { "Indirect": pass.counts } }),
        Work::Fullscreen => json!("Fullscreen"),
        Work::Mesh(set) => {
            json!({ "Mesh": { "draw": set.store(), "masked": pass.masked.store(), "frustum_cull": pass.frustum_cull, "visible": pass.counts } })
        }
        Work::Draw { topology, vertices, instances } => {
            json!({ "Procedural": { "topology": topology.store(), "vertices": vertices, "instances": instances } })
        }
        Work::DrawIndirect(topology) => json!({ "Indirect": { "topology": topology.store(), "buffer": pass.counts } }),
    };
    let depth = pass.depth.map(|depth| {
        let operations = depth.load.map(|load| (load, depth.store));
        json!({ "target": depth.target.store(), "ops": operations.store() })
    });
    json!({ "Raster": {
        "geometry": geometry,
        "indices": pass.indices,
        "model": pass.model,
        "filter": pass.filter.store(),
        "instances": pass.instances,
        "camera": pass.camera.store(),
        "colors": pass.colors.store(),
        "depth": depth,
        "state": pass.state.store(),
    } })
}

fn open_raster(pass: &mut PlanPass, raster: &Value) -> Opened<()> {
    pass.work = match variant(&raster["geometry"])? {
        ("Fullscreen", _) => Work::Fullscreen,
        ("Mesh", mesh) => {
            (pass.masked, pass.frustum_cull) = (Some(field(mesh, "masked")?), field(mesh, "frustum_cull")?);
            pass.counts = Stored::open(&mesh["visible"])?;
            Work::Mesh(field(mesh, "draw")?)
        }
        ("Procedural", draw) => Work::Draw {
            topology: field(draw, "topology")?,
            vertices: field(draw, "vertices")?,
            instances: field(draw, "instances")?,
        },
        ("Indirect", draw) => {
            pass.counts = Some(field(draw, "buffer")?);
            Work::DrawIndirect(field(draw, "topology")?)
        }
        (name, _) => return Err(unknown(name)),
    };
    (pass.camera, pass.colors, pass.state) =
        (field(raster, "camera")?, field(raster, "colors")?, field(raster, "state")?);
    (pass.indices, pass.model) = (field(raster, "indices")?, field(raster, "model")?);
    pass.filter = field::<Option<_>>(raster, "filter")?.unwrap_or_default();
    pass.instances = field::<Option<_>>(raster, "instances")?.unwrap_or(1);
    let depth = &raster["depth"];
    if !depth.is_null() {
        let (load, store) = field::<Option<(LoadOp, StoreOp)>>(depth, "ops")?.unzip();
        pass.depth =
            Some(Attachment { load, store: store.unwrap_or_default(), ..Attachment::new(field(depth, "target")?) });
    }
    Ok(())
}
