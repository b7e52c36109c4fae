"""libsfpack_mpi.so under programs that know nothing of it."""

import os
import re
import subprocess
import tempfile
import unittest
from functools import cache
from pathlib import Path

from launcher import PREFIX, TOOL, WARNINGS, WORK, build, start

PROGRAMS = Path(__file__).resolve().parent / "programs"
PRELOAD = PREFIX / "lib/libsfpack_mpi.so"
MPICC, MPIFORT = os.environ["MPICC"], os.environ["MPIFORT"]
MPI4PY = Path(os.environ["MPI4PY"])
OURS = [f"-I{PREFIX}/include", f"-L{PREFIX}/lib", f"-Wl,-rpath,{PREFIX}/lib"]
HEADER = subprocess.check_output([MPICC, "-E", "-P", "-include", "mpi.h", "-xc", "/dev/null"], text=True)
# What edges.c packs on each rank before its part, of which a policy takes over the last 8 or 23.
WARM_UP = {"auto": 8, "always": 23}


@cache
def program(name, *flags, compiler=MPICC):
    label = re.sub(r"\W", "", "".join([name, *flags, compiler]))[:200]
    return build([compiler, "-O1", "-g", *WARNINGS, PROGRAMS / f"{name}.c", *flags, "-pthread", "-ldl"], WORK / label)


def transfers():
    return program("transfers", *OURS, "-lsfpack_pool")


@cache
def neighbour(name, *flags):
    compiler = "cc" if "-DGPU" in flags else MPICC
    return build([compiler, "-shared", "-fPIC", *WARNINGS, *flags, PROGRAMS / "neighbours.c", "-ldl"], WORK / name)


def preloaded(words, policy="auto", libraries=(PRELOAD,)):
    return ["env", f"LD_PRELOAD={':'.join(map(str, libraries))}", "SFPACK_REPORT=1", f"SFPACK_MPI={policy}", *words]


class PreloadTest(unittest.TestCase):
    def passing(self, words, ranks=2, variables=None, folder=None):
        outcome = start(words, ranks, variables, folder, seconds=240)
        self.assertEqual(outcome.status, 0, outcome.output + outcome.errors)
        return outcome

    def assert_mostly_ours(self, outcome, share):
        """The program has printed its calls. Some layouts are contiguous, and first uses go to the MPI."""
        self.assertNotIn("leaked", outcome.errors)
        self.assertGreater(outcome.handled, share * sum(map(int, outcome.output.split())), outcome.errors)


class Datatypes(PreloadTest):
    def test_each_call(self):
        calls = "Pack Sendrecv Recv Send Ssend Rsend Bsend Issend Irsend Ibsend Wait Test Waitall Testall Waitany"
        calls += " Testany Waitsome Testsome Request_get_status Pack_c Sendrecv_c Isend_c Send_c Request_is_complete"
        calls += " Request_get_status_all Request_get_status_any Request_get_status_some"
        for call in calls.split():
            with self.subTest(call):
                if not re.search(rf"\bMPIX?_{call} ?\(", HEADER):
                    self.skipTest(f"this MPI has no MPI_{call}")
                if "bsend" in call.lower() and start([transfers(), call], 2).status:
                    self.skipTest("this MPI fails by itself, as MPICH 4.0 does")
                # Two of three uses can be ours, so over a third shows that both directions were.
                self.assert_mostly_ours(self.passing(preloaded([transfers(), call], "always")), 0.36)

    def test_a_rank_without_the_library(self):
        for call in ["Sendrecv", "Waitall"]:
            words = [transfers(), call]
            self.assert_mostly_ours(self.passing([*preloaded(words, "always"), ":", "-n", "1", *words], 1), 0.18)

    def test_each_fortran_binding(self):
        helper = build([MPICC, "-c", *WARNINGS, OURS[0], PROGRAMS / "bindings.c"], WORK / "bindings.o")
        for binding in ["HEADER", "MODULE", "F08"]:
            with self.subTest(binding):
                # Without interfaces for its buffers, a binding cannot pass the warnings.
                flags = WARNINGS if binding == "F08" else ["-fallow-argument-mismatch", "-w"]
                sources = [PROGRAMS / "bindings.F90", helper, *OURS, "-lsfpack_pool"]
                fortran = build([MPIFORT, "-O1", f"-D{binding}", *flags, *sources], WORK / f"bindings-{binding}")
                self.assert_mostly_ours(self.passing(preloaded([fortran], "always")), 0.8)


