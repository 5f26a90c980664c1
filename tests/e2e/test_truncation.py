"""Every kind of file, cut short. RANKFOLD_CUTS sets at how many places."""
import os
import random
import shutil

from fault_targets import TARGETS, complaint_about, run_capped
from support import Case

CUTS = int(os.environ.get("RANKFOLD_CUTS", 4))

# A cut between the lines or records of these may leave what could be a whole file.
WITHOUT_AN_END = {"perf-script", "perf-annotate", "opannotate", "folded", "iprof", "likwid",
                  "perf-stat", "time", "llvm-stats", "labels", "encodings", "job", "job-options",
                  "summary-values", "summary-samples"}


def places(target, size):
    """Headers and endings have the most structure, so they get a share of their own."""
    generator = random.Random(target.name)
    stretches = [range(size), range(min(size, 200)), range(size), range(max(size - 200, 0), size)]
    return sorted({0} | {generator.choice(stretches[i % 4]) for i in range(CUTS - 1)})


class Truncation(Case):
    def run_with(self, target, content):
        """In a fresh copy, as some commands change their folder."""
        folder = self.copy_of(self.tmp / target.name)
        (folder / target.file).write_bytes(content)
        done = run_capped(target.command.split(), folder)
        shutil.rmtree(folder)
        return done

    def check(self, target):
        content = target.prepare(self.tmp / target.name).read_bytes()
        whole = self.run_with(target, content)
        self.assertEqual(whole.returncode, 0, whole.stderr)
        for place in places(target, len(content)):
            done = self.run_with(target, content[:place])
            self.assertIsNone(complaint_about(done), f"cut at {place}")
            is_silent = done.returncode == 0 and done.stderr == whole.stderr
            if is_silent and target.name not in WITHOUT_AN_END:
                self.assertTrue(done.stdout == whole.stdout, f"a cut at {place} is not reported")

    def test_a_cut_file_is_salvaged_or_refused(self):
        for target in TARGETS:
            with self.subTest(target.name):
                self.check(target)
