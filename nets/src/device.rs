//! Where networks run.

/// A processor that is known to work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Device {
    #[default]
    Cpu,
    #[cfg(feature = "gpu")]
    Gpu,
}

/// Why CUDA can't be used.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum NoGpu {
    /// The build or the machine has none.
    #[error("no CUDA GPU can be used: {0}")]
    Absent(&'static str),
    /// There is one, so its owner will want to know.
    #[error("the CUDA GPU can't be used: {0}")]
    Unusable(&'static str),
}

impl Device {
    /// The first CUDA GPU.
    pub fn gpu() -> Result<Self, NoGpu> {
        #[cfg(feature = "gpu")]
        return crate::gpu::start().map(|()| Self::Gpu);
        #[cfg(not(feature = "gpu"))]
        Err(NoGpu::Absent("this build lacks the cargo feature `cuda`"))
    }

    /// The CPU stands in for a GPU that was started before this process was forked.
    pub(crate) fn usable(self) -> Self {
        if self == Self::Cpu { self } else { Self::gpu().unwrap_or_default() }
    }
}

/// Evaluates `$body` with `$learn` and `$run` bound to a device's graphs for training and decoding.
macro_rules! on_device {
    ($device:expr, |$learn:pat_param, $run:pat_param| $body:expr) => {
        match $device.usable() {
            $crate::Device::Cpu => {
                let ($learn, $run) = ($crate::tape::Tape::default(), $crate::graph::Direct);
                $body
            }
            #[cfg(feature = "gpu")]
            $crate::Device::Gpu => {
                use $crate::{gpu::Backend, portable::Portable};
                let $learn = Portable::<burn_autodiff::Autodiff<Backend>>::default();
                let $run = Portable::<Backend>::default();
                $body
            }
        }
    };
}
pub(crate) use on_device;