class Corners(PreloadTest):
    def like_the_mpi(self, part, policy="auto", variables=None):
        words = [program("edges"), part]
        plain, ours = self.passing(words, 2, variables), self.passing(preloaded(words, policy), 2, variables)
        self.assertEqual(ours.output, plain.output)
        self.assertLessEqual(ours.total(r"(\d+) leaked"), plain.total(r"(\d+) leaked"))
        return ours

    def test_nothing_changes(self):
        parts = "short-messages truncation cancelling mixing freed-types freed-sends freed-receives freed-long-receives"
        for part in f"{parts} freed-before-another mistakes packing absolute-addresses threads".split():
            with self.subTest(part):
                self.assertGreater(self.like_the_mpi(part, "always").handled, 2 * WARM_UP["always"])

    def test_the_null_process_is_left_alone(self):
        self.assertEqual(self.like_the_mpi("null-process").handled, 2 * WARM_UP["auto"])

    def test_staging_is_bounded(self):
        # 256 buffers of 512 KiB fill it.
        self.assertIn(
            "44 calls of 17600000 bytes by the MPI: no room to stage it", self.like_the_mpi("flood", "always").errors
        )

    def test_the_report_counts_what_stays_with_the_mpi(self):
        report = self.like_the_mpi("others").errors
        self.assertEqual(report.count("with 1 in persistent requests and 4 in MPI_Alltoallw"), 2)
        self.assertIn(
            "4 bytes, extent 8\n      8 calls of 64 bytes by sfpack\n      16 calls of 128 bytes by the MPI", report
        )

    def test_device_memory_goes_to_the_mpi(self):
        for name, ours, reason in [
            ("libcuda.so.1", 1, "3 calls of 7200 bytes by the MPI: may be device memory"),
            ("libamdhip64.so.6", 0, "4 calls of 9600 bytes by the MPI: a GPU runtime is loaded"),
        ]:
            with self.subTest(name):
                outcome = self.like_the_mpi("late-gpu", "always", {"GPU_RUNTIME": str(neighbour(name, "-DGPU"))})
                self.assertEqual(outcome.handled, 2 * (WARM_UP["always"] + ours))
                self.assertEqual(outcome.errors.count(reason), 2, outcome.errors)


