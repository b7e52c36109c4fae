# shellcheck shell=bash
# What the GPU's code needs on a machine without one: NVRTC, and a stand-in for the driver.

# Exports SFPACK_GPU_SHIM, a library path with both, SFPACK_GPU_SHIM_CACHE for the kernels that they compile, and
# SFPACK_CUDA_HEADERS.
prepare_gpu_shim() {
    local version=12.9.86 shim=$PWD/target/gpu-shim
    local nvrtc=$PWD/target/nvrtc-$version
    want_command c++ g++
    python3 -c 'import ensurepip' 2>/dev/null || missing_packages+=(python3-venv)
    install_missing_packages
    if [[ ! -d $nvrtc/nvidia/cuda_runtime ]]; then
        say "installing NVRTC into target/${nvrtc##*/}"
        python3 -m venv "$nvrtc/venv"
        "$nvrtc/venv/bin/pip" install --quiet --upgrade --target "$nvrtc" nvidia-cuda-nvrtc-cu12==$version \
            nvidia-cuda-runtime-cu12==12.9.79
    fi
    if [[ ! -d $shim || -n $(find gpu/shim -newer "$shim/libcuda.so.1") ]]; then
        rm -rf -- "$shim"
        mkdir -- "$shim"
        cc -O1 -Wall -Wextra -Werror -shared -fPIC -DSHIM_FOLDER="\"$PWD/gpu/shim\"" gpu/shim/driver.c \
            -o "$shim/libcuda.so.1" -pthread -ldl
    fi
    export SFPACK_GPU_SHIM=$shim:$nvrtc/nvidia/cuda_nvrtc/lib SFPACK_GPU_SHIM_CACHE=$shim/kernels
    export SFPACK_CUDA_HEADERS=$nvrtc/nvidia/cuda_runtime/include
}

# Builds sfpack-gpu without MPI, and sets gpu_command.
build_gpu_command() {
    cargo build --release --locked --package sfpack-gpu --target-dir target/gpu
    # shellcheck disable=SC2034 # read by the scripts
    gpu_command=$PWD/target/gpu/release/sfpack-gpu
}
