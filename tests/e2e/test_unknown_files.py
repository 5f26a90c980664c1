"""Files that are not read, though their names tell what they are."""
import gzip
import os
import zipfile

from support import DEMO, FIXTURES, Case


def pack(paths):
    for path in list(paths):
        path.with_name(f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes()))
        path.unlink()


class UnknownFiles(Case):
    def test_gzip_where_it_is_not_read_names_the_remedy(self):
        pack(self.copy_of(FIXTURES / "trace-8r-merged").iterdir())
        self.assertIn("unpack it with gunzip", self.rankfold("show", "run", status=1).stderr)

    def test_gzip_is_read_around_profiles_and_summaries(self):
        for name, pattern in [("openmdao1-sellar", "*prof_raw*"),
                              ("openmdao1-odd/space", "prof_raw*"),
                              ("openmdao1-recursion", "funcs_*"), ("ppk-multimetric-4r", "*.ppk")]:
            with self.subTest(name):
                pack(self.copy_of(FIXTURES / name, name).glob(pattern))
                self.assert_identical(self.summarize(name, processes=2),
                                      self.summarize(FIXTURES / name), ignore=["inputs"])
        wanted = self.show(self.summarize(DEMO).path)
        pack([self.tmp / "run.h5"])
        self.assertEqual(self.show("run.h5.gz", processes=2), wanted)

    def test_a_gzipped_copy_is_not_read_twice(self):
        run = self.copy_of(FIXTURES / "openmdao1-sellar")
        wanted = self.summarize(run)
        (run / "prof_raw.0.gz").write_bytes(gzip.compress((run / "prof_raw.0").read_bytes()))
        self.assert_identical(self.summarize(run), wanted)

    def test_a_cut_gzip_stream_is_named(self):
        run = self.copy_of(FIXTURES / "openmdao1-sellar")
        pack([self.summarize(run).path, run / "prof_raw.0"])
        for path in [self.tmp / "run.h5.gz", run / "prof_raw.0.gz"]:
            path.write_bytes(path.read_bytes()[:-20])
        self.assertIn("ends early", self.rankfold("show", "run.h5.gz", status=1).stderr)
        self.assertEqual(self.summarize(run).damage(), {"prof_raw.0.gz": "cut"})

    def test_gzipped_traces_beside_profiles_are_pointed_out(self):
        run = self.copy_of(DEMO)
        pack([*run.glob("*.trc"), *run.glob("*.edf")])
        summary = self.summarize(run)
        self.assertEqual(set(summary["inputs/format"]), {"tau-profile"})
        self.assertIn("unpack it with gunzip", summary.stderr)

    def test_outputs_for_viewers_are_named(self):
        for kind, name in [("perfetto", "a.pftrace"), ("pprof", "a.pb.gz"),
                           ("speedscope", "a.speedscope.json"), ("callgrind", "callgrind.out.a")]:
            self.rankfold("convert", DEMO, "--to", kind, "-o", name)
            done = self.rankfold("show", name, status=1)
            self.assertIn(f"writes {kind} for viewers", done.stderr)

    def test_a_zip_file_is_not_taken_for_the_text_in_it(self):
        run = self.copy_of(FIXTURES / "perf-script-mpi4")
        wanted = self.summarize(run).entries("tree")
        with zipfile.ZipFile(run / "backup.zip", "w") as backup:
            backup.write(run / "perf.0.txt")
        self.assertEqual(self.summarize(run).entries("tree"), wanted)
        self.assertIn("unpack it first", self.rankfold("show", run / "backup.zip", status=1).stderr)

    def test_a_pipe_is_refused_with_advice(self):
        os.mkfifo(self.tmp / "pipe")
        self.assertIn("to a file first", self.rankfold("show", "pipe", status=1).stderr)
