"""convert --to tau-trace: TAU's files come back as they were, and other traces come close."""
from support import DEMO, FIXTURES, Case
from tau_files import contents, message, read_ranks, timer, write_rank


def meaning(records):
    """The zeros around a user event's value have times of their own, which the model drops."""
    return [(record.event.strip().replace(" ", ""), record.node, record.thread, record.parameter,
             record.time if record.parameter else None) for record in records]


class TauWriter(Case):
    def convert(self, run, *words, output="out", **options):
        self.stderr = self.rankfold("convert", run, "--to", "tau-trace", "-o", output, *words,
                                    **options).stderr
        return self.tmp / output

    def test_every_record_comes_back_in_its_place(self):
        for run in [DEMO, FIXTURES / "trace-counters-4r", FIXTURES / "trace-wide-fields"]:
            with self.subTest(run.name):
                got, wanted = read_ranks(self.convert(run, output=run.name)), read_ranks(run)
                self.assertEqual(list(got), list(wanted))
                for location, records in wanted.items():
                    self.assertEqual(meaning(got[location]), meaning(records))

    def test_summaries_are_the_same(self):
        for name in ["trace-layouts-4r", "trace-odd-names-2r", "trace-8r-merged",
                     "trace-killed-4r"]:
            with self.subTest(name):
                got = self.summarize(self.convert(FIXTURES / name, output=name), output="a.h5")
                wanted = self.summarize(FIXTURES / name, output="b.h5")
                # The metadata of a killed run counts its open calls, which are now closed.
                ignore = ["inputs", "metadata"] if "killed" in name else ["inputs"]
                self.assert_identical(got, wanted, ignore)
                self.assertEqual(got.damage(), wanted.damage())

    def test_a_ranks_threads_may_belong_to_several_processes(self):
        events = {1: timer("a"), 2: 'TAUEVENT 0 "Hostname | n1" TriggerValue'}
        write_rank(self.tmp / "run", 0, events,
                   [(1, 1, 10), (1, -1, 20), (2, 0, 21), (2, 1, 21), (2, 0, 21)], threads=5)
        alone = self.convert("run")
        self.assertEqual(contents(self.convert("run", output="shared", processes=3)),
                         contents(alone))
        self.assertEqual({place: meaning(records) for place, records in read_ranks(alone).items()},
                         {place: meaning(records)
                          for place, records in read_ranks(self.tmp / "run").items()})

    def test_steps_back_and_one_sided_messages_stay(self):
        write_rank(self.tmp / "run", 0, {1: timer("a")},
                   [(1, 1, 20), (60008, message(0, 3, 8), 15), (1, -1, 30)])
        path = self.tmp / "run/tautrace.0.0.0.trc"
        data = bytearray(path.read_bytes())
        data[3 * 24 + 4] = 1
        path.write_bytes(data)
        self.assertEqual(meaning(read_ranks(self.convert("run"))[0, 0]),
                         meaning(read_ranks(self.tmp / "run")[0, 0]))

    def test_from_otf2_it_says_what_changed(self):
        run = FIXTURES / "both-scorep-waits"
        got = self.summarize(self.convert(run), output="a.h5")
        wanted = self.summarize(run, output="b.h5")
        self.assertIn("times rounded down to microseconds", self.stderr)
        self.assertRegex(self.stderr, "left out of the tau-trace output: .*collective")
        self.assertEqual(got.attrs["complete"], 1)
        self.assertEqual(list(got["locations/host"]), list(wanted["locations/host"]))
        self.assertEqual(got.rows("messages"), wanted.rows("messages"))
        got, wanted = (summary.entries("tree", ["calls", "inclusive"]) for summary in (got, wanted))
        self.assertEqual(got.keys(), wanted.keys())
        for key, (calls, seconds) in wanted.items():
            self.assertEqual(got[key][0], calls)
            self.assertAlmostEqual(got[key][1], seconds, delta=calls * 1e-6)
