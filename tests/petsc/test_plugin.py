"""The plugin against stock PETSc, on programs of our own and a quick selection of PETSc's."""

import os
import shutil
import subprocess
import tempfile
import unittest
from functools import cache
from pathlib import Path

from examples import ROOT, find_examples
from launcher import PREFIX, TOOL, WARNINGS, WORK, build
from sweep import Verdict, sweep
from toolchain import compile_program, launch, petsc_dir

PROGRAMS = Path(__file__).resolve().parent / "programs"
PLUGIN = PREFIX / "lib/libsfpack_petsc.so"


@cache
def program(name):
    return compile_program([PROGRAMS / f"{name}.c"], WORK / "programs", ["-O1", *WARNINGS])


@cache
def disguise(name):
    return str(
        build(
            ["cc", "-shared", "-fPIC", *WARNINGS, f"-D{name}", PROGRAMS / "disguise.c"], WORK / f"lib{name.lower()}.so"
        )
    )


class PluginTest(unittest.TestCase):
    def passing(self, *arguments, **options):
        outcome = launch(*arguments, **options)
        self.assertEqual(outcome.status, 0, outcome.output + outcome.errors)
        return outcome

    def like_stock(self, words, ranks, **options):
        stock, ours = (self.passing(words, ranks, plugin=plugin, **options) for plugin in (False, True))
        self.assertTrue(stock.output)
        self.assertEqual(ours.output, stock.output)
        return ours


class Behaviour(PluginTest):
    def test_random_forests_match_in_bits_messages_and_flops(self):
        for ranks, variables in [(1, {}), (3, {}), (4, {"SFPACK_SHARED_RANKS": "2"})]:
            with self.subTest(ranks=ranks):
                ours = self.like_stock([program("random_forests"), "-malloc_dump"], ranks, variables=variables)
                # 24 graphs with 25 uses of two operations, and one more for each embedded forest.
                self.assertEqual(ours.carried, ranks * 24 * (25 * 2 + 1))
                self.assertEqual(ours.errors.count("left to PETSc: nothing"), ranks)
                self.assertEqual(ours.shared_messages > 0, ranks > 1)

    def test_habits_that_petsc_allows(self):
        for habit in ["other-op-at-end", "one-array", "op-without-kernel", "mistakes"]:
            with self.subTest(habit):
                self.assertGreater(self.like_stock([program("habits"), habit], 3).carried, 0)

    def test_tags_that_run_out(self):
        if "skipped" in self.like_stock([program("habits"), "tags-run-out"], 3).output:
            self.skipTest("this PETSc hides its counter of tags")

    def test_arrays_that_petsc_packs_may_be_used_in_flight(self):
        # In the second round, on two ranks, PETSc itself uses the arrays in place.
        words = [program("habits"), "arrays-used-in-flight"]
        stock, ours = (self.passing(words, 3, plugin=plugin).output.splitlines()[:72] for plugin in (False, True))
        self.assertEqual((ours, len(ours)), (stock, 72))

    def test_other_types_stay_with_petsc(self):
        ours = self.like_stock([program("habits"), "other-types", "-malloc_dump"], 3)
        self.assertEqual((ours.carried, ours.left), (5 * 12, 5 * 12))
        self.assertIn("left to PETSc: 2 alltoall forests with 24 operations", ours.errors)

    def test_remap_of_a_scatter_in_use(self):
        ours = self.passing([program("remap")], 3, plugin=True)
        self.assertEqual(ours.output, "0 wrong\n" * 3)
        self.assertGreater(ours.shared_messages, 0)


