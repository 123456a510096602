//! Where networks run.

/// A processor that is known to be there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Device {
    #[default]
    Cpu,
    #[cfg(feature = "cuda")]
    Cuda,
}

/// Why CUDA can't be used.
#[derive(Debug, thiserror::Error)]
#[error("no CUDA GPU can be used: {0}")]
pub struct NoGpu(&'static str);

/// Whether the card gets a small product right. A kernel that can't be compiled, as without the
/// CUDA headers, fails on another thread and leaves its result as garbage.
#[cfg(feature = "cuda")]
static COMPUTES: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
    let product = std::panic::catch_unwind(|| {
        let values = [[1.0, 2.0], [3.0, 4.0]];
        let matrix =
            burn_tensor::Tensor::<burn_cuda::Cuda, 2>::from_floats(values, &Default::default());
        matrix.clone().matmul(matrix).into_data().to_vec::<f32>().ok()
    });
    product.ok().flatten().is_some_and(|values| values == [7.0, 10.0, 15.0, 22.0])
});

impl Device {
    /// The first CUDA GPU.
    #[cfg(feature = "cuda")]
    pub fn cuda() -> Result<Self, NoGpu> {
        // SAFETY: these only try to load NVIDIA's libraries, which every later call would do too.
        if !unsafe { cudarc::driver::sys::is_culib_present() } {
            return Err(NoGpu("the NVIDIA driver was not found"));
        }
        if !unsafe { cudarc::nvrtc::sys::is_culib_present() } {
            return Err(NoGpu("NVRTC, a part of the CUDA toolkit, was not found"));
        }
        match cudarc::driver::CudaContext::device_count() {
            Ok(1..) if *COMPUTES => Ok(Self::Cuda),
            Ok(1..) => Err(NoGpu("it got a small product wrong; are the CUDA headers installed?")),
            _ => Err(NoGpu("the driver reports none")),
        }
    }

    /// The first CUDA GPU.
    #[cfg(not(feature = "cuda"))]
    pub fn cuda() -> Result<Self, NoGpu> {
        Err(NoGpu("this build lacks the cargo feature `cuda`"))
    }
}

/// Evaluates `$body` with `$learn` and `$run` bound to a device's graphs for training and decoding.
macro_rules! on_device {
    ($device:expr, |$learn:pat_param, $run:pat_param| $body:expr) => {
        match $device {
            $crate::Device::Cpu => {
                let ($learn, $run) = ($crate::graph::Fused, $crate::graph::Direct);
                $body
            }
            #[cfg(feature = "cuda")]
            $crate::Device::Cuda => {
                use $crate::graph::Portable;
                let $learn = Portable::<burn_autodiff::Autodiff<burn_cuda::Cuda>>::default();
                let $run = Portable::<burn_cuda::Cuda>::default();
                $body
            }
        }
    };
}
pub(crate) use on_device;
