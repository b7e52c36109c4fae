# shellcheck shell=bash
# System packages: collect what is missing with want_*, then install it in one go.

missing_packages=()

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }

die() {
    say "$@"
    exit 1
}

have() { command -v -- "$1" >/dev/null; }

# want_command COMMAND PACKAGE...: the Debian packages are needed unless COMMAND exists.
want_command() {
    have "$1" || missing_packages+=("${@:2}")
}

# bindgen loads libclang while mpi-sys builds, and looks in these places.
want_libclang() {
    [[ -n ${LIBCLANG_PATH:-} ]] && return
    local folders=(/usr/lib /usr/lib64 /usr/local/lib /usr/lib/*-linux-gnu /usr/lib/llvm*/lib) folder
    if have llvm-config; then folders+=("$(llvm-config --libdir)"); fi
    IFS=: read -r -a library_path <<<"${LD_LIBRARY_PATH:-}"
    for folder in "${folders[@]}" "${library_path[@]}"; do
        if compgen -G "$folder/libclang.so*" >/dev/null || compgen -G "$folder/libclang-[0-9]*.so*" >/dev/null; then
            return
        fi
    done
    missing_packages+=(libclang-dev)
}

install_missing_packages() {
    ((${#missing_packages[@]})) || return 0
    if ((EUID != 0)) || ! have apt-get; then
        die "please install these Debian packages, or their equivalents, and run this again: ${missing_packages[*]}"
    fi
    say "installing missing system packages: ${missing_packages[*]}"
    apt-get update -qq >&2
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing_packages[@]}" >&2
    missing_packages=()
}
