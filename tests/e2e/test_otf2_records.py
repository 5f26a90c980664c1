"""OTF2 records and damage that the real fixtures lack, written with python3-otf2."""
import otf2
from otf2.enums import LocationType, MetricMode, MetricOccurrence, Type

from support import Case


class Archive:
    def __init__(self, folder):
        self.trace = otf2.writer.Writer(
            str(folder), timer_resolution=1000, chunk_size_events=1 << 18
        )
        self.definitions = self.trace.definitions
        host = self.definitions.system_tree_node("host7", class_name="node")
        self.process = self.definitions.location_group("rank", system_tree_parent=host)

    def events(self, name="thread", kind=LocationType.CPU_THREAD):
        location = self.definitions.location(name, type=kind, group=self.process)
        return self.trace.event_writer_from_location(location)


class Records(Case):
    def test_calling_contexts_become_calls(self):
        archive = Archive(self.tmp / "run")
        contexts, parent = {}, None
        for name in ("main", "unwound", "timed"):
            parent = archive.definitions.calling_context(
                archive.definitions.region(name), None, parent
            )
            contexts[name] = parent
        sampled = archive.definitions.calling_context(
            archive.definitions.region("sampled"), None, contexts["main"]
        )
        timer = archive.definitions.interrupt_generator("timer", period=1)
        events = archive.events()
        events.calling_context_enter(0, contexts["main"], 2)
        events.calling_context_enter(1000, contexts["timed"], 3)
        events.calling_context_leave(3000, contexts["timed"])
        events.calling_context_sample(4000, sampled, 2, timer)
        events.calling_context_sample(5000, sampled, 1, timer)
        events.calling_context_leave(9000, contexts["main"])
        archive.trace.close()
        self.assertEqual(
            self.summarize("run").entries("tree"),
            {
                (0, 0, "main"): (1, 9, 1),
                (0, 0, "main => unwound"): (1, 3, 1),
                (0, 0, "main => unwound => timed"): (1, 2, 2),
                (0, 0, "main => sampled"): (1, 5, 5),
            },
        )

    def test_counters_gpu_streams_and_readings(self):
        archive = Archive(self.tmp / "run")
        define = archive.definitions
        work = define.region("work")
        cycles = define.metric_class(
            [
                define.metric_member(
                    "cycles", metric_mode=MetricMode.ACCUMULATED_START, value_type=Type.UINT64
                )
            ],
            occurrence=MetricOccurrence.SYNCHRONOUS_STRICT,
        )
        power = define.metric_class(
            [define.metric_member("power", metric_mode=MetricMode.ABSOLUTE_POINT)]
        )
        stream = archive.events("stream", LocationType.ACCELERATOR_STREAM)
        stream.enter(0, work)
        stream.leave(500, work)
        thread = archive.events()
        thread.metric(0, cycles, 100)
        thread.enter(0, work)
        thread.metric(1000, power, 40.0)
        thread.metric(1500, power, 60.0)
        thread.metric(2000, cycles, 170)
        thread.leave(2000, work)
        archive.trace.close()
        summary = self.summarize("run")
        self.assertEqual(
            summary.entries("regions", ["inclusive"]),
            {(0, 0, "work"): (2,), (0, 1, "work"): (0.5,)},
        )
        self.assertEqual(summary.statistic("regions", "exclusive_mean", 1), {"work": 70})
        self.assertEqual(
            [(row["name"], row["mean"], row["std"]) for row in summary.rows("counters")],
            [("power", 50, 10)],
        )
        self.assertEqual(list(summary["locations/host"]), ["host7", "host7"])

    def test_a_cut_in_a_later_chunk_keeps_exactly_the_whole_events(self):
        archive = Archive(self.tmp / "run")
        step = archive.definitions.region("step")
        events = archive.events()
        for call in range(15_000):
            events.enter(2 * call, step)
            events.leave(2 * call + 1, step)
        archive.trace.close()
        path = self.tmp / "run/traces/0.evt"
        data = path.read_bytes()
        for length in (len(data) - 2, 300_001, (1 << 18) + 5, 1 << 18, 100_000):
            path.write_bytes(data[:length])
            # A timestamp's zero high bytes, then Enter of region 0.
            enters = data[:length].count(b"\0\0\0\0\0\x0c\0")
            summary = self.summarize("run")
            self.assertEqual((summary["regions/calls"][0], summary.attrs["complete"]), (enters, 0))
