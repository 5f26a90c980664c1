"""Text as it comes out of terminals and jobs gives the same values as the clean file."""
import csv
import io

from counter_support import CounterCase, of_program, values
from support import FIXTURES

PERF = FIXTURES / "perf-script-mpi4/perf.0.txt"
FOLDED = FIXTURES / "perf-script-mpi4/expected.all.folded"
STAT = FIXTURES / "perf-stat/default.csv"

IN_LOGS = [PERF, FOLDED, STAT, *(FIXTURES / name for name in [
    "perf-annotate/all.samples.txt", "oprofile-demo/callgraph.xml",
    "oprofile-demo/solver.opannotate.txt", "gnu-time/verbose.txt", "perf-stat/default.txt"])]
TEXTS = [*IN_LOGS, FIXTURES / "papi-hl-mpi4/papi_hl_output/rank_000000.json",
         FIXTURES / "overhead-flat/profile.0.0.0"]


def labelled(text):
    return b"".join(b"[1,0]<stdout>:" + line for line in text.splitlines(keepends=True))


def coloured(text):
    return b"".join(b"\x1b[1;32m" + line + b"\x1b(B\x1b[m\n" for line in text.splitlines())


class Logs(CounterCase):
    def assert_changes_nothing(self, change, paths, **options):
        for path in paths:
            with self.subTest(path.name):
                name = path.name.replace(".folded", ".txt")
                got = self.summarize(self.write(name, change(path.read_bytes())), **options)
                self.assertEqual(got.damage(), {})
                self.assert_close(values(got), values(self.summarize(path, output="clean.h5")))

    def test_a_colour_code_before_the_first_line(self):
        self.assert_changes_nothing(lambda text: b"\x1b[32mdone\n\x1b[0m" + text, TEXTS)
        summary = self.summarize(self.write("a.folded", "\x1b[0mmain;f 3\nmain;g 4\n"))
        self.assertEqual(summary.statistic("tree", "inclusive/sum"),
                         {"main": 7, "main => f": 3, "main => g": 4})

    def test_colour_codes_on_every_line(self):
        self.assert_changes_nothing(coloured, TEXTS)
        self.assert_changes_nothing(coloured, [PERF], processes=3)
        self.assert_changes_nothing(lambda text: coloured(labelled(text)), [PERF, STAT])

    def test_lines_that_end_in_a_carriage_return(self):
        self.assert_changes_nothing(lambda text: text.replace(b"\n", b"\r"), TEXTS)
        self.assert_changes_nothing(lambda text: labelled(text).replace(b"\n", b"\r"), [PERF])

    def test_perf_stat_with_every_field_in_quotes(self):
        def quoted(text):
            out = io.StringIO()
            csv.writer(out, quoting=csv.QUOTE_ALL).writerows(csv.reader(text.decode().splitlines()))
            return out.getvalue()

        self.assert_changes_nothing(quoted, [STAT, STAT.with_name("interval.csv"),
                                             STAT.with_name("repeat3.csv")])
        path = self.write("a.csv", '"108,25","msec","task-clock","108250077","100,00","",""\n'
                                   '"7","","cpu/event=1,umask=2/","108250077","100,00","",""\n')
        self.assertEqual(of_program(self.summarize(path)),
                         {"task-clock": 0.10825, "cpu/event=1,umask=2/": 7})
