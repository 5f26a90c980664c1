"""Traces written as OTF2, Perfetto and Chrome JSON, and what happens when writing fails."""

import json
import resource
import subprocess
import zlib
from collections import Counter

import otf2
from otf2.enums import GroupType, LocationType, Paradigm, RegionRole

from protobuf_wire import decode
from support import DEMO, FIXTURES, NO_LEAK_CHECK
from tau_files import timer, write_rank
from traces import ConvertCase, arrows_of, calls_of, make_trace

TARGETS = ["otf2", "perfetto", "chrome"]


def without_communicators(events):
    """Unused communicators are left out, which renumbers the others."""
    return [
        event._replace(
            detail=" ".join(
                word for word in event.detail.split(" ") if not word.startswith("communicator=")
            )
        )
        for event in events
    ]


def contents(path):
    """An OTF2 anchor holds a random id."""
    files = (
        [path] if path.is_file() else [file for file in path.rglob("*.*") if file.suffix != ".otf2"]
    )
    return {file.relative_to(path): file.read_bytes() for file in files}


class Otf2(ConvertCase):
    def to_otf2(self, run, *words, **options):
        """Also has otf2-print check it, whose status misses undefined references."""
        folder = self.convert(run, "otf2", *words, **options)
        done = subprocess.run(
            ["otf2-print", "--warnings-as-errors", "-A", folder / "traces.otf2"],
            capture_output=True,
            text=True,
            errors="replace",
        )
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertNotIn("INVALID", done.stdout)
        return folder

    def test_every_event_survives(self):
        for name in [
            "trace-8r-merged",
            "trace-counters-4r",
            "trace-odd-names-2r",
            "both-scorep-waits",
            "otf2-made-intercomm-mapping",
            "otf2-native-8r",
        ]:
            with self.subTest(name):
                before = self.events(FIXTURES / name)
                after = self.events(self.to_otf2(FIXTURES / name))
                self.assertEqual(without_communicators(after), without_communicators(before))
                self.assertEqual(arrows_of(after), arrows_of(before))
                self.assertEqual(
                    {
                        kind: row["written"]
                        for kind, row in self.account.items()
                        if kind not in ("marker", "unknown", "total")
                    },
                    Counter(event.kind for event in before),
                )

    def test_regions_keep_their_groups_and_locations_their_hosts(self):
        before = self.summarize(DEMO)
        after = self.summarize(self.to_otf2(DEMO), "--strict", output="after.h5")
        for column in ["regions/name", "regions/group", "locations/host"]:
            self.assertEqual(list(after[column]), list(before[column]))

    def test_python_reads_definitions_like_those_of_score_p(self):
        with otf2.reader.open(str(self.to_otf2(DEMO) / "traces.otf2")) as trace:
            defined = trace.definitions
            events = list(trace.events)
            regions = {
                region.name: (region.paradigm, region.region_role) for region in defined.regions
            }
            self.assertEqual(regions["MPI_Bcast()"], (Paradigm.MPI, RegionRole.COLL_ONE2ALL))
            self.assertEqual(regions["MPI_Isend()"], (Paradigm.MPI, RegionRole.POINT2POINT))
            self.assertEqual(regions[".TAU application"], (Paradigm.USER, RegionRole.FUNCTION))
            self.assertEqual(
                [(group.name, group.system_tree_parent.name) for group in defined.location_groups],
                [(f"MPI Rank {rank}", "node01") for rank in range(8)],
            )
            self.assertEqual(
                [(comm.name, len(comm.group.members)) for comm in defined.comms],
                [("MPI_COMM_WORLD", 8)],
            )
            self.assertEqual(
                Counter(location for location, _ in events),
                {location: location.number_of_events for location in defined.locations},
            )
            clock = defined.clock_properties
            self.assertEqual(
                (clock.global_offset, clock.global_offset + clock.trace_length - 1),
                (events[0][1].time, events[-1][1].time),
            )
            self.assertIn("TAU Version", [setting.name for setting in defined.location_properties])

    def test_unequal_threads_gaps_and_absent_peers_keep_their_ranks(self):
        run = make_trace(
            self.tmp / "run",
            {
                (0, 0): ["1 +main", "2 >3:1", "3 >6:1", "9 -main"],
                (3, 0): ["1 +main", "4 <0:1", "9 -main"],
                (3, 1): ["2 +work", "5 -work"],
            },
        )
        folder = self.to_otf2(run, processes=2)
        self.assertEqual(self.events(folder), self.events(run))
        with otf2.reader.open(str(folder / "traces.otf2")) as trace:
            (world,) = [
                group
                for group in trace.definitions.groups
                if group.group_type == GroupType.COMM_LOCATIONS
            ]
            self.assertEqual(
                [location.group.name for location in world.members],
                [f"MPI Rank {rank}" for rank in range(7)],
            )

    def test_a_wrapped_negative_peer_is_reported_and_makes_no_ranks(self):
        run = make_trace(self.tmp / "run", {(0, 0): ["1 +main", "2 >65534:1", "9 -main"]})
        self.assertEqual(len(list(self.to_otf2(run).glob("traces/*.evt"))), 1)
        self.assertEqual(self.account["send"]["lost"], 1)
        self.assertIn("warning: events left out of the otf2 output: 1 send", self.stderr)

    def test_gpu_streams_and_real_readings(self):
        with otf2.writer.open(str(self.tmp / "run"), timer_resolution=1000) as trace:
            define = trace.definitions
            process = define.location_group(
                "rank", system_tree_parent=define.system_tree_node("host")
            )
            for kind in (LocationType.CPU_THREAD, LocationType.ACCELERATOR_STREAM):
                events = trace.event_writer_from_location(
                    define.location(str(kind), type=kind, group=process)
                )
                events.enter(1, define.region("work"))
                events.metric(2, define.metric("power"), 40.25)
                events.leave(3, define.region("work"))
        folder = self.to_otf2("run")
        self.assertEqual(self.events(folder), self.events("run"))
        with otf2.reader.open(str(folder / "traces.otf2")) as trace:
            thread, stream = trace.definitions.locations
            self.assertEqual(stream.type, LocationType.ACCELERATOR_STREAM)
            self.assertEqual(stream.group.creating_location_group, thread.group)

    def test_killed_and_misnested_runs_become_balanced_with_the_same_profile(self):
        for name in ["trace-killed-4r", "otf2-eztrace-waits"]:
            with self.subTest(name):
                folder = self.to_otf2(FIXTURES / name)
                self.assertGreater(self.account["leave"]["added"], 0)
                self.assertEqual(len(calls_of(self.events(folder))), self.account["enter"]["read"])
                self.assertEqual(
                    self.summarize(folder).entries("tree"),
                    self.summarize(FIXTURES / name).entries("tree"),
                )

    def test_each_repair_is_counted(self):
        run = make_trace(
            self.tmp / "run",
            {(0, 0): ["1 -stray", "2 +a", "3 +b", "6 +c", "4 -c", "7 -a", "8 +open", "9 >0:1"]},
        )
        self.assertEqual(
            [call[2:5] for call in calls_of(self.events(self.to_otf2(run)))],
            [("a", 2000, 5000), ("b", 3000, 4000), ("c", 6000, 0), ("open", 8000, 1000)],
        )
        self.assertEqual(
            self.account["leave"], {"read": 3, "added": 2, "removed": 1, "lost": 0, "written": 4}
        )
        for repair in ["outer region: 1;", "last event: 1;", "stepped back: 1"]:
            self.assertIn(repair, self.stderr)