class Loading(PluginTest):
    def test_it_is_silent_unless_asked(self):
        ours = self.passing([program("remap")], 2, plugin=True, variables={"SFPACK_REPORT": "0"})
        self.assertEqual(ours.errors, "")

    def test_it_exports_only_its_entry_point(self):
        symbols = subprocess.check_output(["nm", "-D", "--defined-only", "-j", PLUGIN], text=True)
        self.assertEqual(symbols.split(), ["PetscDLLibraryRegister_sfpack_petsc"])

    def test_another_release_gets_one_message_and_runs_on_stock(self):
        variables = {"LD_PRELOAD": disguise("RELEASE"), "SFPACK_REPORT": "0"}
        errors = self.like_stock([program("random_forests")], 2, variables=variables).errors
        self.assertRegex(errors, r"\Asfpack: this program runs petsc-3\.99\.1-.* was built for .*petsc-3\..*\n\Z")

    def test_a_petsc_with_devices_is_left_alone(self):
        ours = self.like_stock([program("random_forests")], 2, variables={"LD_PRELOAD": disguise("DEVICE")})
        self.assertEqual(ours.errors.count("everything, because it was built with a device back end (cuda)"), 2)
        self.assertEqual(ours.carried, 0)

    def test_a_bad_setting_fails_the_start(self):
        ours = launch([program("remap")], plugin=True, variables={"SFPACK_SHARED_MEMORY": "lots"})
        self.assertNotEqual(ours.status, 0)
        self.assertIn('SFPACK_SHARED_MEMORY is "lots"', ours.errors)

    def test_the_users_own_libraries_still_load(self):
        option = f"-dll_append {disguise('OWN')}"
        with tempfile.TemporaryDirectory() as plain, tempfile.TemporaryDirectory() as configured:
            Path(plain, "outer").write_text("-options_file inner\n")
            Path(plain, "inner").write_text(option)
            Path(configured, ".petscrc").write_text(option)
            for arguments, variables, folder in [
                (option.split(), {}, plain),
                ([], {"PETSC_OPTIONS": option}, plain),
                ([], {"PETSC_OPTIONS": option.replace("append", "prepend")}, plain),
                (["-options_file", "outer"], {}, plain),
                ([], {}, configured),
            ]:
                with self.subTest(arguments=arguments, variables=variables):
                    ours = self.passing([program("remap"), *arguments], plugin=True, variables=variables, folder=folder)
                    self.assertIn("the user's library is loaded", ours.output)
                    self.assertGreater(ours.carried, 0)

    def test_an_install_that_was_moved_to_a_path_with_a_space(self):
        with tempfile.TemporaryDirectory(suffix=" x") as folder:
            shutil.copytree(PREFIX, folder, symlinks=True, dirs_exist_ok=True)
            words = [Path(folder, "bin", TOOL.name), "run", program("remap")]
            self.assertGreater(self.passing(words, plugin=False, variables={"SFPACK_REPORT": "1"}).carried, 0)

    def test_petsc4py(self):
        python = os.environ.get("PETSC_PYTHON")
        if not python:
            self.skipTest("PETSC_PYTHON does not name a Python with petsc4py")
        ours = self.like_stock([python, PROGRAMS / "ghosts.py"], 2, variables={"PETSC_DIR": str(petsc_dir())})
        self.assertGreater(ours.shared_messages, 0)


class Tool(PluginTest):
    def test_it_becomes_the_program_with_its_arguments_and_options(self):
        script = 'printf "%s|" "$PPID" "$PETSC_OPTIONS" "$@"; exit 7'
        words = ["sh", "-c", script, "sh", "--help", "--", "a b", ""]
        ours = launch(words, plugin=True, variables={"PETSC_OPTIONS": '-title "a  b" -flag', "SFPACK_REPORT": "0"})
        expected = f'{os.getpid()}|-dll_append {PLUGIN} -title "a  b" -flag|--help|--|a b||'
        self.assertEqual((ours.status, ours.output, ours.errors), (7, expected, ""))

    def test_twice_is_once(self):
        ours = self.passing([TOOL, "run", "printenv", "PETSC_OPTIONS"], plugin=True)
        self.assertEqual(ours.output, f"-dll_append {PLUGIN}\n")

    def test_it_says_when_no_option_is_free(self):
        ours = self.passing(["true", "-dll_append", "a", "-dll_prepend", "b"], plugin=True)
        self.assertIn("both -dll_append and -dll_prepend are in use", ours.errors)

    def test_a_missing_program(self):
        ours = launch(["./absent"], plugin=True)
        self.assertEqual(ours.status, 127)
        self.assertIn("cannot run ./absent", ours.errors)


@unittest.skipUnless((ROOT / "src").exists(), f"PETSc's examples are not in {ROOT}")
class Examples(unittest.TestCase):
    def check(self, examples):
        results = sweep(examples)
        self.assertTrue(results)
        for result in results:
            with self.subTest(str(result)):
                is_wrong = result.example.name.endswith("sf/tests/ex15.c")
                self.assertIn(result.verdict, [Verdict.STOCK_WRONG] if is_wrong else [Verdict.SAME, Verdict.REORDERED])
        return results

    def test_star_forests(self):
        examples = find_examples("vec/is/sf")
        for example in examples:
            basic = [case for case in example.cases if not {"window", "neighbor"} & set(case.arguments)]
            example.cases = sorted(basic, key=lambda case: case.ranks == 1)[:2]
        results = self.check([example for example in examples if example.cases])
        self.assertGreater(sum(result.ours.carried > 0 for result in results), len(results) * 3 / 4)
        (remapped,) = [result.ours for result in results if result.verdict is Verdict.STOCK_WRONG]
        self.assertIn("".join(f"{value}.\n" for value in range(64, 96)), remapped.output.split("after remap")[-1])

    def test_meshes_and_solvers(self):
        places = ["dm/tests/ex7.c", "dm/impls/plex/tests/ex12.c", "mat/tests/ex19.c", "ksp/ksp/tutorials/ex2.c"]
        places += ["ksp/ksp/tutorials/ex2f.F90", "snes/tutorials/ex19.c"]
        examples = [example for place in places for example in find_examples(place)]
        for example in examples:
            example.cases = [case for case in example.cases if 1 < case.ranks <= 4][:2] or example.cases[:1]
        for result in self.check(examples):
            self.assertGreater(result.ours.carried, 0, result)
