//! Writes a graph as Luau, with its passes in an order that only the reads can put right.

use jess::technique::Capture;

use super::{Cell, Graph, Kind, MODULUS, Pass, Resource, Shape, Size, Version, Write};

/// `at` is the texel, in Floats. A texture of another size is read at `at` modulo its size.
const HELPERS: &str = "
local function near(t, at) return vec4(t:load(at)).x end
local function far(t, at) return vec4(t:load(shader.ivec2(at) % shader.ivec2(t:size()))).x end
local function slice(t, z, at) return t:load(shader.ivec3(shader.ivec2(at) % shader.ivec2(t:size().xy), z)).x end
local function element(b, at) return shader.float(b:load(shader.uint(at.x + at.y) % b:size())) end
local function isOdd(at) return (shader.int(at.x) % 2):eq(1) end
local function counts(name, data, index)
    local buffer = graph:buffer(name, { element = shader.uint, data = data })
    graph:compute(name, { over = { 1 }, run = function() buffer:atomicAdd(index, 1) end })
    return buffer
end
";

impl Graph {
    pub(super) fn script(&self, rng: &mut fastrand::Rng) -> String {
        let resources =
            (0..self.resources.len()).map(|index| format!("local r{index} = {}\n", self.declaration(index)));
        let intercepts = self.resources.iter().enumerate().filter_map(|(index, resource)| {
            Some(format!("graph:intercept(r{}, function() return r{index} end)\n", resource.replaces?))
        });
        let mut waiting: Vec<_> = (0..self.passes.len()).collect();
        let passes = std::iter::from_fn(|| {
            // The writers of one resource have to keep their order.
            let resource = self.passes[*rng.choice(&waiting)?].target.resource;
            let first = waiting.iter().position(|&pass| self.passes[pass].target.resource == resource)?;
            Some(self.pass(waiting.remove(first)) + "\n")
        });
        [HELPERS.to_owned()].into_iter().chain(resources).chain(passes).chain(intercepts).collect()
    }

    /// The capture of what a pass leaves in a target.
    pub(super) fn capture(&self, pass: usize) -> Option<Capture> {
        let Pass { target, once, .. } = self.passes[pass];
        let mut capture = Capture::new(format!("r{}", target.resource));
        (capture.after, capture.part.mip, capture.part.layer) =
            (Some(format!("p{pass}")), Some(target.mip), Some(target.layer));
        let resource = self.resources[target.resource];
        (resource.kind != Kind::Buffer && !(once && resource.persistent)).then_some(capture)
    }

    fn declaration(&self, index: usize) -> String {
        let Resource { kind, size, mips, layers, shape, persistent, initial, .. } = self.resources[index];
        let extent = ["scale = 1", "scale = 0.5", "size = { 6, 4 }", "size = { 4, 4 }"][size as usize];
        let layers = if layers > 1 { format!("layers = {layers},") } else { String::new() };
        let (call, spec) = match kind {
            _ if index == self.resources.len() - 1 => return "graph.output".into(),
            Kind::Color if shape == Shape::Cube => ("target", format!("{extent}, cube = true")),
            Kind::Color if shape == Shape::Volume => ("target", "size = { 6, 4, 2 }".into()),
            Kind::Color => {
                ("target", format!("{extent}, mips = {mips}, {layers} clear = {initial}, persistent = {persistent}"))
            }
            Kind::Multisampled => {
                ("target", format!("{extent}, samples = 4, clear = {initial}, persistent = {persistent}"))
            }
            Kind::Imported => ("import", format!("{extent}, clear = {initial}")),
            Kind::Depth { samples } => ("depthTarget", format!("{extent}, samples = {samples}")),
            Kind::Buffer if size == Size::Fixed => (
                "buffer",
                format!("element = shader.uint, data = table.create(4, {initial}), persistent = {persistent}"),
            ),
            Kind::Buffer => (
                "buffer",
                format!("element = shader.uint, count = {{ per = graph.output }}, persistent = {persistent}"),
            ),
        };
        format!("graph:{call}('r{index}', {{ {spec} }})")
    }