class Viewers(ConvertCase):
    """tests/viewer has the checks by Perfetto itself."""

    def test_chrome_has_every_call_and_arrow(self):
        shown = json.loads(self.convert(DEMO, "chrome").read_text())["traceEvents"]
        events = self.events(DEMO)
        self.assertEqual(
            [
                (event["pid"] - 1, event["ts"] * 1000, event["name"])
                for event in shown
                if event["ph"] == "B"
            ],
            [
                (event.rank, event.nanoseconds, event.detail)
                for event in events
                if event.kind == "enter"
            ],
        )
        ends = {
            (event["ph"], event["id"]): (event["pid"] - 1, 0, event["ts"] * 1000)
            for event in shown
            if "id" in event
        }
        self.assertEqual(
            sorted(
                (place, ends["f", flow]) for (phase, flow), place in ends.items() if phase == "s"
            ),
            arrows_of(events),
        )

    def test_names_stay_text_however_long(self):
        names = ['say "hé" \\ </script>', "long" * 200_000]
        run = make_trace(
            self.tmp / "run", {(0, 0): [f"1 {sign}{name}" for name in names for sign in "+-"]}
        )
        shown = json.loads(self.convert(run, "chrome").read_text())["traceEvents"]
        self.assertEqual([event["name"] for event in shown if event["ph"] == "B"], names)
        packets = map(decode, decode(self.convert(run, "perfetto", "--compress").read_bytes())[1])
        interned = [
            decode(entry)[2][0].decode()
            for packet in packets
            if 12 in packet
            for entry in decode(packet[12][0]).get(2, [])
        ]
        self.assertEqual(interned[-2:], names)
        self.assertEqual(self.events(self.convert(run, "otf2", output="otf2")), self.events(run))

    def test_compressed_perfetto_holds_the_same_packets(self):
        plain = self.convert(DEMO, "perfetto").read_bytes()
        types = Counter(
            decode(packet[11][0])[9][0] for packet in map(decode, decode(plain)[1]) if 11 in packet
        )
        self.assertEqual(types, {1: 3914, 2: 3914, 3: 672, 4: 1856})
        packed = self.convert(DEMO, "perfetto", "--compress").read_bytes()
        self.assertEqual(
            b"".join(zlib.decompress(decode(packet)[50][0]) for packet in decode(packed)[1]), plain
        )
        self.assertLess(len(packed), len(plain) / 2)

    def test_what_a_format_cannot_hold_is_named_even_when_quiet(self):
        run = FIXTURES / "both-scorep-waits"
        count = sum(event.kind == "collective-end" for event in self.events(run))
        self.convert(run, "perfetto", "--quiet")
        self.assertEqual(self.account["collective-end"]["lost"], count)
        self.assertIn(f"{count} collective-end", self.stderr)


