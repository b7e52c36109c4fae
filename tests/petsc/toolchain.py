"""Compiles programs against the PETSc that pkg-config finds, and runs them with and without the plugin.

scripts/test-petsc sets MPICC, MPIFORT, MPIEXEC, SFPACK_TOOL and SFPACK_WORK.
"""

import os
import re
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

TOOL = Path(os.environ["SFPACK_TOOL"])
WORK = Path(os.environ["SFPACK_WORK"])


@cache
def petsc_dir() -> Path:
    return Path(subprocess.check_output(["pkg-config", "--variable=prefix", "PETSc"], text=True).strip())


@cache
def petsc_variable(name: str) -> list[str]:
    """Unlike pkg-config's flags, these cover the packages that some examples call directly."""
    variables = (petsc_dir() / "lib/petsc/conf/petscvariables").read_text()
    return next(line for line in variables.splitlines() if line.startswith(f"{name} =")).split()[2:]


@cache
def petsc_macros() -> frozenset[str]:
    return frozenset(re.findall(r"#define (\w+)", (petsc_dir() / "include/petscconf.h").read_text()))


class CompileError(Exception):
    pass


def compile_program(sources: Sequence[Path], folder: Path, flags: Sequence[str] = ()) -> Path:
    is_fortran = any(source.suffix in (".F", ".F90") for source in sources)
    compiler = [os.environ["MPIFORT"], "-ffree-line-length-none"] if is_fortran else [os.environ["MPICC"]]
    # PETSc's own headers do not pass every warning. gfortran finds modules through -I alone.
    includes = [
        flag if is_fortran else flag.replace("-I", "-isystem", 1) for flag in petsc_variable("PETSC_CC_INCLUDES")
    ]
    libraries = [f"-Wl,--as-needed,-rpath,{petsc_dir() / 'lib'}", *petsc_variable("PETSC_WITH_EXTERNAL_LIB")]
    folder.mkdir(parents=True, exist_ok=True)
    program = folder / sources[0].stem
    command = [*compiler, *flags, *includes, *map(str, sources), "-o", str(program), *libraries]
    compiled = subprocess.run(command, cwd=folder, check=False, capture_output=True, text=True)
    if compiled.returncode:
        raise CompileError(compiled.stderr)
    return program


@dataclass
class Outcome:
    status: int
    output: str
    errors: str

    def total(self, pattern: str) -> int:
        """The sum over all ranks of a figure in the report."""
        return sum(map(int, re.findall(pattern, self.errors)))

    @property
    def carried(self) -> int:
        return self.total(r"forests: \d+ made, (\d+) operations")

    @property
    def shared_messages(self) -> int:
        return self.total(r"(\d+) messages of \d+ bytes through shared memory")

    @property
    def left(self) -> int:
        return self.total(r"forests with (\d+) operations")


def launch(
    words: Sequence[str | Path],
    ranks: int = 1,
    *,
    plugin: bool,
    variables: Mapping[str, str] | None = None,
    folder: Path | None = None,
    seconds: float = 120,
) -> Outcome:
    """With the plugin, the report is on. A run that takes too long is stopped."""
    launcher = [os.environ["MPIEXEC"], "-n", str(ranks)] if ranks > 1 else []
    command = [*launcher, *([str(TOOL), "run"] if plugin else []), *map(str, words)]
    # Open MPI processes that start together would otherwise share a session folder.
    with tempfile.TemporaryDirectory() as scratch:
        environment = {name: value for name, value in os.environ.items() if name != "PETSC_OPTIONS"}
        environment |= {"TMPDIR": scratch, "OMPI_MCA_ess_singleton_isolated": "1", "OMP_NUM_THREADS": "1"}
        environment |= {"SFPACK_REPORT": "1" if plugin else "0", "OPENBLAS_NUM_THREADS": "1", **(variables or {})}
        with subprocess.Popen(
            command,
            cwd=folder or scratch,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            errors="replace",
        ) as process:
            try:
                output, errors = process.communicate(timeout=seconds)
            except subprocess.TimeoutExpired:
                # A launcher that is asked to end takes its ranks with it.
                process.send_signal(signal.SIGTERM if launcher else signal.SIGKILL)
                output, errors = process.communicate()
                return Outcome(-signal.SIGALRM, output, errors)
    return Outcome(process.returncode, output, errors)
