"""What perf, likwid, PAPI and the writers of folded stacks print in other versions and modes."""
import json

from counter_support import PROGRAM, CounterCase, metadata, of_program, values
from sample_answers import settings
from support import FIXTURES


def sample(leaf, event="cpu-clock", task="app 500", period=1000000):
    return (f"{task}    10.001000:    {period} {event}: \n\t  423a00 {leaf}+0x10 (/opt/app)\n"
            "\t  41b600 main+0x10 (/opt/app)\n\n")


def own(summary, metric=0):
    """Path -> exclusive sum, where it is above 0."""
    sums = summary.statistic("tree", "exclusive_sum", metric)
    return {path: value for path, value in sums.items() if value > 0}


class Texts(CounterCase):
    def read(self, text, name="input.txt", **options):
        return self.summarize(self.write(name, text), "--strict", **options)

    def refusal(self, text, name="input.txt"):
        return self.rankfold("show", self.write(name, text), status=1).stderr


class PerfScript(Texts):
    TWO_EVENTS = 5 * sample("solve", "cycles") + sample("pack", "cache-misses", period=7)

    def test_the_main_event_is_the_first_metric(self):
        summary = self.read(self.TWO_EVENTS)
        self.assertEqual(list(summary["metrics/name"]), [
            "period:cycles", "period:cache-misses", "samples", "samples:cache-misses"])
        self.assertEqual(own(summary), {"app => main => solve": 5e6})
        self.assertEqual(own(summary, 1), {"app => main => pack": 7})
        self.assert_identical(summary, self.read(self.TWO_EVENTS, output="3.h5", processes=3))

    def test_it_is_still_shown_from_a_summary(self):
        path = self.read(self.TWO_EVENTS).path
        self.assertEqual(self.show(path, "--view", "flat")[0]["name"], "solve")
        self.rankfold("convert", path, "--to", "folded", "-o", "out.folded")
        self.assertEqual((self.tmp / "out.folded").read_text(), "app;main;solve 5000000\n")

    def test_kinds_of_core_are_one_event(self):
        for form, name in [("{}/cycles/", "cycles"), ("{}/cycles/P", "cycles:P"),
                           ("{}/cycles:u/", "cycles:u"), ("{}/cycles,period=1000000/", "cycles")]:
            summary = self.read(sample("setup", form.format("cpu_atom"))
                                + 2 * sample("solve", form.format("cpu_core")))
            self.assertEqual(list(summary["metrics/name"]), [f"period:{name}", "samples"])
            self.assertEqual(own(summary),
                             {"app => main => setup": 1e6, "app => main => solve": 2e6})

    def test_raw_codes_of_two_kinds_of_core_stay_apart(self):
        summary = self.read(sample("a", "cpu_atom/event=0xc2/")
                            + sample("b", "cpu_core/event=0xc2/"))
        self.assertEqual(len(summary["metrics/name"]), 4)

    def test_listings_of_two_kinds_of_core_add_up(self):
        listing = (FIXTURES / "perf-annotate/fib.percent.txt").read_text()
        once = self.read(listing)["samples/samples"]
        both = self.read("".join(listing.replace("for cpu-clock", f"for {kind}/cycles/")
                                 for kind in ("cpu_atom", "cpu_core")))
        self.assertEqual(set(both["samples/event"]), {"cycles"})
        self.assertEqual(list(both["samples/samples"]), list(2 * once))

    def test_a_thread_whose_name_starts_like_a_comment(self):
        header = "# ========\n# captured on    : Mon Jan  5 10:00:00\n# cmdline : a 1 2.5: b\n#\n"
        summary = self.read(header + sample("pack", task="#1 worker 501") + sample("solve")
                            + sample("pack", task="# io 502"))
        self.assertEqual(own(summary, 1), {"#1 worker => main => pack": 1,
                                           "app => main => solve": 1, "# io => main => pack": 1})

    def test_further_fields_before_the_time(self):
        for fields in ("U    ", "[003] K    ", "Sp", "U     2026-01-05 10:00:00.000001"):
            summary = self.read("".join(sample("solve", task=f"app {tid} {fields}")
                                        for tid in (7, 8)))
            self.assertEqual(settings(summary, "tid"), ["7", "8"], fields)
            self.assertEqual(own(summary, 1), {"app => main => solve": 2})


