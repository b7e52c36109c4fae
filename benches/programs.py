"""Times whole runs of three of PETSc's examples on two ranks, with and without the plugin."""

import argparse
import random
import statistics
import sys
import time

from examples import ROOT
from launcher import WORK
from toolchain import compile_program, launch

PROGRAMS = {
    "multigrid": (
        "ksp/ksp/tutorials/ex45.c",
        "-da_refine 4 -pc_type mg -mg_levels_pc_type jacobi -ksp_type cg -ksp_rtol 1e-12",
    ),
    "krylov": (
        "ksp/ksp/tutorials/ex2.c",
        "-m 24 -n 24 -ksp_type richardson -pc_type jacobi -ksp_norm_type none -ksp_max_it 400000",
    ),
    "plex-gamg": (
        "snes/tutorials/ex13.c",
        (
            "-dm_plex_dim 3 -dm_plex_simplex 0 -dm_plex_box_faces 6,6,6 -dm_refine 2 -petscpartitioner_type simple "
            "-potential_petscspace_degree 1 -snes_type ksponly -ksp_type cg -pc_type gamg -snes_converged_reason"
        ),
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench programs", description=__doc__)
    parser.add_argument("--only", choices=list(PROGRAMS))
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    print("Median seconds from the launcher's start to its end. The ratio is the median over pairs of runs.")
    print(f"{'program':10} {'stock':>7} {'plugin':>7} {'ratio':>6} {'quartiles':>12} {'forests':>8} {'operations':>11}")
    for name in [options.only] if options.only else PROGRAMS:
        source, arguments = PROGRAMS[name]
        words = [str(compile_program([ROOT / "src" / source], WORK / "bench", ["-O2", "-w"])), *arguments.split()]
        stock, reported = launch(words, 2, plugin=False), launch(words, 2, plugin=True)
        if stock.status or reported.status or stock.output != reported.output or not reported.carried:
            sys.exit(f"{name} fails or differs:\n{stock}\n{reported}")
        seconds: dict[bool, list[float]] = {False: [], True: []}
        for _ in range(options.rounds):
            for plugin in random.sample([False, True], 2):
                start = time.perf_counter()
                launch(words, 2, plugin=plugin, variables={"SFPACK_REPORT": "0"})
                seconds[plugin].append(time.perf_counter() - start)
        low, ratio, high = statistics.quantiles(a / b for a, b in zip(seconds[False], seconds[True], strict=True))
        forests = reported.total(r"forests: (\d+) made") // 2
        print(
            f"{name:10} {statistics.median(seconds[False]):7.3f} {statistics.median(seconds[True]):7.3f} "
            f"{ratio:6.3f} {low:6.3f} {high:5.3f} {forests:8} {reported.carried // 2:11}",
            flush=True,
        )


if __name__ == "__main__":
    main()
