# shellcheck shell=bash
# The product as users install it, for the scripts that run other people's programs on it.

# install_product [CMAKE_OPTION...]: exports SFPACK_PREFIX, unless that names an install already.
install_product() {
    if [[ -z ${SFPACK_PREFIX:-} ]]; then
        local build=$CARGO_TARGET_DIR/cmake
        export SFPACK_PREFIX=$CARGO_TARGET_DIR/install
        say "installing into ${SFPACK_PREFIX#"$PWD/"}"
        rm -rf -- "$SFPACK_PREFIX"
        cmake -S . -B "$build" -DMPI_C_COMPILER="$MPICC" -DCMAKE_INSTALL_PREFIX="$SFPACK_PREFIX" \
            -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_C_FLAGS="-Wall -Wextra -Werror" -DSFPACK_FORTRAN=OFF \
            -DSFPACK_INT64=OFF -DSFPACK_PETSC=AUTO "$@" >/dev/null
        cmake --build "$build" --target install >/dev/null
    fi
    export SFPACK_WORK=$CARGO_TARGET_DIR/dropin PYTHONPATH=$PWD/tests/dropin${PYTHONPATH:+:$PYTHONPATH}
}

prepare_dropin_build() {
    want_command cmake cmake
    want_command make make
    want_command python3 python3
    want_command gfortran gfortran
    want_command c++ g++
    prepare_build
}

# Installs what is missing, and the product for the PETSc that pkg-config finds. Exports what tests/petsc needs.
prepare_petsc() {
    want_command pkg-config pkg-config
    pkg-config --exists PETSc 2>/dev/null || missing_packages+=(libpetsc-real-dev)
    prepare_dropin_build

    local petsc int64=OFF
    petsc=$(pkg-config --variable=prefix PETSc)
    if [[ $petsc == /usr/lib/petscdir/* && ! -d $petsc/share/petsc/examples/src ]]; then
        missing_packages+=("libpetsc$(pkg-config --modversion PETSc | cut -d. -f1,2)-dev-examples")
        install_missing_packages
    fi
    if grep -q PETSC_USE_64BIT_INDICES "$petsc/include/petscconf.h"; then int64=ON; fi
    install_product -DSFPACK_PETSC=ON -DPETSC_DIR="$petsc" -DPETSC_ARCH= -DSFPACK_INT64=$int64
    SFPACK_WORK=$CARGO_TARGET_DIR/petsc-$(cksum <<<"$petsc" | cut -d' ' -f1)
}