def report(*lines, command="./app"):
    return (f" Performance counter stats for '{command}':\n\n"
            + "".join(f"{line}\n" for line in lines)
            + "\n       2.500000000 seconds time elapsed\n")


def json_lines(*objects):
    return "# started on Mon Jan  5 10:00:00 2026\n\n" + "".join(
        json.dumps(item, separators=(", ", " : ")) + "\n" for item in objects)


def count(value, event, **more):
    return {**more, "counter-value": f"{value:f}", "unit": "", "event": event}


class PerfStat(Texts):
    def test_a_clock_is_in_seconds_however_it_is_printed(self):
        for text in [report("     2,000,000,000      task-clock      #    0.800 CPUs utilized"),
                     report("          2,000.00 msec task-clock      #    0.800 CPUs utilized"),
                     report("       2000.000000      task-clock (msec)  #    0.800 CPUs utilized"),
                     "2000000000,,task-clock,2000000000,100.00,0.800,CPUs utilized\n",
                     "2000.000000,,task-clock,2000000000,100.00\n",
                     json_lines(count(2e9, "task-clock"))]:
            summary = self.read(text)
            self.assertEqual(of_program(summary)["task-clock"], 2, text)
            self.assertEqual(set(summary["metrics/unit"]), {"s"})

    def test_lines_with_only_a_ratio_are_no_damage(self):
        for text in [json_lines(count(9000, "instructions"), {"metricgroup": "TopdownL1"},
                                {"metric-value": 0.28, "metric-unit": "stalled cycles per insn"}),
                     "# started on Mon\n1.0,9000,,instructions,1000000,100.00,0.6,insn per cycle\n"
                     "1.0,,,,,0.28,stalled cycles per insn\n"]:
            self.assertEqual(of_program(self.read(text))["instructions"], 9000)

    def test_a_cgroup_holds_the_counts_of_those_in_it(self):
        counts = {"/": 100, "jobs/a": 30, "jobs/b": 50}
        for text in [report(*(f"{n:18}      page-faults    {group} # 1.0 /sec"
                              for group, n in counts.items()), command="system wide"),
                     "".join(f"{n},,page-faults,{group},1.20%,1000000,100.00,,\n"
                             for group, n in counts.items()),
                     json_lines(*(count(n, "page-faults", cgroup=group)
                                  for group, n in counts.items()))]:
            got = {key[2]: value for key, value in values(self.read(text)).items()
                   if key[3] == "page-faults"}
            self.assertEqual(got,
                             {PROGRAM: 100, "/": 100, "/jobs": 80, "/jobs/a": 30, "/jobs/b": 50})

    def test_a_cgroup_after_a_unit_or_an_event_with_commas(self):
        self.assertEqual(of_program(self.read(report("    500.00 msec cpu-clock    a"))),
                         {"cpu-clock": 0.5, "time": 2.5})
        self.assertEqual(of_program(self.read("7,,cpu/event=0x3c,umask=0/,/,1000000,100.00,,\n"
                                              "9,,cycles,,1000000,100.00,,\n")),
                         {"cpu/event=0x3c,umask=0/": 7, "cycles": 9})

    def test_each_cache_is_a_thread(self):
        counts = {"S0-D0-L3-ID0": 1500, "S0-D0-L3-ID8": 2500}
        for text in [report(*(f"{cache}   16   {n:,}      cycles" for cache, n in counts.items())),
                     "".join(f"{cache},16,{n},,cycles,1000000,100.00,,\n"
                             for cache, n in counts.items()),
                     json_lines(*(count(n, "cycles", cache=cache) for cache, n in counts.items()))]:
            summary = self.read(text)
            self.assertEqual({cache: of_program(summary, thread=thread)["cycles"]
                              for thread, cache in enumerate(settings(summary, "counted_on"))},
                             counts)

    def test_a_program_that_moved_between_kinds_of_core(self):
        """It ran 3000 cycles in three quarters of its time, and 500 in the rest."""
        for text in [report("   2,000      cpu_atom/cycles/u    #  1.0 GHz   (25.00%)",
                            "   4,000      cpu_core/cycles/u    #  2.0 GHz   (75.00%)"),
                     "2000,,cpu_atom/cycles/u,250000,25.00,,\n"
                     "4000,,cpu_core/cycles/u,750000,75.00,,\n"]:
            self.assertEqual(of_program(self.read(text))["cycles:u"], 3500)

    def test_a_program_that_stayed_on_one_kind_of_core(self):
        summary = self.read(report("   <not counted>      cpu_atom/cycles/     (0.00%)",
                                   "           4,000      cpu_core/cycles/"))
        self.assertEqual(of_program(summary), {"cycles": 4000, "time": 2.5})
        self.assertEqual(metadata(summary, "not_counted"), {})

    def test_the_counts_of_all_cpus_add_up(self):
        for text in [report("   2,000      cpu_atom/cycles/", "   4,000      cpu_core/cycles/"),
                     report("   2,000      cpu_atom/cycles/   (25.00%)",
                            "   4,000      cpu_core/cycles/   (50.00%)", command="system wide"),
                     "2000,,cpu_atom/cycles/,200000,25.00,,\n"
                     "4000,,cpu_core/cycles/,800000,50.00,,\n"]:
            self.assertEqual(of_program(self.read(text))["cycles"], 6000)

    def test_runs_whose_units_differ_are_not_compared(self):
        old = self.write("old.txt", report("    5.00 Joules energy"))
        new = self.write("new.txt", report("   5,000      energy"))
        for command in ("diff", "scaling"):
            done = self.rankfold(command, old, new, "--metric", "energy", status=1)
            self.assertRegex(done.stderr, r"new.txt: the units of 'energy' differ "
                                          r"\(no unit here, Joules in .*old.txt")

    def test_ranks_whose_units_differ_are_not_added(self):
        self.write("stat.0.txt", report("    5.00 Joules energy"))
        self.write("stat.1.txt", report("   5,000      energy"))
        for processes in (1, 2):
            done = self.rankfold("show", "stat.0.txt", "stat.1.txt", status=1, processes=processes)
            self.assertIn("'energy' both in Joules and in bare counts", done.stderr)

    def test_one_row_of_another_table_is_no_report(self):
        rows = [f"{step},4,solver,{20000 + step},0.5,x\n" for step in range(2000)]
        for place in (1, 1000):
            text = "".join(rows[:place] + ["7,,solver,20000,50.00,x\n"] + rows[place:])
            self.assertIn("not a known kind", self.refusal(text))


