//! The graphics API under wgpu, as far as jess has to treat it differently.

/// What a device's API needs working round. Each use gives its reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Platform {
    /// Vulkan, or a browser, which has workarounds of its own.
    Plain,
    Metal,
    /// wgpu compiles with DXC if it finds `dxcompiler.dll`, and otherwise with FXC, which is part of Windows.
    Dx12 {
        may_use_fxc: bool,
    },
}

impl Platform {
    pub(super) fn of(adapter: &wgpu::Adapter) -> Self {
        match adapter.get_info().backend {
            wgpu::Backend::Metal => Self::Metal,
            // wgpu does not say which compiler it found, but only DXC has subgroups.
            wgpu::Backend::Dx12 => Self::Dx12 { may_use_fxc: !adapter.features().contains(wgpu::Features::SUBGROUP) },
            _ => Self::Plain,
        }
    }

    pub(crate) fn may_use_fxc(self) -> bool {
        self == Self::Dx12 { may_use_fxc: true }
    }
}
