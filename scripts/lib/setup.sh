# shellcheck shell=bash
# Sourced by every script. It moves to the top of the repository and provides:
#   prepare_build   installs what is missing (with whatever want_command has added), selects the MPI of
#                   $MPICC or mpicc, and exports MPICC, MPIEXEC and CARGO_TARGET_DIR
#   build_library   builds libsfpack.so and libsfpack.a into $library_dir
#   build_program   compiles C sources against that library
#   run_ranks       starts an MPI program

# A relative MPICC means relative to where the user stands.
if [[ ${MPICC:-} == */* ]]; then MPICC=$(realpath --no-symlinks -- "$MPICC"); fi
cd -- "$(dirname -- "${BASH_SOURCE[0]}")/../.." || exit

# shellcheck source=scripts/lib/packages.sh
source scripts/lib/packages.sh
# shellcheck source=scripts/lib/mpi.sh
source scripts/lib/mpi.sh

prepare_build() {
    have cargo || die "cargo was not found; install Rust 1.89 or later (https://rustup.rs needs no root)"
    want_command cc gcc libc6-dev
    [[ -n ${MPICC:-} ]] || want_command mpicc libopenmpi-dev openmpi-bin
    want_libclang
    install_missing_packages

    select_mpi
    # mpi-sys does not rebuild when MPICC changes, so each MPI has its own folder.
    export CARGO_TARGET_DIR=$PWD/target/$mpi_id
    library_dir=$CARGO_TARGET_DIR/release
    say "using $MPICC; building in target/$mpi_id"
}

build_library() {
    cargo build --release --locked --package sfpack
}

# build_program OUTPUT SOURCE_OR_FLAG...
build_program() {
    "$MPICC" -std=c99 -Wall -Wextra -Werror -Iinclude -o "$@" \
        -L"$library_dir" -Xlinker -rpath -Xlinker "$library_dir" -lsfpack -lm
}
