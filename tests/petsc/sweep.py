"""Runs PETSc's examples with and without the plugin, and compares what they print."""

import argparse
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from examples import Case, Example, find_examples
from launcher import CompileError, Outcome
from toolchain import launch

# Assembly otherwise adds values in the order of their arrival.
OPTIONS = "-nox -nox_warning -options_left 0 -matstash_legacy -matstash_reproduce"
# Stock PETSc sends from the old offsets after a remap. test_plugin.py checks the right answer.
WRONG_IN_STOCK = "vec/is/sf/tests/ex15.c"
STOCK_SECONDS = 30


class Verdict(Enum):
    SAME = "print the same"
    REORDERED = "print the same lines, in an order that the ranks do not fix"
    FILTERED = "print the same after the test's own filter"
    UNSTEADY = "are not compared, since stock PETSc differs from itself"
    BROKEN = "are not compared, since they do not build, fail or take too long on stock PETSc"
    STOCK_WRONG = "differ, and stock PETSc is wrong"
    DIFFERENT = "DIFFER"


@dataclass
class Result:
    example: Example
    case: Case
    verdict: Verdict
    ours: Outcome | None = None

    def __str__(self) -> str:
        return f"{self.example.name} {self.case.name} on {self.case.ranks}: {' '.join(self.case.arguments)}"


def run(program: Path, case: Case, plugin: bool) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        for file in case.files:
            (shutil.copytree if file.is_dir() else shutil.copy)(file, Path(folder, file.name))
        seconds = STOCK_SECONDS * (4 if plugin else 1)
        variables = {"PETSC_OPTIONS": OPTIONS}
        words = [str(program), *case.arguments]
        outcome = launch(words, case.ranks, plugin=plugin, variables=variables, folder=Path(folder), seconds=seconds)
    # Some examples list their options.
    lines = outcome.output.splitlines(keepends=True)
    outcome.output = "".join(line for line in lines if not line.startswith("-dll_append "))
    return outcome


def filtered(case: Case, output: str) -> str:
    command = case.filter or "cat"
    return subprocess.run(command, shell=True, input=output, check=False, capture_output=True, text=True).stdout


def agreement(case: Case, a: Outcome, b: Outcome) -> Verdict | None:
    if a.status != b.status:
        return None
    if a.output == b.output:
        return Verdict.SAME
    if case.ranks > 1 and sorted(a.output.splitlines()) == sorted(b.output.splitlines()):
        return Verdict.REORDERED
    kept = [filtered(case, outcome.output) for outcome in (a, b)]
    return Verdict.FILTERED if kept[0] and kept[0] == kept[1] else None


def compare(example: Example, program: Path, case: Case) -> Result:
    stock = run(program, case, plugin=False)
    if stock.status:
        return Result(example, case, Verdict.BROKEN)
    ours = run(program, case, plugin=True)
    loaded = ours.errors.count("sfpack's PETSc plugin in process")
    if ours.status or not loaded or "left to PETSc: everything" in ours.errors:
        return Result(example, case, Verdict.DIFFERENT, ours)
    verdict = agreement(case, stock, ours)
    if not verdict and example.name == WRONG_IN_STOCK:
        verdict = Verdict.STOCK_WRONG
    if not verdict:
        is_steady = all(agreement(case, stock, run(program, case, plugin=False)) for _ in range(5))
        verdict = Verdict.DIFFERENT if is_steady else Verdict.UNSTEADY
    return Result(example, case, verdict, ours)


def compare_all(example: Example) -> list[Result]:
    try:
        program = example.compile()
    except CompileError:
        return [Result(example, case, Verdict.BROKEN) for case in example.cases]
    return [compare(example, program, case) for case in example.cases]


def sweep(examples: list[Example], jobs: int = 1) -> list[Result]:
    results = []
    with ThreadPoolExecutor(jobs) as pool:
        for batch in pool.map(compare_all, examples):
            for result in batch:
                if result.verdict is not Verdict.SAME:
                    print(result.verdict.name.lower(), result, flush=True)
            results += batch
    return results


def summarise(place: str, results: list[Result]) -> None:
    print(f"{place}: {len(results)} runs of {len({result.example.name for result in results})} programs")
    for verdict, count in Counter(result.verdict for result in results).most_common():
        print(f"{count:8} {verdict.value}")
    ours = [result.ours for result in results if result.ours]
    print(f"{sum(run.carried > 0 for run in ours):8} used sfpack, for {sum(run.carried for run in ours)} operations")
    print(f"{sum(run.shared_messages > 0 for run in ours):8} used shared memory", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/test-petsc sweep", description=__doc__)
    parser.add_argument("places", nargs="*", default=["vec", "dm", "mat", "ksp", "snes"], help="within PETSc's src/")
    parser.add_argument("--most", type=int, help="runs of each program, drawn with those on several ranks first")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=1, help="programs at a time")
    options = parser.parse_args()
    verdicts = set()
    for place in options.places:
        examples = find_examples(place)
        if not examples:
            parser.error(f"{place} has no example that this PETSc can run")
        for example in examples:
            random.Random(options.seed).shuffle(example.cases)
            example.cases = sorted(example.cases, key=lambda case: case.ranks == 1)[: options.most]
        results = sweep(examples, options.jobs)
        summarise(place, results)
        verdicts |= {result.verdict for result in results}
    return int(Verdict.DIFFERENT in verdicts or Verdict.SAME not in verdicts)


if __name__ == "__main__":
    sys.exit(main())