def boxed(*rows):
    rule = "+------+------+\n"
    lines = ["| " + " | ".join(f"{cell:^9}" for cell in row) + " |\n" for row in rows]
    return rule + lines[0] + rule + "".join(lines[1:]) + rule + "\n"


class Likwid(Texts):
    def as_tables(self, text):
        """What likwid-perfctr prints without -O."""
        out, rows = "", []
        for line in [*text.splitlines(), "STRUCT"]:
            cells = line.rstrip(",").split(",")
            if rows and cells[0] in ("STRUCT", "TABLE", "Event"):
                out, rows = out + boxed(*rows), []
            if cells[0] == "TABLE" and cells[-3].endswith("Raw"):
                out += ", ".join(cells[1:-2]).removesuffix(" Raw") + f": {cells[-2]}\n"
            elif cells[0].startswith("CPU "):
                out += "\t".join(cells) + "\n"
            elif cells[0] not in ("STRUCT", "TABLE"):
                rows.append(cells)
        return out

    def test_tables_give_what_csv_gives(self):
        for name in ("groups.csv", "marker.csv"):
            text = (FIXTURES / "likwid-formatter" / name).read_text()
            self.assert_identical(self.read(text, output="csv.h5"), self.read(self.as_tables(text)),
                                  ignore=["inputs"])

    def test_the_titles_of_other_versions(self):
        table = boxed(["Event", "Counter", "a:0:0", "a:1:1"], ["CYCLES", "PMC0", 5, 7])
        for title in ("Region: solve\nGroup: 1\n", "=====\nGroup 1: Region solve\n=====\n"):
            other = boxed(["Step", "Residual"], [1, 0.5])
            self.assertEqual(values(self.read(other + title + table + other)),
                             {(0, 0, "solve", "CYCLES"): 5, (1, 0, "solve", "CYCLES"): 7})

    def test_a_cut_table_is_reported(self):
        table = boxed(["Event", "Counter", "Core 0"], ["A", "PMC0", 5], ["B", "PMC1", 12345])
        for end in (table.index("345"), table.rindex("\n|") + 1):
            summary = self.summarize(self.write("out.txt", table[:end]))
            self.assertEqual(of_program(summary), {"A": 5})
            self.assertEqual(summary.damage(), {"out.txt": "cut"})

    def test_metrics_of_region_nil_belong_to_the_events_before(self):
        text = "".join(f"TABLE,Region {name},Group 1 Raw,G,1\nEvent,Counter,a:0:0\nCYCLES,PMC0,9\n"
                       f"TABLE,Region nil,Group 1 Metric,G,1\nMetric,a:0:0\n"
                       f"Runtime (RDTSC) [s],{time}\n"
                       for name, time in [("solve", 3), ("io", 1)])
        self.assertEqual(own(self.read(text)), {"solve": 3, "io": 1})