class Loading(PreloadTest):
    def test_profilers_see_the_programs_calls(self):
        words = [program("edges"), "mixing"]
        expected = ["24 packs, 0 derived sends, 2 waits", "24 packs, 26 derived sends, 2 waits"]
        for profiler in [neighbour("libpmpi.so"), neighbour("libdlsym.so", "-DBY_DLSYM")]:
            for libraries in [(PRELOAD, profiler), (profiler, PRELOAD)]:
                with self.subTest(libraries=[library.name for library in libraries]):
                    outcome = self.passing(preloaded(words, "always", libraries))
                    self.assertEqual(sorted(outcome.output.splitlines()), expected)
                    # Whatever bypasses us, the receives do not, apart from the first.
                    self.assertGreaterEqual(outcome.handled, 25)

    def test_linked_ahead_of_the_mpi(self):
        linked = program("edges", *OURS, "-lsfpack_mpi")
        self.assertGreater(self.passing([linked, "mixing"], 2, {"SFPACK_REPORT": "1"}).handled, 2 * WARM_UP["auto"])

    def test_through_the_tool(self):
        if not TOOL.exists():
            self.skipTest("this install has no tool")
        words = [TOOL, "run", program("edges"), "mixing"]
        self.assertEqual(self.passing(words).errors, "")
        self.assertGreater(self.passing(words, 2, {"SFPACK_REPORT": "1"}).handled, 2 * WARM_UP["auto"])
        own = neighbour("libown.so", "-DGPU")
        listed = self.passing([TOOL, "run", TOOL, "run", "printenv", "LD_PRELOAD"], 1, {"LD_PRELOAD": str(own)})
        self.assertEqual(listed.output, f"{own}:{PRELOAD}\n")

    def test_it_can_be_switched_off(self):
        for policy, words in [("off", "because SFPACK_MPI is off"), ("of", "must be auto, always or off")]:
            outcome = self.passing(preloaded([program("edges"), "mixing"], policy))
            self.assertEqual(outcome.handled, 0)
            self.assertIn(words, outcome.errors)

    def test_in_a_shell_and_a_launcher(self):
        variables = {"LD_PRELOAD": str(PRELOAD)}
        shell = self.passing(["sh", "-c", "grep -c -e libmpi -e libgcc_s /proc/$$/maps; true"], 1, variables)
        self.assertEqual((shell.output, shell.errors), ("0\n", ""))
        self.assertEqual(self.passing([program("edges"), "mixing"], 2, variables).errors, "")

    def test_in_a_program_of_another_mpi(self):
        other = os.environ.get("OTHER_MPICC")
        if not other:
            self.skipTest("OTHER_MPICC does not name an MPI of the other family")
        # Its own settings and launcher come from the scripts.
        script = 'source scripts/lib/setup.sh; unset MPIEXEC; select_mpi; run_ranks 2 "$@"'
        words = ["bash", "-c", script, "bash", *preloaded([program("edges", compiler=other), "mixing"])]
        outcome = self.passing(words, 1, {"MPICC": other}, PROGRAMS.parents[2])
        self.assertEqual(len(re.findall("took over nothing, because the program runs .* built for", outcome.errors)), 2)

    def test_it_exports_only_functions_of_mpi(self):
        for library, pattern in [
            (PRELOAD, r"P?MPIX?_\w+"),
            (next(PREFIX.glob("lib/sfpack/mpi-*")), "sfpack_mpi_start"),
        ]:
            symbols = subprocess.check_output(["nm", "-D", "--defined-only", "-j", library], text=True).split()
            self.assertTrue(symbols)
            self.assertEqual([symbol for symbol in symbols if not re.fullmatch(pattern, symbol)], [])


class Mpi4py(PreloadTest):
    @classmethod
    def setUpClass(cls):
        """Points the wheel at our MPI, which Debian's MPICH names differently."""
        listing = subprocess.check_output(["ldd", program("edges")], text=True)
        library = Path(re.search(r"libmpi(?:ch)?\.so\S* => (\S+)", listing)[1])
        link = WORK / "mpi4py" / library.name.replace("mpich", "mpi")
        link.parent.mkdir(exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(library)
        family = "openmpi" if "ompi_" in HEADER else "mpich"
        cls.variables = {"MPI4PY_MPIABI": family, "LD_LIBRARY_PATH": f"{library.parent}:{link.parent}"}

    def test_a_program(self):
        outcome = self.passing(preloaded([MPI4PY / "bin/python", PROGRAMS / "columns.py"]), 2, self.variables)
        self.assertGreater(outcome.handled, 2 * 20)

    def test_its_own_tests_end_as_they_do_without(self):
        names = "datatype pack p2p_buf p2p_buf_matched p2p_obj request status grequest msgzero util_dtlib"
        words = [MPI4PY / "bin/python", "-B", MPI4PY / "test/main.py", *(f"test_{name}" for name in names.split())]
        endings = []
        for command in (words, preloaded(words, "always")):
            with tempfile.TemporaryDirectory() as folder:
                # A file for each rank keeps their lines apart.
                start(["sh", "-c", 'exec "$@" 2>log.$$', "sh", *command], 2, self.variables, Path(folder), seconds=400)
                logs = "".join(log.read_text() for log in Path(folder).glob("log.*"))
            endings.append(sorted(re.findall(r"^(?:Ran \d+|OK.*|FAILED.*|(?:FAIL|ERROR): .*)", logs, re.MULTILINE)))
        self.assertEqual(endings[1], endings[0])
        self.assertEqual(sum(line.startswith("Ran") for line in endings[1]), 2, logs)
        handled = re.findall(r"sfpack handled (\d+) calls", logs)
        self.assertEqual(len(handled), 2)
        print(f"({'; '.join(sorted(set(endings[1])))}; calls that were ours: {handled})", end=" ", flush=True)
