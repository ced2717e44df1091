struct VertexOutput {
    @builtin(position) position: vec4<f32>,
}

struct FragmentOutput {
    @location(0) color0: vec4<f32>,
}

@vertex
fn vertex_main(@builtin(vertex_index) corner: u32) -> VertexOutput {
    let uv = vec2<f32>(f32(corner & 2u), f32((corner & 1u) << 1u));
    var output: VertexOutput;
    output.position = vec4<f32>(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 1.0, 1.0);
    return output;
}

@fragment
fn fragment_main(input: VertexOutput) -> FragmentOutput {
    var output: FragmentOutput;
    output.color0 = vec4<f32>(1.0, 0.0, 0.0, 1.0);
    return output;
}
