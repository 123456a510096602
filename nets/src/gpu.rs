//! Starting the GPU, and proving that it computes.

use crate::NoGpu;
use cubecl_runtime::config::{CubeClRuntimeConfig, RuntimeConfig, cache::CacheConfig};
use std::fs::{create_dir_all, write};
use std::sync::LazyLock;

#[cfg(not(feature = "wgpu"))]
pub(crate) type Backend = burn_cuda::Cuda;
#[cfg(feature = "wgpu")]
pub(crate) type Backend = burn_wgpu::Wgpu;

/// Names the card and the compiler, on which the kernels depend. cudarc panics when it lacks one of
/// NVIDIA's libraries, so they are looked for first.
#[cfg(not(feature = "wgpu"))]
fn find() -> Result<String, NoGpu> {
    use cudarc::driver::{CudaContext, result::device};
    // SAFETY: these only try to load the libraries, which every later call would do too.
    if !unsafe { cudarc::driver::sys::is_culib_present() } {
        return Err(NoGpu::Absent("the NVIDIA driver was not found"));
    }
    let first = CudaContext::device_count().and_then(|_| device::get_name(device::get(0)?));
    let card = first.map_err(|_| NoGpu::Absent("the driver reports none"))?;
    if !unsafe { cudarc::nvrtc::sys::is_culib_present() } {
        return Err(NoGpu::Unusable("NVRTC, a part of the CUDA toolkit, was not found"));
    }
    // The small product can't show this, once its kernel is in the cache.
    let toolkit = cubecl_cuda::install::cuda_path();
    if !toolkit.is_some_and(|toolkit| toolkit.join("include/cuda_runtime.h").is_file()) {
        return Err(NoGpu::Unusable("the CUDA headers were not found; set CUDA_PATH to a toolkit"));
    }
    let (mut major, mut minor) = (0, 0);
    // SAFETY: it writes two integers.
    let _ = unsafe { cudarc::nvrtc::sys::nvrtcVersion(&mut major, &mut minor) };
    Ok(format!("{card}-nvrtc-{major}.{minor}").replace([' ', '/'], "-"))
}

#[cfg(feature = "wgpu")]
fn find() -> Result<String, NoGpu> {
    Ok("wgpu".into())
}

/// Keeps compiled kernels and the results of autotuning in the user's cache. By itself, CubeCL
/// keeps no kernels, writes the results into any Rust project around the working directory, and
/// does not tell one card's from another's.
fn configure(card: &str) {
    let mut config = CubeClRuntimeConfig::default();
    if let Some(folder) = dirs::cache_dir().map(|caches| caches.join("normwerk").join(card)) {
        // CubeCL panics if it can't write its kernels. The tag tells backups to leave them out.
        let tag = "Signature: 8a477f597d28d172789f06886806bc55\n";
        let written =
            create_dir_all(&folder).and_then(|()| write(folder.join("CACHEDIR.TAG"), tag));
        config.autotune.cache = CacheConfig::File(folder);
        config.compilation.cache = written.is_ok().then(|| config.autotune.cache.clone());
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
    configure(&find()?);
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
