"""The benchmarks' table, from times that are given and not measured."""
import sys
import unittest

from support import ROOT

sys.path.insert(0, str(ROOT / "benchmarks"))
from harness.bench import Sample  # noqa: E402
from harness.case import Case, Input, Peer, Rankfold  # noqa: E402
from harness.measure import Result  # noqa: E402
from harness.table import format_table  # noqa: E402


def rounds(*seconds, cpu=1):
    return [Sample(each, each * cpu, 5_000_000) for each in seconds]


def rows(peer, **samples):
    case = Case("case", "", Input("otf2", {}, ""), Rankfold(""), peers=(peer,))
    lines = format_table([Result(case, **samples)], judge=True).splitlines()
    heading, _, *body = [[cell.strip() for cell in line.split("|")] for line in lines]
    return [dict(zip(heading, row)) for row in body]


class Table(unittest.TestCase):
    def test_the_median_ratio_is_judged_and_not_the_best(self):
        row, = rows(Peer("peer", Rankfold(""), speedup=25), rankfold=rounds(1, 2, 4),
                    peers={"peer": rounds(30, 32, 40)})
        self.assertEqual((row["wall time"], row["ratio"], row["target"]),
                         ("2.00 s", "16.0x (10.0 to 30.0) as fast", "25x, MISSED"))

    def test_the_default_analysis_has_a_row_without_a_target(self):
        table = rows(Peer("peer", Rankfold(""), speedup=5), rankfold=rounds(1),
                     with_waits=rounds(4), peers={"peer": rounds(8)})
        self.assertEqual([(row["case"], row["ratio"][:4], row["target"]) for row in table],
                         [("case, --no-waits", "8.0x", "5x, met"),
                          ("case, by default", "2.0x", "-")])

    def test_a_cost_is_in_processor_time(self):
        row, = rows(Peer("peer", Rankfold(""), cpu_cost=4), rankfold=rounds(3, cpu=2),
                    peers={"peer": rounds(1)})
        self.assertEqual((row["ratio"], row["target"]),
                         ("6.0x (6.0 to 6.0) its CPU time", "at most 4x, MISSED"))
