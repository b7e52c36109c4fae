# shellcheck shell=bash
# What the steps of scripts/test-install share. Everything is built under $work.

work=$(mktemp -d)
trap 'rm -rf -- "$work"' EXIT
log=$work/log

# Shows a command's output only if it fails.
quietly() {
    "$@" >"$log" 2>&1 || {
        cat -- "$log" >&2
        die "failed: $*"
    }
}

# refused MESSAGE COMMAND...: the command fails and says MESSAGE, however it wraps its lines.
refused() {
    if "${@:2}" >"$log" 2>&1; then die "should have failed: ${*:2}"; fi
    [[ $(tr -s '[:space:]' ' ' <"$log") == *"$1"* ]] || {
        cat -- "$log" >&2
        die "failed without saying '$1': ${*:2}"
    }
}

# says TEXT COMMAND...: the command succeeds and its output contains TEXT.
says() {
    quietly "${@:2}"
    grep -qF -- "$1" "$log" || die "'$1' is not in the output of: ${*:2}"
}

# configure NAME SOURCE OPTION...: sees no MPI but the one in its options.
configure() {
    env -u MPICC cmake -S "$2" -B "$work/$1" "${@:3}"
}

# build NAME SOURCE OPTION...
build() {
    quietly configure "$@"
    quietly cmake --build "$work/$1"
}

mpi_library_of() {
    ldd "$1" | awk '$1 ~ /^libmpi(ch)?\.so/ { print $1 }'
}

# Runs a program on two ranks, and checks that it loads the MPI of $MPICC and no other.
run_program() {
    local library
    library=$(mpi_library_of "$1")
    [[ $library == "$mpi_library" ]] || die "$1 loads $library instead of $mpi_library"
    quietly run_ranks 2 "$1"
}

# consume NAME LANGUAGES OPTION...: builds tests/install/CMakeLists.txt and runs its programs.
consume() {
    local program
    build "$1" tests/install -DLANGUAGES="$2" "${@:3}"
    for program in "$work/$1"/programs/*; do run_program "$program"; done
}

# with_pkg_config PREFIX PACKAGE COMPILER SOURCE: builds $work/program as a makefile would.
with_pkg_config() {
    local flags
    read -r -a flags <<<"$(PKG_CONFIG_PATH=$1/lib/pkgconfig pkg-config --cflags --libs "$2")"
    (cd -- "$work" && "$3" "$OLDPWD/$4" "${flags[@]}" -o program)
}

# Selects the MPI of a C wrapper, and sets MPIFORT, FC and mpi_library.
use_mpi() {
    export MPICC=$1 MPIEXEC=${2:-} MPIFORT=${3:-}
    select_mpi
    # Only the compiler behind the wrapper is sure to read the MPI's modules.
    FC=$("$MPIFORT" -show | cut -d' ' -f1)
    export FC
    "$MPICC" -x c - -o "$work/program" <<<$'#include <mpi.h>\nint main(void) { return MPI_Init(0, 0); }'
    mpi_library=$(mpi_library_of "$work/program")
}
