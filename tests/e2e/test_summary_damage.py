"""A damaged summary gives an error or the right answer, and a failed write ends cleanly."""
import random
import re
import shutil
import subprocess

import h5py
import xarray

from fault_targets import complaint_about, released_store, run_capped
from made_runs import write_flat_run
from summary_edits import edit_cell
from support import DEMO, FIXTURES, RANKFOLD, Case, Summary, command_line
from test_writer_faults import WITHOUT_SHARED_MEMORY

RELEASED = (FIXTURES / "version-1/summary.h5").read_bytes()
HEAP_HEADER_BYTES = 16


def changed(content, at, replacement):
    return content[:at] + replacement + content[at + len(replacement):]


def flipped(content, at, bit):
    return changed(content, at, bytes([content[at] ^ 1 << bit]))


def with_heap_that_loops():
    """libhdf5 walks a heap by the sizes of its objects, and so never gets past a size of 0."""
    return changed(RELEASED, RELEASED.index(b"GCOL") + HEAP_HEADER_BYTES, bytes(512))


def with_text_that_overruns():
    """libhdf5 copies as many bytes as the heap states, which is here a terabyte."""
    return flipped(RELEASED, RELEASED.index(b"rankfold-summary") - 3, 0)


class Checksums(Case):
    def refusal(self, content):
        (self.tmp / "bad.h5").write_bytes(content)
        return self.rankfold("show", "bad.h5", status=1).stderr

    def test_a_flipped_bit_is_noticed_or_changes_nothing(self):
        good = self.summarize(FIXTURES / "trace-odd-names-2r")
        content, chance = good.path.read_bytes(), random.Random(17)
        # HDF5 has no checksums over its indexes of chunks and its heaps of texts.
        places = [found.start() + offset for found in re.finditer(b"TREE", content)
                  for offset in (6, 28, 32, 40, 48, 56)]
        places = chance.sample(places, 25) + chance.sample(
            [at for at, byte in enumerate(content) if byte], 15)
        refused = 0
        for at in places:
            (self.tmp / "bad.h5").write_bytes(flipped(content, at, chance.randrange(3)))
            done = run_capped(["summarize", "bad.h5", "-f", "-o", "again.h5"], self.tmp)
            self.assertIsNone(complaint_about(done), f"byte {at}")
            refused += done.returncode
            if done.returncode == 0:
                self.assert_identical(good, Summary(self.tmp / "again.h5"))
        self.assertGreater(refused, 3)

    def test_a_changed_text_is_named(self):
        run = write_flat_run(self.tmp / "quokka", [{"wombat": 1}])
        content = self.summarize(run).path.read_bytes()
        self.assertRegex(self.refusal(content.replace(b"wombat", b"combat")),
                         "/regions/name .* checksum")
        self.assertRegex(self.refusal(content.replace(b"quokka", b"quokky")),
                         "/run_name .* checksum")
        self.assertRegex(self.refusal(content.replace(b"rankfold-summary", b"rankfold-summery")),
                         "/format .* checksum")

    def test_each_chunk_of_a_long_column_is_covered(self):
        run = write_flat_run(self.tmp / "run", [{f"f{i:05}": i + 1 for i in range(9000)}] * 2)
        good = self.summarize(run, processes=2).path
        for column, place, value in (("regions/name", 8999, "other"),
                                     ("tree/values/exclusive", (0, 17_999), 0)):
            with h5py.File(shutil.copy(good, self.tmp / "bad.h5"), "r+") as file:
                file[column][place] = value
            done = self.rankfold("summarize", "bad.h5", "-o", "again.h5", status=1, processes=3)
            self.assertRegex(done.stderr, f"/{column} .* checksum")

    def test_a_user_may_add_to_a_summary_and_edit_it(self):
        path = self.summarize(DEMO).path
        before = self.show(path)
        with h5py.File(path, "r+") as file:
            file["notes/text"] = ["added"] * 500
            file["regions/mine"] = file["regions/calls"][:] * 2
            file["regions/mine"].dims[0].attach_scale(file["regions/row"])
            file.attrs["author"] = "me"
            file.attrs["run_name"] = "renamed"
        edit_cell(path, "locations/host", 0, "elsewhere")
        self.assertEqual(self.show(path), before)
        again = self.summarize(path, output="again.h5")
        self.assertEqual((again.attrs["run_name"], again["locations/host"][0]),
                         ("renamed", "elsewhere"))
        for engine in ("netcdf4", "h5netcdf"):
            with xarray.open_dataset(path, group="regions", engine=engine) as regions:
                self.assertEqual(list(regions["mine"].values), list(again["regions/calls"] * 2))

    def test_the_format_is_that_of_hdf5_1_8(self):
        path = self.summarize(DEMO).path
        content = path.read_bytes()
        self.assertEqual(content[8], 2, "the version of the superblock")
        self.assertNotIn(b"FAHD", content, "an index of chunks that came with 1.10")
        self.assertIn(b"TREE", content)


class OldSummaries(Case):
    def assert_refused(self, *words, **options):
        stderr = self.rankfold(*words, status=1, **options).stderr
        self.assertEqual(stderr.count("rankfold: error:"), 1, stderr)
        self.assertRegex(stderr, r"bad\.h5: .*damaged")
        self.assertNotIn("signal", stderr.lower())

    def test_no_command_crashes_with_libhdf5(self):
        (self.tmp / "good.h5").write_bytes(RELEASED)
        (self.tmp / "bad.h5").write_bytes(with_text_that_overruns())
        git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org"]
        for words in (["init", "--quiet"], ["commit", "--quiet", "--allow-empty", "-m", "Start"]):
            subprocess.run([*git, *words], cwd=self.tmp, check=True)
        released_store(self.tmp)
        for line in ("show bad.h5", "info bad.h5", "diff good.h5 bad.h5", "report bad.h5 -o a.html",
                     "scaling good.h5 bad.h5 good.h5", "store add bad.h5"):
            with self.subTest(line):
                self.assert_refused(*line.split())
        self.assert_refused("show", "bad.h5", processes=2)

    def test_a_loop_in_libhdf5_is_ended(self):
        (self.tmp / "bad.h5").write_bytes(with_heap_that_loops())
        self.assert_refused("show", "bad.h5")


class FailedWrites(Case):
    def test_under_mpi_there_is_one_error(self):
        size = self.summarize(DEMO).path.stat().st_size
        command = command_line(["summarize", DEMO, "-o", "cut.h5"], processes=2)
        start = command.index(str(RANKFOLD))
        for limit in (4096, size - 4096):
            done = subprocess.run(
                [*command[:start], "prlimit", f"--fsize={limit}", *command[start:]], cwd=self.tmp,
                env=WITHOUT_SHARED_MEMORY, stdin=subprocess.DEVNULL, capture_output=True, text=True)
            self.assertEqual((done.returncode, done.stderr.count("rankfold: error:")), (1, 1),
                             done.stderr)
            self.assertIn("cannot write", done.stderr)
            self.assertNotIn("signal", done.stderr.lower())
            self.assertEqual([path.name for path in self.tmp.iterdir()], ["run.h5"])
