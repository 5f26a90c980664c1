"""Files that are not one run: leftovers, other executables, and losses that leave no gap."""
import json
import re
import shutil

import tau_files
from made_runs import EPOCH
from support import DEMO, FIXTURES, Case

DAY = 86400


def write_profile(folder, rank, start=0, seconds=5, thread=0, host="a", program="/bin/app",
                  ending=True, region="work"):
    """`start` is in seconds after EPOCH."""
    settings = {"Starting Timestamp": EPOCH + int(1e6 * start), "Executable": program}
    if host:
        settings["Hostname"] = host
    if ending and thread == 0:
        settings["Ending Timestamp"] = EPOCH + int(1e6 * (start + seconds))
    attributes = "".join(f"<attribute><name>{key}</name><value>{value}</value></attribute>"
                         for key, value in settings.items())
    time = int(1e6 * seconds)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"profile.{rank}.0.{thread}").write_text(
        "1 templated_functions_MULTI_TIME\n"
        f"# Name Calls Subrs Excl Incl ProfileCalls # <metadata>{attributes}</metadata>\n"
        f'"{region}" 1 0 {time} {time} 0 GROUP="TAU_USER"\n0 aggregates\n')


def write_trace(folder, rank, start=0, seconds=5, host="a", threads=1):
    first, last = (EPOCH + int(1e6 * time) for time in (start, start + seconds))
    events = {1: tau_files.timer("work"), 2: f'TAUEVENT 0 "Hostname | {host}" TriggerValue'}
    tau_files.write_rank(folder, rank, events, [(1, 1, first), (1, -1, last)], threads)


def locations(summary):
    return list(zip(summary["locations/rank"].tolist(), summary["locations/thread"].tolist()))


def ranks(summary):
    return sorted(set(summary["locations/rank"].tolist()))


