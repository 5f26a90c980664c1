"""Checks the readers of counters against other people's files. The CI step gives their folder."""
import os
from collections import Counter
from itertools import groupby
from pathlib import Path

from counter_support import CounterCase, values
from support import read_answers

CORPUS = Path(os.environ["RANKFOLD_CORPUS"]) / "corpus"
PROFILES = CORPUS / "perun-profiles"


def text_of(cell):
    return "" if cell == "-" else cell


class Corpus(CounterCase):
    def test_likwid(self):
        answers = read_answers(CORPUS / "likwid-public/expected-values.tsv")
        for name in {row["file"] for row in answers}:
            with self.subTest(name):
                self.check_likwid(CORPUS / "likwid-public" / name, answers)

    def test_perun_resources(self):
        answers = read_answers(PROFILES / "expected-resources.tsv")
        for name, rows in groupby(answers, lambda row: row["file"]):
            wanted = [(row["uid"], text_of(row["type"]), text_of(row["subtype"]),
                       float(row["amount"].rstrip("s"))) for row in rows]
            got = self.bins(PROFILES / name, {"strategy": "sort_order"})
            self.assertCountEqual(
                [(row["name"], row["type"], row["subtype"], row["amount"]) for row in got], wanted)
            sums = Counter()
            for uid, _, _, amount in wanted:
                sums[uid] += amount / (1e6 if "-2-" in name else 1e3 if "_base" in name else 1)
            own = values(self.summarize(PROFILES / name), "exclusive")
            self.assert_close({key[2]: value for key, value in own.items() if key[2] in sums}, sums)

    def test_a_cut_profile_is_refused(self):
        done = self.rankfold("show", PROFILES / "err-prof-1-incomplete.perf", status=1)
        self.assertIn("cut or broken", done.stderr)

    def test_perun_clusterizer(self):
        answers = read_answers(CORPUS / "perun-clusterizer/expected-profiles.tsv")
        for _, rows in groupby(answers, lambda row: list(row.values())[:6]):
            rows = list(rows)
            got = self.bins(PROFILES / rows[0]["file"], rows[0])
            self.assertCountEqual(
                [(row["name"], row["subtype"], row["amount"], row["cluster"]) for row in got],
                [(row["uid"], row["subtype"], float(row["amount"]), int(row["cluster"]))
                 for row in rows])
