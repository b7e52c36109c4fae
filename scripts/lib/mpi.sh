# shellcheck shell=bash
# The user's MPI: its compiler wrappers, the launcher that belongs to them, and settings for runs on one machine.

# Prints the last link named mpicc* on the way to the wrapper. Where several MPIs are installed, plain
# mpicc and plain mpiexec are switched separately and can belong to different ones.
specific_wrapper() {
    local path=$1 wrapper=$1 target
    while target=$(readlink -- "$path"); do
        [[ $target == /* ]] || target=${path%/*}/$target
        path=$target
        if [[ ${path##*/} == mpicc* ]]; then wrapper=$path; fi
    done
    realpath --no-symlinks -- "$wrapper"
}

# beside WRAPPER TOOL: prints the tool of the same MPI, such as mpiexec.mpich for mpicc.mpich.
beside() {
    local name=${1##*/} suffix=
    if [[ $name == mpicc* ]]; then suffix=${name#mpicc}; fi
    printf '%s\n' "${1%/*}/$2$suffix"
}

# Prints the value of a macro of mpi.h, or nothing.
mpi_macro() {
    "$MPICC" -E -dM -include mpi.h -x c /dev/null | awk -v name="$1" '$2 == name { print $3 }'
}

# Lets Open MPI start as root and with more ranks than cores, and keeps it on shared memory, which also
# spares each process the search for networks. The user's own settings win.
configure_open_mpi() {
    if ((EUID == 0)); then export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1; fi
    export OMPI_MCA_pml=${OMPI_MCA_pml:-ob1}
    if (($1 < 5)); then
        export OMPI_MCA_btl=${OMPI_MCA_btl:-self,vader}
        export OMPI_MCA_rmaps_base_oversubscribe=${OMPI_MCA_rmaps_base_oversubscribe:-1}
    else
        export OMPI_MCA_btl=${OMPI_MCA_btl:-self,sm}
        export PRTE_MCA_rmaps_default_mapping_policy=${PRTE_MCA_rmaps_default_mapping_policy:-:oversubscribe}
    fi
}

# Exports MPICC, MPIEXEC and MPIFORT as full paths, and sets mpi_id, a folder name that is this MPI's alone.
select_mpi() {
    local wrapper open_mpi_major
    wrapper=$(command -v -- "${MPICC:-mpicc}") || die "the MPI compiler wrapper ${MPICC:-mpicc} was not found"
    MPICC=$(specific_wrapper "$wrapper")
    MPIEXEC=${MPIEXEC:-$(beside "$MPICC" mpiexec)}
    MPIFORT=${MPIFORT:-$(beside "$MPICC" mpifort)}
    export MPICC MPIEXEC MPIFORT
    # shellcheck disable=SC2034 # read by setup.sh
    mpi_id=${MPICC##*/}-$(cksum <<<"$MPICC" | cut -d' ' -f1)

    open_mpi_major=$(mpi_macro OMPI_MAJOR_VERSION)
    if [[ -n $open_mpi_major ]]; then configure_open_mpi "$open_mpi_major"; fi
    export UCX_TLS=${UCX_TLS:-self,sm}
}

# run_ranks COUNT PROGRAM [ARGUMENT...]
run_ranks() {
    have "$MPIEXEC" || die "the MPI launcher $MPIEXEC was not found; set MPIEXEC to the one that goes with $MPICC"
    "$MPIEXEC" -n "$@"
}