class Papi6(Texts):
    def test_threads_regions_and_readings(self):
        def thread(tid, cycles):
            return {"id": tid, "regions": [
                {"solve": {"region_count": "2", "cycles": str(cycles)}},
                {"io": {"region_count": "1", "cycles": {"total": "40", "read_1": "10"}}}]}

        for rank in (0, 1):
            self.write(f"run/papi_hl_output/rank_00000{rank}", json.dumps(
                {"cpu in mhz": "3000",
                 "threads": [thread("140213", 600), thread("140977", rank + 7)]}, indent=2))
        summary = self.summarize(self.tmp / "run", "--strict")
        self.assertEqual(summary.statistic("regions", "exclusive_sum"), {"solve": 1215, "io": 160})
        self.assertEqual(summary.entries("regions", ("calls", "inclusive"))[1, 1, "solve"], (2, 8))


class Folded(Texts):
    def test_two_counts_are_refused_by_name(self):
        for name in ("diff.folded", "diff.txt"):
            self.assertIn("difffolded.pl", self.refusal("main;solve 10 30\nmain;io 20 0\n", name))

    def test_names_may_end_in_numbers(self):
        self.assertEqual(own(self.read("main;step 1 5\nmain;step 2 7\n")),
                         {"main => step 1": 5, "main => step 2": 7})

    def test_each_line_of_a_folded_file_counts(self):
        summary = self.read("# a comment\nthread 140 5\nthread 140;run 7\nthread 141 2\n"
                            "#1 io;put 3\n 4\n", "raw.Folded")
        self.assertEqual(own(summary), {"thread 140": 5, "thread 140 => run": 7, "thread 141": 2,
                                        "#1 io => put": 3, "[unknown]": 4})

    def test_a_line_of_a_folded_file_that_cannot_count_is_named(self):
        for line in ("main", "main -3", "main 12ms"):
            summary = self.summarize(self.write("a.folded", f"main;f 1\n{line}\n"))
            self.assertRegex(summary.stderr, "a.folded: cut: line 2: ")

    def test_what_the_rest_of_a_file_contradicts_is_no_list_of_stacks(self):
        chance, plain = "x=1;y=2 3\n", "some other text\n"
        for text in ["[\n" + 9 * '{"stack": "a.py(1): f;b.py(2): g", "dur": 15\n},\n' + "{}]\n",
                     20 * plain + chance, 5 * (chance + 9 * plain),
                     3 * chance + 2000 * plain + 50 * "f(a);g(b);\n"]:
            self.assertIn("not a known kind", self.refusal(text), text[:40])

    def test_a_refuted_guess_does_not_hide_a_report(self):
        text = 2000 * "some other text\n"
        summary = self.read(text + 3 * "x=1;y=2 3\n" + text + report("    7      cycles")
                            + 9000 * "f(a);g(b);\n")
        self.assertEqual(of_program(summary), {"cycles": 7, "time": 2.5})
