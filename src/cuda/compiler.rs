//! From CUDA source to an image for one kind of GPU, by NVRTC or from the folder in `SFPACK_CUDA_CACHE`.

use std::ffi::{CString, c_char, c_int};
use std::fs;
use std::path::{Path, PathBuf};
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

use sfpack_host::Library;

use super::driver::Handle;
use crate::cuda_functions;
use crate::error::{Result, ensure, error};

cuda_functions! { Nvrtc:
    nvrtcVersion(*mut c_int, *mut c_int);
    nvrtcGetNumSupportedArchs(*mut c_int);
    nvrtcGetSupportedArchs(*mut c_int);
    nvrtcCreateProgram(*mut Handle, *const c_char, *const c_char, c_int, *const *const c_char, *const *const c_char);
    nvrtcDestroyProgram(*mut Handle);
    nvrtcCompileProgram(Handle, c_int, *const *const c_char);
    nvrtcGetProgramLogSize(Handle, *mut usize);
    nvrtcGetProgramLog(Handle, *mut u8);
    nvrtcGetCUBINSize(Handle, *mut usize);
    nvrtcGetCUBIN(Handle, *mut u8);
    nvrtcGetPTXSize(Handle, *mut usize);
    nvrtcGetPTX(Handle, *mut u8);
}

/// Code from CUDA 12 runs on every driver that we accept, so that comes first.
const LIBRARIES: [&str; 3] = ["libnvrtc.so.12", "libnvrtc.so.13", "libnvrtc.so"];

fn nvrtc() -> Result<&'static Nvrtc> {
    static NVRTC: LazyLock<Option<(Nvrtc, Library)>> = LazyLock::new(|| {
        // SAFETY: NVIDIA's compiler, which the static keeps.
        LIBRARIES.into_iter().find_map(|name| unsafe {
            let library = Library::new(name).ok()?;
            Some((Nvrtc::load(&library).ok()?, library))
        })
    });
    let missing = || error!(Gpu, "NVRTC was not found: put the folder of {} on LD_LIBRARY_PATH", LIBRARIES[0]);
    NVRTC.as_ref().map(|(nvrtc, _)| nvrtc).ok_or_else(missing)
}

fn cache_folder() -> Option<PathBuf> {
    std::env::var_os("SFPACK_CUDA_CACHE").filter(|folder| !folder.is_empty()).map(PathBuf::from)
}

/// Succeeds if there is a way to get kernels.
pub fn ensure_available() -> Result {
    let has_kernels = cache_folder().and_then(|folder| fs::read_dir(folder).ok()?.next()).is_some();
    if has_kernels { Ok(()) } else { nvrtc().map(drop) }
}

pub fn version() -> Result<String> {
    let (mut major, mut minor) = (0, 0);
    // SAFETY: it stores two numbers.
    unsafe { (nvrtc()?.nvrtcVersion)(&mut major, &mut minor) };
    Ok(format!("{major}.{minor}"))
}

/// The image of `source`, whose kernel is `name`, for a compute capability such as 90.
pub fn image(name: &str, source: &str, capability: c_int) -> Result<Vec<u8>> {
    let Some(stem) = cache_folder().map(|folder| folder.join(name)) else { return compile(source, capability) };
    let (source_file, image_file) = (stem.with_extension("cu"), stem.with_extension(format!("sm{capability}")));
    let known = fs::read(&source_file).ok();
    if known.as_deref() == Some(source.as_bytes())
        && let Ok(image) = fs::read(&image_file)
    {
        return Ok(image);
    }
    let image = compile(source, capability)?;
    // A cache that cannot be written only costs time. Another source of the same name keeps its files.
    if known.is_none_or(|known| known == source.as_bytes()) {
        let _ = publish(&source_file, source.as_bytes()).and_then(|()| publish(&image_file, &image));
    }
    Ok(image)
}

/// Ranks on many nodes may share the folder, so a file appears whole or not at all.
fn publish(file: &Path, contents: &[u8]) -> std::io::Result<()> {
    use std::hash::{BuildHasher, RandomState};
    let draft = file.with_extension(format!("{:x}", RandomState::new().hash_one(())));
    fs::create_dir_all(file.parent().unwrap_or(file))?;
    fs::write(&draft, contents).and_then(|()| fs::rename(&draft, file)).inspect_err(|_| drop(fs::remove_file(&draft)))
}

fn compile(source: &str, capability: c_int) -> Result<Vec<u8>> {
    let nvrtc = nvrtc()?;
    let text = |text: String| CString::new(text).expect("it is our own text");
    // SAFETY: each array has the length that NVRTC has given, and the program is ours until the end.
    unsafe {
        let mut count = 0;
        (nvrtc.nvrtcGetNumSupportedArchs)(&mut count);
        let mut known = vec![0; count as usize];
        (nvrtc.nvrtcGetSupportedArchs)(known.as_mut_ptr());
        let target = known.into_iter().filter(|&known| known <= capability).max();
        let target =
            target.ok_or_else(|| error!(Gpu, "this NVRTC is too new for a GPU of compute capability {capability}"))?;
        // The driver finishes the code for a GPU that is newer than NVRTC.
        let (kind, size, get) = match target == capability {
            true => ("sm", nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN),
            false => ("compute", nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX),
        };
        let (architecture, source) = (text(format!("--gpu-architecture={kind}_{target}")), text(source.into()));
        // A fused multiply-add would change the last bit of complex products.
        let options = [&architecture, c"--std=c++17", c"--fmad=false"].map(|option| option.as_ptr());

        let mut program = null_mut();
        let code = (nvrtc.nvrtcCreateProgram)(&mut program, source.as_ptr(), c"kernel.cu".as_ptr(), 0, null(), null());
        ensure!(code == 0, Gpu, "NVRTC failed to start on a GPU kernel, with error {code}");
        let code = (nvrtc.nvrtcCompileProgram)(program, options.len() as c_int, options.as_ptr());
        let (size, get) =
            if code == 0 { (size, get) } else { (nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog) };
        let mut length = 0;
        size(program, &mut length);
        let mut output = vec![0; length];
        get(program, output.as_mut_ptr());
        (nvrtc.nvrtcDestroyProgram)(&mut program);
        let log = || String::from_utf8_lossy(&output).replace('\0', "");
        ensure!(code == 0, Gpu, "NVRTC failed on a GPU kernel, with error {code}: {}", log());
        Ok(output)
    }
}
