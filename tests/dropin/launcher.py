"""Compiles and starts programs for the tests of the drop-in libraries.

scripts/lib/install.sh sets MPICC, MPIFORT, MPIEXEC, SFPACK_PREFIX and SFPACK_WORK.
"""

import os
import re
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

PREFIX = Path(os.environ["SFPACK_PREFIX"]).resolve()
# The tool of either width serves.
TOOL = min(PREFIX.glob("bin/sfpack*"), default=PREFIX / "bin/sfpack")
WORK = Path(os.environ["SFPACK_WORK"])
WARNINGS = ["-Wall", "-Wextra", "-Werror"]

Words = Sequence[str | Path]


class CompileError(Exception):
    pass


def build(command: Words, output: Path) -> Path:
    output.parent.mkdir(parents=True, exist_ok=True)
    compiled = subprocess.run([*command, "-o", output], cwd=output.parent, check=False, capture_output=True, text=True)
    if compiled.returncode:
        raise CompileError(compiled.stderr)
    return output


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
        """Operations on sfpack's forests."""
        return self.total(r"forests: \d+ made, (\d+) operations")

    @property
    def shared_messages(self) -> int:
        return self.total(r"(\d+) messages of \d+ bytes through shared memory")

    @property
    def left(self) -> int:
        """Operations on PETSc's forests."""
        return self.total(r"forests with (\d+) operations")

    @property
    def handled(self) -> int:
        """MPI calls that the preload took over."""
        return self.total(r"sfpack handled (\d+) calls")


def start(
    words: Words,
    ranks: int = 1,
    variables: Mapping[str, str] | None = None,
    folder: Path | None = None,
    seconds: float = 120,
) -> Outcome:
    """A run that takes too long is stopped."""
    launcher = [os.environ["MPIEXEC"], "-n", str(ranks)] if ranks > 1 or ":" in words else []
    # Open MPI processes that start together would otherwise share a session folder.
    with tempfile.TemporaryDirectory() as scratch:
        environment = {name: value for name, value in os.environ.items() if name != "PETSC_OPTIONS"}
        environment |= {"TMPDIR": scratch, "OMPI_MCA_ess_singleton_isolated": "1", "OMP_NUM_THREADS": "1"}
        environment |= {"OPENBLAS_NUM_THREADS": "1", **(variables or {})}
        with subprocess.Popen(
            [*launcher, *words],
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
