//! Compiles a module without the run-time checks that it is proven not to need. This is the crate's only `unsafe`.
//!
//! wgpu gives each loop a 64-bit counter that ends it, since a driver may assume that loops end, and then drop the code
//! that guards memory. It also clamps each index. In a tight loop the counter costs almost as much as the body.

use crate::gpu::device::Device;
use crate::shader::wgsl::Proven;

/// `proven` must be that of the module which `descriptor` holds. It is nothing for a module from a built file, which
/// therefore keeps every check.
#[allow(unsafe_code)]
pub(super) fn create_module(
    device: &Device,
    descriptor: wgpu::ShaderModuleDescriptor<'_>,
    proven: Proven,
) -> wgpu::ShaderModule {
    let checks = wgpu::ShaderRuntimeChecks {
        force_loop_bounding: !proven.loops_end,
        // FXC refuses an index that it can see is out of range, even under a test that skips the access.
        bounds_checks: !proven.stays_in_range || device.platform.may_use_fxc(),
        ..wgpu::ShaderRuntimeChecks::checked()
    };
    // SAFETY: wgpu needs a module without loop bounding to have no endless loop, and one without bounds checks to stay
    // in range. `Proven` says so only of text that this process has lowered, and that has not changed since. The
    // amendments for a device add only indices that are constants or are taken modulo their array's length, and only
    // loops that end after at most 16 turns.
    unsafe { device.raw.create_shader_module_trusted(descriptor, checks) }
}