class StaleRanks(Case):
    def make(self, name, write, groups):
        """`groups` has (ranks, keywords for `write`)."""
        for numbers, options in groups:
            for rank in numbers:
                write(self.tmp / name, rank, **options)
        return self.tmp / name

    def test_the_result_is_that_of_a_clean_directory_even_if_most_ranks_are_stale(self):
        latest = (range(2), {"start": DAY})
        run = self.make("run", write_profile,
                        [latest, (range(2, 8), {"seconds": 50, "region": "old"})])
        clean = self.summarize(self.make("clean", write_profile, [latest]), output="clean.h5")
        for processes in (1, 3):
            summary = self.summarize(run, processes=processes)
            self.assert_identical(summary, clean, ignore=["inputs"])
            self.assertEqual(summary.damage(), {f"profile.{n}.0.0": "stale" for n in range(2, 8)})
            self.assertEqual(summary.stderr.count("warning"), 1)
            self.assertIn("ranks 2-7, which ended 24.0 hours before", summary.stderr)
            self.assertIn("Set aside", summary.stdout)
            self.assertNotIn("damaged", summary.stdout)
        self.assertIn("earlier run", self.rankfold("show", run, "--strict", status=1).stderr)

    def test_what_counts_as_an_earlier_run(self):
        cases = {  # what ranks 2-3 record, beside ranks 0-1 that ran on host a from 0 to 5 s
            "a moment ago on the same host": ({"start": -6}, True),
            "other hosts, another length": ({"start": -DAY, "seconds": 9, "host": "b"}, True),
            "overlapping": ({"start": -4}, False),
            "a clock that is a minute slow": ({"start": -60, "seconds": 1, "host": "b"}, False),
            "other hosts, the same length": ({"start": -DAY, "host": "b"}, True),
            "a clock that is half a day slow": ({"start": -DAY / 2, "host": "b"}, False),
            "a clock that is a day fast": ({"start": DAY, "host": "b"}, False),
            "a clock that was never set": ({"start": 100 - EPOCH / 1e6, "seconds": 1}, False),
        }
        for write in (write_profile, write_trace):
            for name, (options, is_stale) in cases.items():
                with self.subTest(name, kind=write.__name__):
                    run = self.make(f"{write.__name__} {name}", write,
                                    [((0, 1), {}), ((2, 3), options)])
                    summary = self.summarize(run, *([] if is_stale else ["--strict"]))
                    self.assertEqual(ranks(summary), [0, 1] if is_stale else [0, 1, 2, 3])
                    self.assertEqual("clocks may differ" in summary.stderr, "a day" in name)

    def test_tasks_that_ran_one_after_the_other_belong_together(self):
        run = self.make("run", write_trace,
                        [((rank,), {"start": 401 * rank, "seconds": 400}) for rank in range(4)])
        summary = self.summarize(run, "--strict")
        self.assertEqual((ranks(summary), summary.stderr), ([0, 1, 2, 3], ""))

    def test_without_an_ending_the_timers_tell_how_long_a_rank_ran(self):
        run = self.make("run", write_profile, [
            ((0,), {"ending": False}), ((1,), {"ending": False, "start": -500, "seconds": 505}),
            ((2,), {"ending": False, "start": -1000, "seconds": 100})])
        self.assertEqual(ranks(self.summarize(run)), [0, 1])

    def test_a_rank_that_the_rerun_did_not_write_is_stale_and_not_missing(self):
        run = self.make("run", write_profile, [((1, 2), {}), ((0,), {"start": -60})])
        self.assertEqual(self.summarize(run).damage(), {"profile.0.0.0": "stale"})

    def test_threads_of_an_earlier_run(self):
        for thread in range(3):
            write_profile(self.tmp / "profiles", 0, 0 if thread < 2 else -60, thread=thread)
        write_trace(self.tmp / "traces", 0, start=-60, threads=3)
        write_trace(self.tmp / "traces", 0, threads=2)
        for run in ("profiles", "traces"):
            summary = self.summarize(run)
            self.assertEqual(locations(summary), [(0, 0), (0, 1)])
            self.assertIn("1 thread of rank 0", summary.stderr)

    def test_one_file_that_holds_both_runs(self):
        run = self.make("run", write_profile, [((0, 1), {}), ((2,), {"start": 1})])
        self.rankfold("convert", run, "--to", "tau-xml", "-o", "both.xml")
        path = self.tmp / "both.xml"
        text = path.read_text()
        for seconds in (1, 6):
            text = text.replace(str(EPOCH + seconds * 10**6), str(EPOCH + (seconds - 60) * 10**6))
        path.write_text(text)
        for processes in (1, 2):
            summary = self.summarize(path, processes=processes)
            self.assertEqual((ranks(summary), summary.damage()), ([0, 1], {"both.xml": "stale"}))

    def test_such_a_file_is_kept_whatever_its_path(self):
        self.make("run", write_profile, [(range(3), {"start": DAY}), ([3], {"start": DAY + 1})])
        self.rankfold("convert", "run", "--to", "tau-xml", "-o", "whole.xml")
        text = (self.tmp / "whole.xml").read_text()
        for time in (DAY + 1, DAY + 6):
            text = text.replace(str(EPOCH + time * 10**6), str(EPOCH + (time - DAY) * 10**6))
        for name in (" blank.xml", "caf\udce9.xml"):
            (self.tmp / name).write_text(text)
            self.assertIn("earlier run", self.rankfold("show", name, "--strict", status=1).stderr)
            self.rankfold("convert", name, "--to", "ppk", "-fo", "out.ppk", "--remove-inputs")
            self.assertTrue((self.tmp / name).exists())

    def test_the_first_of_a_repeated_timestamp_counts_at_any_process_count(self):
        run = self.make("run", write_profile, [(range(6), {"start": DAY})])
        older = "".join(f"<attribute><name>{end} Timestamp</name><value>{EPOCH}</value></attribute>"
                        for end in ("Starting", "Ending"))
        for path in (run / "profile.2.0.0", run / "profile.4.0.0"):
            path.write_text(path.read_text().replace("</metadata>", older + "</metadata>"))
        for processes in (1, 3):
            self.assertEqual(ranks(self.summarize(run, processes=processes)), list(range(6)))

    def test_a_trace_that_was_merged_from_both_runs(self):
        self.rankfold("merge", self.make("new", write_trace, [((0, 1), {})]), "-o", "new.trc")
        self.rankfold("merge", self.make("old", write_trace, [((2, 3, 4), {"start": -60})]),
                      "-o", "old.trc")
        self.rankfold("merge", "new.trc", "old.trc", "-o", "both")
        clean = self.summarize("new.trc", output="clean.h5")
        for processes in (1, 2):
            summary = self.summarize("both", processes=processes)
            self.assert_identical(summary, clean, ignore=["inputs"])
            self.assertEqual(summary.damage(), {"tau.trc": "stale"})

    def test_a_converted_trace_may_begin_late_on_some_ranks(self):
        run = self.make("run", write_trace, [((0,), {}), ((1,), {"start": -6})])
        self.assertEqual(ranks(self.summarize(run)), [0])
        self.rankfold("convert", DEMO, "--ranks", "0", "--to", "tau-trace", "-o", "copy")
        comments = [line for line in (self.tmp / "copy/events.0.edf").read_text().splitlines(True)
                    if line.startswith("#")]
        for path in run.glob("*.edf"):
            path.write_text(path.read_text() + "".join(comments))
        self.assertEqual(ranks(self.summarize(run, "--strict")), [0, 1])

    def test_convert_and_merge_leave_them_out_and_delete_nothing(self):
        groups = [((0, 1), {}), ((2, 3, 4), {"start": -60})]
        traces = self.make("t", write_trace, groups)
        profiles = self.make("p", write_profile, groups)
        for run, words, output, processes in [
            (traces, ["merge"], "merged", 2),
            (traces, ["convert", "--to", "tau-trace"], "copy", 1),
            (profiles, ["convert", "--to", "ppk"], "run.ppk", 1),
        ]:
            before = tau_files.contents(run)
            self.rankfold(*words, run, "-o", output, "--strict", status=1)
            done = self.rankfold(*words, run, "-o", output, "--remove-inputs", processes=processes)
            self.assertIn("ranks 2-4", done.stderr)
            self.assertEqual(tau_files.contents(run), before)
            self.assertEqual(ranks(self.summarize(output, "--strict")), [0, 1])


