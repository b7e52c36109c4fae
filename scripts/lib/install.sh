# shellcheck shell=bash
# The product as users install it, for the scripts that run other people's programs on it.

# install_product [CMAKE_OPTION...]: exports SFPACK_TOOL, unless that names an installed tool already.
install_product() {
    [[ -z ${SFPACK_TOOL:-} ]] || return 0
    local build=$CARGO_TARGET_DIR/cmake prefix=$CARGO_TARGET_DIR/install
    say "installing into ${prefix#"$PWD/"}"
    cmake -S . -B "$build" -DMPI_C_COMPILER="$MPICC" -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR=lib \
        -DCMAKE_C_FLAGS="-Wall -Wextra -Werror" -DSFPACK_FORTRAN=OFF -DSFPACK_INT64=OFF "$@" >/dev/null
    cmake --build "$build" --target install >/dev/null
    export SFPACK_TOOL=$prefix/bin/sfpack
    if [[ $* == *SFPACK_INT64=ON* ]]; then SFPACK_TOOL+=64; fi
}

# Installs what is missing, and the product for the PETSc that pkg-config finds. Exports what tests/petsc needs.
prepare_petsc() {
    want_command cmake cmake
    want_command make make
    want_command python3 python3
    want_command gfortran gfortran
    want_command c++ g++
    want_command pkg-config pkg-config
    pkg-config --exists PETSc 2>/dev/null || missing_packages+=(libpetsc-real-dev)
    prepare_build

    local petsc int64=OFF
    petsc=$(pkg-config --variable=prefix PETSc)
    if [[ $petsc == /usr/lib/petscdir/* && ! -d $petsc/share/petsc/examples/src ]]; then
        missing_packages+=("libpetsc$(pkg-config --modversion PETSc | cut -d. -f1,2)-dev-examples")
        install_missing_packages
    fi
    if grep -q PETSC_USE_64BIT_INDICES "$petsc/include/petscconf.h"; then int64=ON; fi
    install_product -DSFPACK_PETSC=ON -DPETSC_DIR="$petsc" -DPETSC_ARCH= -DSFPACK_INT64=$int64
    SFPACK_WORK=$CARGO_TARGET_DIR/petsc-$(cksum <<<"$petsc" | cut -d' ' -f1)
    export SFPACK_WORK
    mkdir -p -- "$SFPACK_WORK"
}
