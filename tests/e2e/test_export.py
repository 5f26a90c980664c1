"""export: what it writes is whole, standard, and an input again."""
import gzip
import os
import random
import shutil
import tarfile

from counter_support import values
from support import DEMO, FIXTURES, Case
from tau_files import contents

OTF2 = FIXTURES / "otf2-native-8r"


def unpacked(path):
    gzip.decompress(path.read_bytes())  # checks the trailer, which tarfile does not reach
    with tarfile.open(path) as archive:
        return {member.name: archive.extractfile(member).read() for member in archive}


def only(files, *prefixes):
    return {name: data for name, data in files.items() if name.startswith(prefixes)}


class Export(Case):
    def assert_same_run(self, one, other):
        self.assert_close(self.summarize(*one).entries("tree"),
                          self.summarize(*other).entries("tree"))

    def test_a_run_of_every_kind(self):
        run = self.copy_of(DEMO)
        self.rankfold("convert", DEMO, "--to", "otf2", "-o", "otf2")
        for path in (self.tmp / "otf2").iterdir():
            path.rename(run / path.name)
        self.rankfold("convert", DEMO, "--to", "slog2", "-o", run / "run.slog2")
        self.rankfold("convert", DEMO, "--to", "tau-xml", "-o", run / "tauprofile.xml")
        chance = random.Random(1)
        (run / "profile.cubex").write_bytes(chance.randbytes(2_500_000))
        (run / "traces" / ("long" * 40)).write_bytes(chance.randbytes(2_200_001))
        (run / "traces/empty").touch()
        (run / "traces.marker").write_text("marks")
        (run / "notes.txt").write_text("not a measurement")
        before = contents(run)

        done = self.rankfold("export", run, "-o", "out")
        out = self.tmp / "out"
        self.assertEqual(sorted(os.listdir(out)), [
            "profile.cubex", "run.slog2", "tau-profile.ppk", "tau-trace.tgz", "tauprofile.xml.gz",
            "traces.tgz"])
        self.assertIn("left out 1 file of no known format (notes.txt)", done.stderr)
        self.assertTrue(unpacked(out / "traces.tgz") == only(before, "traces"))
        self.assertTrue(unpacked(out / "tau-trace.tgz") == only(before, "tautrace", "events"))
        self.assertTrue(gzip.decompress((out / "tauprofile.xml.gz").read_bytes())
                        == before["tauprofile.xml"])
        for name in ["profile.cubex", "run.slog2"]:
            self.assertTrue((out / name).read_bytes() == before[name])
        self.assertTrue(contents(run) == before)

        for name in ["traces.tgz", "tau-trace.tgz", "tauprofile.xml.gz"]:
            self.assert_same_run([out / name], [DEMO])
        self.assert_same_run([out / "tau-profile.ppk"], [DEMO, "--from", "tau-profile"])
        self.rankfold("export", run, "-o", "parallel", processes=3)
        self.assertTrue(contents(self.tmp / "parallel") == contents(out))

    def test_the_directory_is_an_input_too(self):
        for name, kind in [("otf2-native-8r", "otf2"), ("profile-multimetric-4r", "tau-profile"),
                           ("openmdao1-sellar", "openmdao"), ("trace-8r-merged", "tau-trace")]:
            with self.subTest(name):
                self.rankfold("export", FIXTURES / name, "--from", kind, "-o", name)
                self.assert_same_run([name], [FIXTURES / name])

    def test_a_directory_of_several_parcels_is_read_as_the_run_was(self):
        run = self.copy_of(DEMO)
        self.rankfold("convert", DEMO, "--to", "tau-xml", "-o", run / "tauprofile.xml")
        shutil.copy(FIXTURES / "gnu-time/tag.txt", run / "time.0.txt")
        shutil.copy(FIXTURES / "perf-stat/default.csv", run / "stat.0.csv")
        for gone, formats in [("none", {"tau-trace"}), ("*.trc", {"ppk", "time", "perf-stat"}),
                              ("profile.*", {"time", "perf-stat"})]:
            with self.subTest(gone):
                for path in run.glob(gone):
                    path.unlink()
                shutil.rmtree(self.tmp / "out", ignore_errors=True)
                self.rankfold("export", run, "-o", "out")
                summary = self.summarize("out", processes=2)
                self.assertEqual(set(summary["inputs/format"]), formats)
                self.assert_close(values(summary), values(self.summarize(run)))
        self.assert_same_run(["out", "--from", "time"], [run, "--from", "time"])

    def test_an_otf2_archive_goes_before_the_profile_beside_it(self):
        run = FIXTURES / "both-scorep-waits"
        self.rankfold("export", run, "-o", "out")
        self.assert_identical(self.summarize("out"), self.summarize(run), ignore=["inputs"])

    def test_other_archives_in_a_directory_stay_closed(self):
        self.rankfold("export", DEMO, "--from", "tau-trace", "-o", "out")
        run = self.copy_of(DEMO)
        shutil.copy(self.tmp / "out/tau-trace.tgz", run)
        self.assertIn("name an archive", self.summarize(run).stderr)
        shutil.copy(self.tmp / "out/tau-trace.tgz", self.tmp / "out/monday.tgz")
        (self.tmp / "out/tau-trace.tgz").rename(self.tmp / "out/tuesday.tgz")
        self.assertIn("name the one", self.rankfold("info", "out", status=1).stderr)

    def test_an_archive_is_not_taken_for_the_text_in_it(self):
        files = sorted((FIXTURES / "perf-script-mpi4").glob("perf.*.txt"))
        wanted = self.summarize(*files).entries("tree")
        self.rankfold("export", *files, "-o", "out")
        self.assertEqual(self.summarize("out").entries("tree"), wanted)
        (self.tmp / "out/perf.tgz").rename(self.tmp / "renamed")
        self.assertEqual(self.summarize("renamed").entries("tree"), wanted)

    def test_a_recording_keeps_its_configuration(self):
        self.rankfold("record", "--tool", "time", "--set", "mesh=fine", "-o", "run", "--", "true")
        self.rankfold("export", "run", "-o", "out", processes=2)
        self.assertEqual(sorted(unpacked(self.tmp / "out/time.tgz")),
                         ["record.time.0.json", "time.0.txt"])
        metadata = {row["key"]: row["value"] for row in self.summarize("out").rows("metadata")}
        self.assertEqual(metadata["mesh"], "fine")

    def test_a_file_for_a_viewer_says_why_it_is_no_input(self):
        run = self.copy_of(DEMO)
        self.rankfold("convert", DEMO, "--to", "slog2", "-o", run / "run.slog2")
        self.assertIn("out/run.slog2 is for its viewer only",
                      self.rankfold("export", run, "-o", "out").stderr)
        (self.tmp / "alone").mkdir()
        (self.tmp / "out/run.slog2").rename(self.tmp / "alone/run.slog2")
        for path in ["alone", "alone/run.slog2"]:
            self.assertIn("run.slog2: rankfold writes slog2 for viewers, and does not read it",
                          self.rankfold("show", path, status=1).stderr)

    def test_other_files_in_the_directory_are_left_alone(self):
        (self.tmp / "out").mkdir()
        (self.tmp / "out/mine.h5").write_text("mine")
        (self.tmp / "out/tau-profile.ppk").write_text("old")
        self.assertIn("--force", self.rankfold("export", DEMO, "-o", "out", status=1).stderr)
        self.assertEqual(contents(self.tmp / "out"),
                         {"mine.h5": b"mine", "tau-profile.ppk": b"old"})
        self.rankfold("export", DEMO, "-o", "out", "--force")
        self.assertEqual(sorted(os.listdir(self.tmp / "out")),
                         ["mine.h5", "tau-profile.ppk", "tau-trace.tgz"])

    def test_two_runs_are_refused(self):
        for run in [OTF2, FIXTURES / "trace-8r-merged"]:
            done = self.rankfold("export", run, self.copy_of(run, run.name), "-o", "out", status=1)
            self.assertIn("one at a time", done.stderr)
            self.assertFalse((self.tmp / "out").exists())
