//! On Metal, a thread's load from a texture need not see that thread's own store, unless a `fence()` comes between
//! them. naga has no way to write one. So the thread remembers its latest stores, and a load looks among those first.

use naga::{Block, Expression, Handle, ImageClass, ImageDimension, Statement, StorageAccess, StorageFormat, TypeInner};

/// The most stores that a thread remembers for one texture.
pub(crate) const REMEMBERED_STORES: u32 = 16;

/// It makes every store visible, so the thread then forgets its own: another thread may have replaced them.
pub(super) const BARRIER: &str = "textureBarrier();";

/// The stores are kept in a ring. A load goes through it from the oldest, so that the latest store to its texel wins.
const MEMORY: &str = "
var<private> jess_places_$T: array<vec3i, $ROOM>;
var<private> jess_texels_$T: array<$TEXEL, $ROOM>;
var<private> jess_count_$T: u32;
fn jess_store_$T(at: vec3i, texel: $TEXEL) {
    textureStore($T, $PLACE, texel);
    jess_places_$T[jess_count_$T % $ROOM] = at;
    jess_texels_$T[jess_count_$T % $ROOM] = $ROUNDED;
    jess_count_$T++;
}
fn jess_load_$T(at: vec3i) -> $TEXEL {
    var texel = textureLoad($T, $PLACE);
    for (var age = min(jess_count_$T, $ROOM); age > 0u; age--) {
        let slot = (jess_count_$T - age) % $ROOM;
        if all(jess_places_$T[slot] == at) { texel = jess_texels_$T[slot]; }
    }
    return texel;
}
";

/// A texture that a thread may load from after it has stored to it.
pub(super) struct Hazard {
    name: String,
    format: StorageFormat,
    is_volume: bool,
    has_layers: bool,
    /// The most stores that can come before a load. In a loop there is no telling, and it is `u32::MAX`.
    pub stores: u32,
}

pub(super) fn hazards(module: &naga::Module) -> Vec<Hazard> {
    let hazard = |(texture, variable): (_, &naga::GlobalVariable)| match module.types[variable.ty].inner {
        TypeInner::Image { dim, arrayed, class: ImageClass::Storage { format, access } }
            if access.contains(StorageAccess::LOAD | StorageAccess::STORE) =>
        {
            Some(Hazard {
                name: variable.name.clone()?,
                format,
                is_volume: dim == ImageDimension::D3,
                has_layers: arrayed,
                stores: stores_before_a_load(module, texture).filter(|&stores| stores > 0)?,
            })
        }
        _ => None,
    };
    module.global_variables.iter().filter_map(hazard).collect()
}

impl Hazard {
    /// The module's text, with the texture's loads and stores going through the thread's memory.
    pub fn remember(&self, text: &str) -> String {
        let name = &self.name;
        let text = self.redirect(text, "textureStore", "jess_store");
        let text = self.redirect(&text, "textureLoad", "jess_load");
        let place = match (self.is_volume, self.has_layers) {
            (true, _) => "at",
            (false, true) => "at.xy, at.z",
            (false, false) => "at.xy",
        };
        let (texel, rounded) = as_loaded(self.format);
        let memory = MEMORY.replace("$TEXEL", texel).replace("$ROUNDED", rounded).replace("$PLACE", place);
        text.replace(BARRIER, &format!("{BARRIER} jess_count_{name} = 0u;"))
            + &memory.replace("$ROOM", &format!("{}u", self.stores.min(REMEMBERED_STORES))).replace("$T", name)
    }

    /// Turns each call of `builtin` on the texture into one of `helper`, which takes the place as one `vec3i`.
    fn redirect(&self, text: &str, builtin: &str, helper: &str) -> String {
        let call = format!("{builtin}({}, ", self.name);
        let mut pieces = text.split(&call);
        let mut redirected = pieces.next().unwrap_or_default().to_owned();
        for arguments in pieces {
            let (texel, rest) = first_argument(arguments);
            let (place, rest) = if self.is_volume {
                (texel.to_owned(), rest)
            } else if self.has_layers {
                let (layer, rest) = first_argument(rest.trim_start_matches(','));
                (format!("vec2i({texel}), i32({layer})"), rest)
            } else {
                (format!("vec2i({texel}), 0"), rest)
            };
            redirected += &format!("{helper}_{}(vec3i({place}){rest}", self.name);
        }
        redirected
    }
}