class OtherExecutables(Case):
    def test_strays_are_named_and_not_compared_even_if_they_are_many(self):
        run = self.tmp / "run"
        for rank in range(9):
            write_profile(run, rank, **({"program": f"/spool/{rank}/app"} if rank < 4 else
                                        {"program": "/bin/mkdir", "start": 1, "seconds": 0.001}))
        summary = self.summarize(run, "--strict")
        self.assert_identical(summary, self.summarize(run, output="3.h5", processes=3))
        self.assertEqual(ranks(summary), list(range(9)))
        for source in (run, summary.path):
            self.assertIn("mkdir (ranks 4-8)", self.rankfold("show", source).stdout)
            self.assertEqual(self.show(source, "--view", "findings"), [])

    def test_an_imbalance_within_one_program_of_an_mpmd_run_is_found(self):
        run = self.tmp / "run"
        for rank, seconds in enumerate([5, 5, 5, 9, 1, 1, 1, 4]):
            write_profile(run, rank, seconds=seconds, program="ocean" if rank < 4 else "ice")
        self.assertEqual(self.summarize(run, "--strict").statistic("regions", "exclusive_sum"),
                         {"work": 31})
        self.assertRegex(json.dumps(self.show(run, "--view", "findings")), r"[Rr]ank 3\b")
        alone = self.rankfold("show", "run.h5", "--ranks", "4-7").stdout
        self.assertRegex(alone, r"[Rr]ank 7\b")
        self.assertNotIn("Other executables", alone)

    def test_a_recording_names_the_command_of_each_rank(self):
        self.rankfold("record", "--tool", "time", "-o", "run", "--", "sleep", "0.1", processes=3)
        path = self.tmp / "run/record.time.2.json"
        for command, is_other in [("/bin/sleep 7", False), ("'/my tools/mkdir' -p a/b", True)]:
            path.write_text(json.dumps(json.loads(path.read_text()) | {"command": command}))
            screen = self.rankfold("show", "run").stdout
            self.assertEqual(re.findall("not compared: (.*)", screen),
                             ["mkdir (rank 2)."] * is_other)