    fn view(&self, Cell { resource, mip, layer }: Cell) -> String {
        let Resource { mips, layers, .. } = self.resources[resource];
        let part =
            |name: &str, index: u32, count: u32| if count > 1 { format!(":{name}({index})") } else { String::new() };
        format!("r{resource}{}{}", part("mip", mip, mips), part("layer", layer, layers))
    }

    fn read(&self, reader: &Pass, cell: Cell, version: Version) -> String {
        let version = match version {
            Version::Previous => ":previous()".to_owned(),
            Version::Of(writer) if self.passes[writer + 1..].iter().any(|pass| pass.target == cell) => {
                format!(":after('p{writer}')")
            }
            Version::Of(_) => String::new(),
        };
        let [source, target] = [cell, reader.target].map(|cell| self.resources[cell.resource]);
        if source.shape == Shape::Volume {
            return format!("slice(r{}{version}, {}, at)", cell.resource, cell.layer);
        }
        let cell = Cell { resource: source.replaces.filter(|_| version.is_empty()).unwrap_or(cell.resource), ..cell };
        let same_size = (source.size, cell.mip) == (target.size, reader.target.mip) && target.kind != Kind::Buffer;
        let helper = if source.kind == Kind::Buffer {
            "element"
        } else if same_size {
            "near"
        } else {
            "far"
        };
        let scale = if matches!(source.kind, Kind::Depth { .. }) { " * 16" } else { "" };
        format!("{helper}({}{version}, at){scale}", self.view(cell))
    }

    fn pass(&self, index: usize) -> String {
        let pass = &self.passes[index];
        let reads = (2..)
            .zip(&pass.reads)
            .map(|(weight, &(cell, version))| format!(" + {weight} * {}", self.read(pass, cell, version)));
        let frame = if pass.animated { " + shader.float(shader.frameIndex)" } else { "" };
        let value = format!(
            "shader.float(shader.uint({} + at.x + 3 * at.y{frame}{}) % {MODULUS})",
            pass.constant,
            reads.collect::<String>()
        );

        let target = self.view(pass.target);
        let fragment =
            |body: String| format!("fragment = function() local at = shader.floor(shader.fragCoord.xy) {body} end");
        let color = |more: &str| format!("color = {target}, {more} {}", fragment(format!("return vec4({value})")));
        let run = |body: String| format!("run = function(id) local at = shader.vec2(id.xy) {body} end");
        let (call, spec) = match pass.write {
            Write::Replace if matches!(self.resources[pass.target.resource].kind, Kind::Depth { .. }) => {
                let write = fragment(format!("shader.writeDepth({value} / 16)"));
                ("fullscreen", format!("color = {{}}, depth = {target}, depthCompare = 'always', {write}"))
            }
            Write::Replace => ("fullscreen", color("")),
            Write::Mesh => ("mesh", color("blend = 'add', vertex = gltf.vertex,")),
            Write::Add => ("fullscreen", color("blend = 'add',")),
            Write::Columns { compute: false } => (
                "fullscreen",
                format!(
                    "color = {target}, {}",
                    fragment(format!("shader.when(isOdd(at), shader.discard) return vec4({value})"))
                ),
            ),
            Write::Columns { compute: true } => {
                let store = run(format!(
                    "shader.when(shader.none(isOdd(at)), function() {target}:store(id.xy, vec4({value})) end)"
                ));
                ("compute", format!("over = {target}, {store}"))
            }
            Write::Draw { indirect } => {
                let counts = if indirect {
                    format!("indirect = counts('n{index}', {{ 3, 1, 0, 0 }}, 1)")
                } else {
                    "vertices = 3, instances = 2".into()
                };
                ("draw", color(&format!("{counts}, blend = 'add', vertex = triangle,")))
            }
            Write::Atomic { indirect } => {
                let over = if indirect {
                    format!("indirect = counts('n{index}', {{ 1, 1, 1 }}, 0)")
                } else {
                    format!("over = {target}")
                };
                (
                    "compute",
                    format!(
                        "{over}, workgroup = {{ 2 }}, {}",
                        run(format!("{target}:atomicAdd(id.x, shader.uint({value}))"))
                    ),
                )
            }
        };
        format!("graph:{call}('p{index}', {{ once = {}, keep = {}, {spec} }})", pass.once, pass.keep)
    }
}
