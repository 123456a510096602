//! Starting the GPU, and proving that it computes.

use crate::NoGpu;
use cubecl_runtime::config::{CubeClRuntimeConfig, RuntimeConfig, cache::CacheConfig};
use std::sync::LazyLock;

#[cfg(not(feature = "wgpu"))]
pub(crate) type Backend = burn_cuda::Cuda;
#[cfg(feature = "wgpu")]
pub(crate) type Backend = burn_wgpu::Wgpu;

/// cudarc panics when it lacks one of NVIDIA's libraries, so they are looked for first.
#[cfg(not(feature = "wgpu"))]
fn find() -> Result<(), NoGpu> {
    // SAFETY: these only try to load the libraries, which every later call would do too.
    if !unsafe { cudarc::driver::sys::is_culib_present() } {
        return Err(NoGpu::Absent("the NVIDIA driver was not found"));
    }
    if !matches!(cudarc::driver::CudaContext::device_count(), Ok(1..)) {
        return Err(NoGpu::Absent("the driver reports none"));
    }
    if !unsafe { cudarc::nvrtc::sys::is_culib_present() } {
        return Err(NoGpu::Unusable("NVRTC, a part of the CUDA toolkit, was not found"));
    }
    Ok(())
}

/// Keeps compiled kernels and the results of autotuning in the user's cache. By itself, CubeCL
/// keeps no kernels, and writes the results into any Rust project around the working directory.
fn configure() {
    let mut config = CubeClRuntimeConfig::default();
    if let Some(folder) = dirs::cache_dir() {
        config.autotune.cache = CacheConfig::File(folder.join("normwerk"));
        config.compilation.cache = Some(config.autotune.cache.clone());
    }
    CubeClRuntimeConfig::storage().lock().get_or_insert(config.override_from_env().into());
}

/// A kernel that can't be compiled, as without the CUDA headers, fails on another thread and leaves
/// its result as garbage.
fn computes() -> bool {
    let product = std::panic::catch_unwind(|| {
        let values = [[1.0, 2.0], [3.0, 4.0]];
        let matrix = burn_tensor::Tensor::<Backend, 2>::from_floats(values, &Default::default());
        matrix.clone().matmul(matrix).into_data().to_vec::<f32>().ok()
    });
    product.ok().flatten().is_some_and(|values| values == [7.0, 10.0, 15.0, 22.0])
}

/// The process that the GPU works for.
static OWNER: LazyLock<Result<u32, NoGpu>> = LazyLock::new(|| {
    #[cfg(not(feature = "wgpu"))]
    find()?;
    configure();
    let wrong = "it got a small product wrong; set CUDA_PATH to a CUDA toolkit with its headers";
    computes().then(std::process::id).ok_or(NoGpu::Unusable(wrong))
});

/// A forked process has neither the driver's state nor CubeCL's threads, and can't start them anew.
pub(crate) fn start() -> Result<(), NoGpu> {
    match (*OWNER)? == std::process::id() {
        true => Ok(()),
        false => Err(NoGpu::Unusable("it was started before this process was forked")),
    }
}

#[cfg(test)]
pub(crate) mod tests;
