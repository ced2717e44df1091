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
    .union(Features::MULTI_DRAW_INDIRECT_COUNT)
    .union(Features::POLYGON_MODE_LINE)
    .union(Features::PRIMITIVE_INDEX)
    .union(Features::SUBGROUP)
    .union(Features::SHADER_F16)
    .union(Features::CLEAR_TEXTURE)
    .union(Features::SHADER_EARLY_DEPTH_TEST)
    // Assertions, coverage and the watch on lavapipe's loops report through a buffer, from the vertex stage too.
    .union(Features::VERTEX_WRITABLE_STORAGE)
    .union(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES);

const INSTALL: &str = if cfg!(target_os = "linux") {
    "install a Vulkan driver; on Debian and Ubuntu, `mesa-vulkan-drivers` and `libvulkan1` work even with no GPU"
} else {
    "install or update the graphics driver"
};

/// Opens a device of `instance` that can present to `surface`, with the adapter's own limits.
pub(crate) fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface<'_>>) -> Result<Device, Diagnostic> {
    open_device(choose(instance, surface)?)
}

/// Opens another device on the same adapter. It gets an instance of its own, since the devices of one instance of a
/// software driver share their threads.
#[cfg(feature = "viewer")]
pub(crate) fn open_twin(adapter: &wgpu::Adapter) -> Result<Device, Diagnostic> {
    let (info, descriptor) = (adapter.get_info(), wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor { backends: info.backend.into(), ..descriptor });
    let mut adapters = pollster::block_on(instance.enumerate_adapters(info.backend.into())).into_iter();
    open_device(adapters.find(|found| found.get_info() == info).unwrap_or_else(|| adapter.clone()))
}

/// The capabilities of the device that [`open_device`] will give.
#[cfg(feature = "cli")]
pub(crate) fn foresee(adapter: &wgpu::Adapter) -> crate::plan::Capabilities {
    super::capabilities::describe(adapter, adapter.features() & USEFUL, &adapter.limits())
}

pub(crate) fn open_device(adapter: wgpu::Adapter) -> Result<Device, Diagnostic> {
    pollster::block_on(request_device(adapter))
}

pub(crate) async fn request_device(adapter: wgpu::Adapter) -> Result<Device, Diagnostic> {
    let descriptor = wgpu::DeviceDescriptor {
        label: Some("jess"),
        required_features: adapter.features() & USEFUL,
        required_limits: adapter.limits(),
        ..Default::default()
    };
    let (raw, queue) = adapter.request_device(&descriptor).await.map_err(|error| {
        Diagnostic::error(Code::NoAdapter, format!("cannot open the adapter \"{}\": {error}", adapter.get_info().name))
    })?;
    let device = Device::new(adapter, raw, queue);
    device.watch_for_failures();
    Ok(device)
}

/// The backends that jess uses. OpenGL draws some techniques wrongly, so only `WGPU_BACKEND` can choose it.
pub(crate) fn backends() -> wgpu::Backends {
    wgpu::Backends::PRIMARY.with_env()
}

pub(crate) fn headless_instance() -> wgpu::Instance {
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    wgpu::Instance::new(wgpu::InstanceDescriptor { backends: backends(), ..descriptor })
}

pub(crate) fn choose(
    instance: &wgpu::Instance,
    surface: Option<&wgpu::Surface<'_>>,
) -> Result<wgpu::Adapter, Diagnostic> {
    let usable = || {
        let mut adapters = pollster::block_on(instance.enumerate_adapters(backends()));
        adapters.retain(|adapter| surface.is_none_or(|surface| adapter.is_surface_supported(surface)));
        adapters
    };
    if let Some(name) = std::env::var_os("WGPU_ADAPTER_NAME").filter(|name| !name.is_empty()) {
        return named(usable(), &name.to_string_lossy());
    }
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance),
        compatible_surface: surface,
        ..Default::default()
    };
    // A caller's instance may have backends that jess does not use, and wgpu may prefer one of those.
    let preferred = pollster::block_on(instance.request_adapter(&options)).ok();
    let preferred = preferred.filter(|adapter| backends().contains(adapter.get_info().backend.into()));
    preferred.or_else(|| usable().into_iter().next()).ok_or_else(no_adapter)
}

fn named(mut adapters: Vec<wgpu::Adapter>, name: &str) -> Result<wgpu::Adapter, Diagnostic> {
    let names: Vec<_> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
    if let Some(position) = names.iter().position(|known| known.to_lowercase().contains(&name.to_lowercase())) {
        return Ok(adapters.swap_remove(position));
    }
    let found = if names.is_empty() {
        format!("no GPU adapter was found; {INSTALL}")
    } else {
        format!("the adapters are \"{}\"", names.join("\", \""))
    };
    Err(Diagnostic::error(Code::AdapterChoice, format!("no adapter matches WGPU_ADAPTER_NAME=\"{name}\": {found}")))
}

fn no_adapter() -> Diagnostic {
    let (code, backend) = match std::env::var("WGPU_BACKEND") {
        Ok(name) => (Code::AdapterChoice, format!(" for WGPU_BACKEND=\"{name}\"")),
        Err(_) => (Code::NoAdapter, String::new()),
    };
    Diagnostic::error(code, format!("no GPU adapter was found{backend}: {INSTALL}"))
        .with_help("`jess check`, `jess graph` and `jess wgsl` work without one")
}