class LostFiles(Case):
    def test_a_lost_first_thread(self):
        run = self.tmp / "run"
        for rank in range(4):
            write_profile(run, rank)
            write_profile(run, rank, thread=1, seconds=1)
        (run / "profile.3.0.0").unlink()
        summary = self.summarize(run)
        self.assert_identical(summary, self.summarize(run, output="2.h5", processes=2))
        self.assertEqual(summary.damage(), {"profile.3.0.0": "missing"})
        self.assertEqual(summary["locations/complete"].tolist(), [1] * 6 + [0, 1])
        self.rankfold("show", run, "--strict", status=1)
        self.rankfold("show", run / "profile.3.0.1", "--strict")

    def test_merged_xml_cut_between_any_two_blocks(self):
        self.rankfold("convert", DEMO, "--ranks", "2-4", "--to", "tau-xml", "-o", "own.xml")
        for path in (self.tmp / "own.xml", *FIXTURES.glob("*/tauprofile.xml")):
            whole = path.read_bytes()
            self.rankfold("show", path, "--strict")
            starts = [match.start() for match in re.finditer(rb"<profile_xml>\s*<thread", whole)]
            self.assertGreater(len(starts), 1)
            for start in starts[1:]:
                (self.tmp / "cut.xml").write_bytes(whole[:start])
                self.assertEqual(self.summarize("cut.xml").damage(), {"cut.xml": "cut"})

    def test_lost_last_ranks_of_a_trace_in_every_command(self):
        run = self.tmp / "run"
        events = {1: tau_files.timer("work")}
        for rank in range(2):
            send = (60007, tau_files.message(3 * rank, 0, 8), EPOCH)
            tau_files.write_rank(run, rank, events, [(1, 1, EPOCH), send, (1, -1, EPOCH + 9)])
        for words in (["summarize"], ["merge"], ["convert", "--to", "chrome"]):
            done = self.rankfold(*words, run, "-o", words[0], processes=2)
            self.assertEqual(re.findall(r"\(rank (\d)\): missing", done.stderr), ["2", "3"])

    def test_lost_last_ranks_of_a_recording(self):
        self.rankfold("record", "--tool", "time", "-o", "run", "--", "true", processes=4)
        self.rankfold("show", "run", "--strict")
        self.rankfold("convert", "run", "--ranks", "0-2", "--to", "tau-profile", "-o", "some")
        self.rankfold("show", "some", "--strict")
        for path in (self.tmp / "run").glob("*.[23].*"):
            path.unlink()
        self.assertEqual(self.summarize("run").damage(),
                         {"(rank 2)": "missing", "(rank 3)": "missing"})


class NothingToRead(Case):
    def error_of(self, *words):
        return self.rankfold("show", *words, status=1).stderr

    def test_the_next_kind_is_read_if_no_preferred_file_can_be(self):
        run = self.tmp / "run"
        for rank in range(2):
            write_trace(run, rank, seconds=1)
            write_profile(run, rank, seconds=7)
        (run / "events.0.edf").unlink()
        self.assertEqual(set(self.summarize(run)["inputs/format"]), {"tau-trace"})
        (run / "events.1.edf").write_text("")
        (run / "profile.cubex").write_text("no tar file")
        summary = self.summarize(run, processes=2)
        self.assertEqual(summary.statistic("regions", "exclusive_sum"), {"work": 14})
        self.assertEqual(summary.damage(), dict.fromkeys(
            ["profile.cubex", "tautrace.0.0.0.trc", "tautrace.1.0.0.trc"], "unreadable"))
        self.assertIn("edf is missing; chose the next kind instead: tau-profile", summary.stderr)
        self.error_of(run, "--strict")
        before = tau_files.contents(run)
        self.rankfold("convert", run, "--to", "ppk", "-o", "run.ppk", "--remove-inputs")
        self.assertEqual(tau_files.contents(run), before)

    def test_empty_profiles_beside_a_packed_copy(self):
        run = self.tmp / "run"
        write_profile(run, 0)
        self.rankfold("convert", run, "--to", "ppk", "-o", run / "run.ppk")
        (run / "profile.0.0.0").write_text("")
        self.assertEqual(self.summarize(run).statistic("regions", "exclusive_sum"), {"work": 5})

    def test_a_cut_cube_profile_beside_a_report(self):
        whole = (FIXTURES / "both-scorep-waits/profile.cubex").read_bytes()
        (self.tmp / "profile.cubex").write_bytes(whole[:3000])
        (self.tmp / "report.cubex").write_bytes(whole)
        summary = self.summarize(self.tmp)
        self.assertEqual((ranks(summary), summary.damage()),
                         ([0, 1, 2, 3], {"profile.cubex": "unreadable"}))

    def test_a_killed_otf2_run(self):
        events = self.tmp / "job/scorep-tmp/traces"
        events.mkdir(parents=True)
        (events / "0.evt").write_bytes(b"\3\x42")
        for path in (events / "0.evt", events, events.parent, self.tmp / "job"):
            message = self.error_of(path)
            self.assertIn(f"{events}: holds OTF2 events but no definitions", message)
            self.assertNotIn("rankfold reads", message)
        (events.parent / "traces.otf2").write_text("")
        self.assertIn(f"name {events}.otf2", self.error_of(events))

    def test_a_run_one_level_down_is_named(self):
        write_profile(self.tmp / "job/out/MULTI__TIME", 0)
        (self.tmp / "job/empty").mkdir()
        self.assertIn("but job/out does", self.error_of("job"))
        self.assertIn("no tau-trace files", self.error_of("job", "--from", "tau-trace"))
        shutil.copytree(self.tmp / "job/out", self.tmp / "job/second")
        self.assertIn("job/out and job/second", self.error_of("job"))
