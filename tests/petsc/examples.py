"""PETSc's own examples, and the runs that their TEST blocks describe."""

import importlib
import itertools
import os
import re
import shlex
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from launcher import WORK
from toolchain import compile_program, petsc_dir, petsc_macros

# A folder with PETSc's config/ and src/.
ROOT = Path(os.environ.get("PETSC_EXAMPLES") or petsc_dir() / "share/petsc/examples")
LOOP = re.compile(r"\{\{([^}]*)\}[^}]*\}")


@dataclass(frozen=True)
class Case:
    name: str
    ranks: int
    arguments: tuple[str, ...]
    # A shell command that drops what varies between runs.
    filter: str
    files: tuple[Path, ...]


@dataclass
class Example:
    sources: list[Path]
    cases: list[Case]

    @property
    def name(self) -> str:
        return str(self.sources[0].relative_to(ROOT / "src"))

    def compile(self) -> Path:
        return compile_program(self.sources, WORK / "examples" / self.name, ["-O1", "-w"])


def is_met(requirement: str) -> bool:
    if requirement.startswith("!"):
        return not is_met(requirement[1:])
    macros = petsc_macros()
    if requirement == "int32":
        return "PETSC_USE_64BIT_INDICES" not in macros
    if match := re.fullmatch(r"defined\((\w+)\)", requirement, re.IGNORECASE):
        return match[1].upper() in macros
    return any(f"PETSC_{kind}_{requirement.upper()}" in macros for kind in ("HAVE", "USE", "USE_REAL"))


def can_run(test: dict[str, Any]) -> bool:
    """Leaves out custom commands, whatever would use the network, and -info, which tells of the plugin's loading."""
    is_plain = not any(key in test for key in ("TODO", "SKIP", "command", "env"))
    is_local = not re.search(r"://|socket|-info\b", test.get("args", ""))
    return is_plain and is_local and all(map(is_met, test.get("requires", "").split()))


def unrolled(text: str) -> Iterator[str]:
    parts = LOOP.split(text)
    choices = [part.split() if i % 2 else [part] for i, part in enumerate(parts)]
    return map("".join, itertools.product(*choices))


def with_subtests(test: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for inner in [test[name] for name in test.get("subtests", [])] or [{}]:
        yield test | inner | {key: f"{test.get(key, '')} {inner.get(key, '')}" for key in ("args", "requires")}


def cases_of(name: str, test: dict[str, Any], folder: Path) -> Iterator[Case]:
    data_root = ROOT if (ROOT / "share/petsc/datafiles").exists() else petsc_dir()
    for variant in filter(can_run, with_subtests(test)):
        files = tuple(folder / file for file in variant.get("localrunfiles", "").split())
        for ranks, text in itertools.product(unrolled(variant.get("nsize", "1")), unrolled(variant["args"])):
            arguments = shlex.split(re.sub(r"\$\{?w?PETSC_DIR\}?", str(data_root), text), comments=True)
            yield Case(name.removeprefix("run"), int(ranks), tuple(arguments), variant.get("filter", ""), files)


def read_example(source: Path) -> Example:
    """Uses the parser that comes with the examples."""
    if str(ROOT / "config") not in sys.path:
        sys.path.append(str(ROOT / "config"))
    block = importlib.import_module("testparse").parseTestFile(str(source), 0)[source.name]
    tests = [(name, test) for name, test in block.items() if name.startswith("run") and can_run(block)]
    cases = [case for name, test in tests for case in cases_of(name, test, source.parent)]
    return Example([source, *(source.parent / file for file in block.get("depends", "").split())], cases)


def find_examples(place: str) -> list[Example]:
    """`place` is a file or a folder within src/."""
    path = ROOT / "src" / place
    files = [path] if path.is_file() else sorted(path.rglob("ex*"))
    sources = [file for file in files if re.fullmatch(r"\w+\.(c|F|F90)", file.name)]
    return [example for example in map(read_example, sources) if example.cases]