/// Splits the inside of a call just before the comma or bracket that ends its first argument.
fn first_argument(text: &str) -> (&str, &str) {
    let mut depth = 0;
    for (position, letter) in text.char_indices() {
        match letter {
            ',' | ')' if depth == 0 => return text.split_at(position),
            '(' => depth += 1,
            ')' => depth -= 1,
            _ => {}
        }
    }
    (text, "")
}

/// The type of a texel, and what a load gives once `texel` is stored, for the formats that Metal can load and store.
fn as_loaded(format: StorageFormat) -> (&'static str, &'static str) {
    match format {
        StorageFormat::R32Uint => ("vec4u", "vec4u(texel.x, 0, 0, 1)"),
        StorageFormat::Rgba32Uint => ("vec4u", "texel"),
        StorageFormat::R32Float => ("vec4f", "vec4f(texel.x, 0, 0, 1)"),
        StorageFormat::R16Float => ("vec4f", "vec4f(quantizeToF16(texel.x), 0, 0, 1)"),
        StorageFormat::Rgba16Float => ("vec4f", "quantizeToF16(texel)"),
        StorageFormat::R8Unorm => ("vec4f", "vec4f(round(saturate(texel.x) * 255) / 255, 0, 0, 1)"),
        StorageFormat::Rgba8Unorm => ("vec4f", "round(saturate(texel) * 255) / 255"),
        _ => ("vec4f", "texel"),
    }
}

/// What some code does to one texture, at most.
#[derive(Clone, Copy, Default)]
struct Accesses {
    stores: u32,
    /// How many of those come before a load. It is `None` if there is no load.
    before_load: Option<u32>,
}

impl Accesses {
    fn then(self, next: Self) -> Self {
        let before_next = next.before_load.map(|stores| stores.saturating_add(self.stores));
        Self { stores: self.stores.saturating_add(next.stores), before_load: self.before_load.max(before_next) }
    }

    fn or(self, other: Self) -> Self {
        Self { stores: self.stores.max(other.stores), before_load: self.before_load.max(other.before_load) }
    }

    fn repeated(self) -> Self {
        let stores = self.stores.saturating_mul(u32::MAX);
        Self { stores, before_load: self.before_load.map(|_| stores) }
    }
}

fn stores_before_a_load(module: &naga::Module, texture: Handle<naga::GlobalVariable>) -> Option<u32> {
    // naga puts each function ahead of those that call it.
    let mut called = Vec::new();
    for (_, function) in module.functions.iter() {
        called.push(Counter { function, texture, called: &called }.block(&function.body));
    }
    let stages = module.entry_points.iter().map(|entry| &entry.function);
    stages.filter_map(|function| Counter { function, texture, called: &called }.block(&function.body).before_load).max()
}

struct Counter<'a> {
    function: &'a naga::Function,
    texture: Handle<naga::GlobalVariable>,
    /// What each earlier function does.
    called: &'a [Accesses],
}

impl Counter<'_> {
    fn block(&self, block: &Block) -> Accesses {
        block.iter().map(|statement| self.statement(statement)).fold(Accesses::default(), Accesses::then)
    }

    fn statement(&self, statement: &Statement) -> Accesses {
        let expressions = &self.function.expressions;
        let is_texture = |image| expressions[image] == Expression::GlobalVariable(self.texture);
        let is_load = |value| matches!(expressions[value], Expression::ImageLoad { image, .. } if is_texture(image));
        match statement {
            Statement::Emit(values) if values.clone().any(is_load) => Accesses { stores: 0, before_load: Some(0) },
            Statement::ImageStore { image, .. } if is_texture(*image) => Accesses { stores: 1, before_load: None },
            Statement::Call { function, .. } => self.called[function.index()],
            Statement::Block(inner) => self.block(inner),
            Statement::If { accept, reject, .. } => self.block(accept).or(self.block(reject)),
            Statement::Loop { body, continuing, .. } => self.block(body).then(self.block(continuing)).repeated(),
            // The lowering writes no `switch`.
            _ => Accesses::default(),
        }
    }
}
