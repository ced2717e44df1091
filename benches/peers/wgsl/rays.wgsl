// The nearest hit in jess's own tree, as one would write it by hand: inner loops over nodes and over a leaf's
// triangles, and Möller and Trumbore's test. `CENTER` and `RADIUS` are declared ahead of this.

struct Record {
    a: vec3f,
    a_word: u32,
    b: vec3f,
    b_word: u32,
    c: vec3f,
    c_word: u32,
    d: vec3f,
    d_word: u32,
}

@group(0) @binding(4) var<storage> tree: array<array<vec4u, 4>>;

// Four wide loads.
fn record(link: u32) -> Record {
    let p = tree[link >> 2u];
    return Record(
        bitcast<vec3f>(p[0].xyz), p[0].w,
        bitcast<vec3f>(p[1].xyz), p[1].w,
        bitcast<vec3f>(p[2].xyz), p[2].w,
        bitcast<vec3f>(p[3].xyz), p[3].w,
    );
}

const NOTHING = 0u;
const NODE = 1u;
const TRIANGLE = 2u;
const OBJECT = 3u;
const DOUBLE_SIDED = 4u;
const BLENDED = 16u;
const MISS = 3e38;

struct Hit {
    distance: f32,
    object: u32,
    triangle: u32,
    weights: vec2f,
}

fn reciprocal(direction: vec3f) -> vec3f {
    return 1.0 / select(direction, vec3f(1e-20), abs(direction) < vec3f(1e-20));
}

fn entry(low: vec3f, high: vec3f, origin: vec3f, inverse: vec3f, limit: f32) -> f32 {
    let a = (low - origin) * inverse;
    let b = (high - origin) * inverse;
    let near = min(a, b);
    let far = max(a, b);
    let enters = max(max(near.x, near.y), max(near.z, 0.0));
    return select(MISS, enters, enters <= min(min(far.x, far.y), min(far.z, limit)) * 1.000001);
}

fn trace(world_origin: vec3f, world_direction: vec3f) -> Hit {
    var hit = Hit(1e30, 0u, 0u, vec2f());
    var stack: array<u32, 64>;
    var waiting = 0u;
    var outside = 0u;
    var object = 0u;
    var flags = 0u;
    let world_inverse = reciprocal(world_direction);
    var origin = world_origin;
    var direction = world_direction;
    var inverse = world_inverse;
    var link = tree[0][0].w;
    loop {
        while (link & 3u) == NODE {
            let node = record(link);
            let left = entry(node.a, node.b, origin, inverse, hit.distance);
            let right = entry(node.c, node.d, origin, inverse, hit.distance);
            link = select(NOTHING, select(node.b_word, node.a_word, left <= right), min(left, right) < MISS);
            if max(left, right) < MISS {
                stack[waiting] = select(node.a_word, node.b_word, left <= right);
                waiting++;
            }
        }
        while (link & 3u) == TRIANGLE {
            let triangle = record(link);
            link = triangle.a_word;
            let first = triangle.b - triangle.a;
            let second = triangle.c - triangle.a;
            let offset = origin - triangle.a;
            let p = cross(direction, second);
            let q = cross(offset, first);
            let facing = dot(first, p);
            let uvt = vec3f(dot(offset, p), dot(direction, q), dot(second, q)) / facing;
            let shows = facing > 0.0 || (facing < 0.0 && (flags & DOUBLE_SIDED) != 0u);
            if shows && all(uvt >= vec3f()) && uvt.x + uvt.y <= 1.0 && uvt.z < hit.distance {
                hit = Hit(uvt.z, object, triangle.b_word, uvt.xy);
            }
        }
        if (link & 3u) == OBJECT {
            let instance = record(link);
            if (instance.d_word & BLENDED) == 0u {
                let to_model = mat3x3f(instance.a, instance.b, instance.c);
                origin = to_model * world_origin + instance.d;
                direction = to_model * world_direction;
                inverse = reciprocal(direction);
                link = instance.a_word;
                object = instance.b_word;
                flags = instance.d_word;
                outside = waiting;
                continue;
            }
        }
        if waiting == 0u {
            break;
        }
        if waiting == outside {
            origin = world_origin;
            inverse = world_inverse;
            outside = 0u;
        }
        waiting--;
        link = stack[waiting];
    }
    return hit;
}

fn shown(start: vec3f, direction: vec3f) -> vec4f {
    let hit = trace(CENTER + start * RADIUS, direction);
    let id = f32((hit.object + hit.triangle) % 16u) / 16.0;
    return vec4f(RADIUS / (hit.distance + RADIUS), 0.5 + vec3f(id, hit.weights) / 256.0);
}

fn hash(seed: u32) -> u32 {
    let state = seed * 747796405u + 2891336453u;
    let word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
    return (word >> 22u) ^ word;
}

@fragment
fn camera(pixel: Pixel) -> @location(0) vec4f {
    let right = vec3f(0.8, 0.0, -0.6) * (pixel.uv.x - 0.5) * 2.4;
    let up = vec3f(-0.28, 0.88, -0.37) * (0.5 - pixel.uv.y) * 1.35;
    return shown(vec3f(0.9, 0.8, 1.2), vec3f(-0.9, -0.8, -1.2) + right + up);
}

@fragment
fn scattered(pixel: Pixel) -> @location(0) vec4f {
    let xy = vec2u(pixel.position.xy);
    let seed = hash(xy.y * 4096u + xy.x);
    return shown((unpack4x8unorm(seed).xyz - 0.5) * 0.8, unpack4x8unorm(hash(seed)).xyz - 0.5);
}
