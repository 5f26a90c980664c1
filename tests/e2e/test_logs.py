"""Text as it comes out of terminals and jobs gives the same values as the clean file."""
import csv
import io
import tarfile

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
OUTPUT = b"step done, residual small\n" * 12000


def labelled(text, label=b"[1,0]<stdout>:"):
    return b"".join(label + line for line in text.splitlines(keepends=True))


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
        self.assertEqual({key[2]: value for key, value in values(summary, group="tree").items()},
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

    def test_data_amid_much_output(self):
        self.assert_changes_nothing(lambda text: OUTPUT + text + OUTPUT, IN_LOGS)
        self.assert_changes_nothing(lambda text: OUTPUT + text, [PERF], processes=3)
        self.assert_changes_nothing(lambda text: OUTPUT + labelled(OUTPUT + text), IN_LOGS)

    def test_short_labels_on_few_of_the_lines(self):
        self.assert_changes_nothing(lambda text: OUTPUT + labelled(text, b" 0: "), IN_LOGS)
        self.assert_changes_nothing(lambda text: b".\n" * 3000 + labelled(text, b"[0] "), IN_LOGS)
        self.assert_changes_nothing(lambda text: b"1: start\n2: solve\n" + text, IN_LOGS)

    def test_samples_go_before_the_report_of_time_that_ends_the_log(self):
        report = (FIXTURES / "gnu-time/default.txt").read_bytes()
        self.assert_changes_nothing(lambda text: OUTPUT + text + report, [PERF])

    def test_nul_bytes_in_a_log(self):
        self.assert_changes_nothing(lambda text: b"a\0b\n" + bytes(5000) + text, IN_LOGS)

    def test_a_directory_is_searched_only_if_nothing_else_can_be_read(self):
        self.write("run/job.log", OUTPUT + PERF.read_bytes())
        self.assertEqual(values(self.summarize("run")), values(self.summarize(PERF)))
        self.write("run/stat.csv", STAT.read_bytes())
        self.assertEqual(set(self.summarize("run")["inputs/format"]), {"perf-stat"})

    def test_a_rank_with_more_output_than_the_others_is_found(self):
        self.write("run/perf.0.txt", PERF.read_bytes())
        self.write("run/perf.1.txt", OUTPUT + PERF.read_bytes())
        self.assertEqual(set(self.summarize("run")["locations/rank"]), {0, 1})

    def test_what_only_contains_such_text_is_no_log(self):
        self.write("run/core", bytes(range(256)) * 100 + PERF.read_bytes())
        self.write("run/job.log", OUTPUT + b"a;b 1\n" + OUTPUT)
        with tarfile.open(self.tmp / "run/backup", "w") as backup:
            backup.add(PERF, "perf.txt")
        self.assertIn("holds no profile", self.rankfold("show", "run", status=1).stderr)