class Outputs(ConvertCase):
    def test_the_bytes_are_the_same_on_more_processes_than_locations(self):
        run = make_trace(
            self.tmp / "run",
            {
                (0, 0): ["1 +main", "3 >1:1", "7 >1:1", "9 -main"],
                (0, 1): ["1 +work", "2 >1:1", "5 >1:1", "9 -work"],
                (1, 0): ["1 +main", "4 <0:1", "5 <0:1", "6 <0:1", "8 <0:1", "9 -main"],
            },
        )
        for to in TARGETS:
            with self.subTest(to):
                one = contents(self.convert(run, to, "--time", "3us:", output=f"{to}1"))
                account = self.account
                self.assertEqual(
                    contents(self.convert(run, to, "--time", "3us:", output=f"{to}4", processes=4)),
                    one,
                )
                self.assertEqual(self.account, account)

    def test_a_failed_write_leaves_nothing(self):
        write_rank(
            self.tmp / "large",
            0,
            {1: timer("work")},
            [(1, 1 - time % 2 * 2, time) for time in range(500_000)],
        )
        wordy = make_trace(
            self.tmp / "wordy", {(0, 0): [f"1 +{number}{'x' * 99_999}" for number in range(99)]}
        )
        # libotf2 fails in other ways at the end of a file, and 4 MiB into events or definitions.
        for run, to, limit in [
            (DEMO, "perfetto", 9000),
            (DEMO, "chrome", 9000),
            (DEMO, "otf2", 9000),
            (make_trace(self.tmp / "small", {(0, 0): ["1 +" + "long" * 500]}), "otf2", 1000),
            (self.tmp / "large", "otf2", 9000),
            (wordy, "otf2", 9000),
        ]:
            with self.subTest(run=run.name, to=to):
                done = self.rankfold(
                    "convert",
                    run,
                    "--to",
                    to,
                    "-o",
                    "out",
                    status=1,
                    # libotf2 cannot close an archive after a failed write, so that one stays open.
                    env=NO_LEAK_CHECK if to == "otf2" else None,
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
                )
                self.assertRegex(done.stderr, r"error: out: cannot write")
                self.assertEqual(list(self.tmp.glob("*out*")), [])

    def test_force_replaces_only_an_earlier_output(self):
        for to, inside in [
            ("otf2", "traces/notes.txt"),
            ("otf2", "src/deep/main.c"),
            ("tau-trace", "notes.txt"),
            ("tau-profile", "old/profile.0.0.0"),
        ]:
            with self.subTest(to=to, inside=inside):
                words = ["convert", DEMO, "--to", to, "-o", self.tmp / f"{to}{len(inside)}"]
                self.rankfold(*words)
                self.assertIn("--force", self.rankfold(*words, status=1).stderr)
                self.rankfold(*words, "--force")
                stranger = words[-1] / inside
                stranger.parent.mkdir(parents=True, exist_ok=True)
                stranger.write_text("mine")
                self.assertIn("not even --force", self.rankfold(*words, "--force", status=1).stderr)
                self.assertEqual(stranger.read_text(), "mine")

    def test_a_profile_or_strict_damage_gives_no_trace(self):
        for words, cause in [
            ([DEMO, "--from", "tau-profile"], "which a profile lacks"),
            ([FIXTURES / "trace-killed-4r", "--strict"], "--strict"),
        ]:
            self.assertIn(
                cause,
                self.rankfold("convert", *words, "--to", "otf2", "-o", "out", status=1).stderr,
            )
            self.assertEqual(list(self.tmp.iterdir()), [])
