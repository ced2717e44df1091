//! Chooses an adapter and opens its device.

use wgpu::Features;

use super::Device;
use crate::source::{Code, Diagnostic};

/// Asked for wherever the adapter has them.
const USEFUL: Features = Features::TIMESTAMP_QUERY
    .union(Features::FLOAT32_FILTERABLE)
    .union(Features::FLOAT32_BLENDABLE)
    .union(Features::RG11B10UFLOAT_RENDERABLE)
    .union(Features::BGRA8UNORM_STORAGE)
    .union(Features::INDIRECT_FIRST_INSTANCE)
    .union(Features::POLYGON_MODE_LINE)
    .union(Features::CLEAR_TEXTURE)
    .union(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES);

const INSTALL: &str = if cfg!(target_os = "linux") {
    "install a Vulkan driver; on Debian and Ubuntu, `mesa-vulkan-drivers` and `libvulkan1` work even with no GPU"
} else {
    "install or update the graphics driver"
};

/// Opens a device of `instance` that can present to `surface`, with the adapter's own limits.
pub(crate) fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface<'_>>) -> Result<Device, Diagnostic> {
    let adapter = match std::env::var("WGPU_ADAPTER_NAME") {
        Ok(name) => named_adapter(instance, surface, &name)?,
        Err(_) => best_adapter(instance, surface)?,
    };
    let descriptor = wgpu::DeviceDescriptor {
        label: Some("jess"),
        required_features: adapter.features() & USEFUL,
        required_limits: adapter.limits(),
        ..Default::default()
    };
    let (raw, queue) = pollster::block_on(adapter.request_device(&descriptor)).map_err(|error| {
        Diagnostic::error(Code::NoAdapter, format!("cannot open the adapter \"{}\": {error}", adapter.get_info().name))
    })?;
    let device = Device::new(adapter, raw, queue);
    device.watch_for_failures();
    Ok(device)
}

fn best_adapter(instance: &wgpu::Instance, surface: Option<&wgpu::Surface<'_>>) -> Result<wgpu::Adapter, Diagnostic> {
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance),
        compatible_surface: surface,
        ..Default::default()
    };
    pollster::block_on(instance.request_adapter(&options)).map_err(|_| no_adapter())
}

fn named_adapter(
    instance: &wgpu::Instance,
    surface: Option<&wgpu::Surface<'_>>,
    name: &str,
) -> Result<wgpu::Adapter, Diagnostic> {
    let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    adapters.retain(|adapter| surface.is_none_or(|surface| adapter.is_surface_supported(surface)));
    let names: Vec<_> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
    match names.iter().position(|known| known.to_lowercase().contains(&name.to_lowercase())) {
        Some(position) => Ok(adapters.swap_remove(position)),
        None if names.is_empty() => Err(no_adapter()),
        None => Err(Diagnostic::error(
            Code::AdapterChoice,
            format!("no adapter matches WGPU_ADAPTER_NAME=\"{name}\": the adapters are \"{}\"", names.join("\", \"")),
        )),
    }
}

fn no_adapter() -> Diagnostic {
    let backend = std::env::var("WGPU_BACKEND").map(|name| format!(" for WGPU_BACKEND=\"{name}\"")).unwrap_or_default();
    Diagnostic::error(Code::NoAdapter, format!("no GPU adapter was found{backend}: {INSTALL}"))
        .with_help("`jess check`, `jess graph` and `jess wgsl` work without one")
}
