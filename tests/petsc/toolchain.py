"""Compiles programs against the PETSc that pkg-config finds, and runs them with and without the plugin."""

import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from launcher import TOOL, Outcome, Words, build, start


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


def compile_program(sources: Sequence[Path], folder: Path, flags: Sequence[str] = ()) -> Path:
    is_fortran = any(source.suffix in (".F", ".F90") for source in sources)
    compiler = [os.environ["MPIFORT"], "-ffree-line-length-none"] if is_fortran else [os.environ["MPICC"]]
    # PETSc's own headers do not pass every warning. gfortran finds modules through -I alone.
    includes = [
        flag if is_fortran else flag.replace("-I", "-isystem", 1) for flag in petsc_variable("PETSC_CC_INCLUDES")
    ]
    libraries = [f"-Wl,--as-needed,-rpath,{petsc_dir() / 'lib'}", *petsc_variable("PETSC_WITH_EXTERNAL_LIB")]
    return build([*compiler, *flags, *includes, *sources, *libraries], folder / sources[0].stem)


def launch(
    words: Words,
    ranks: int = 1,
    *,
    plugin: bool,
    variables: Mapping[str, str] | None = None,
    folder: Path | None = None,
    seconds: float = 120,
) -> Outcome:
    """With the plugin, the report is on."""
    variables = {"SFPACK_REPORT": str(int(plugin)), **(variables or {})}
    return start([TOOL, "run", *words] if plugin else words, ranks, variables, folder, seconds)
