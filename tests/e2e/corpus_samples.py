"""Sampled runs that other people recorded. CI runs this where it has the reference corpus."""
import os
from pathlib import Path

from sample_answers import SampleCase

CORPUS = Path(os.environ["RANKFOLD_CORPUS"]) / "corpus"


class Corpus(SampleCase):
    def test_older_versions_of_perf(self):
        texts = sorted((CORPUS / "perf-script-flamegraph").glob("*.txt"))
        self.assertTrue(texts)
        for text in texts:
            with self.subTest(text.name):
                self.summarize(text, "--strict")
                # The reference loses a last sample that no empty line follows.
                seen = self.tmp / "seen.txt"
                seen.write_bytes(text.read_bytes().rpartition(b"\n\n")[0])
                self.assert_folds_like_the_reference(text.with_suffix(".expected.folded"), seen)

    def test_a_hardware_recording_by_oprofile(self):
        self.assert_counts_match_opreport(CORPUS / "oprofile-eclipse")
