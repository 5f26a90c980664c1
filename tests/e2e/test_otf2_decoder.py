"""Our decoder of .evt files against libotf2's, and on damage. RANKFOLD_SEEDS sets how often."""
import itertools
import os
import random
import re

from otf2_answers import parse_dump, read_with_libotf2
from otf2_archives import (CHUNK_BYTES, LAYOUTS, RANKS, START, encode_field, encode_file,
                           encode_record, frame, random_records, write_archive)
from support import Case

SEEDS = int(os.environ.get("RANKFOLD_SEEDS", 2))


def enter(time=START):
    return encode_record("Enter", time, [300], "little")


class Agreement(Case):
    def assert_agrees(self, folder):
        listings = read_with_libotf2(folder)
        wanted = [row for listing in listings for row in listing.rows]
        done = self.rankfold("dump", folder)
        self.assertNotRegex(done.stderr, r"byte \d+:")
        got = parse_dump(done.stdout)
        wrong = [pair for pair in itertools.zip_longest(got, wanted) if pair[0] != pair[1]]
        self.assertEqual(wrong[:3], [])
        account = self.rankfold("convert", folder, "--to", "otf2", "-o", f"{folder}-out").stdout
        self.assertEqual(int(re.search(r"^unknown +([\d,]+)", account, re.M)[1].replace(",", "")),
                         sum(listing.skipped for listing in listings))

    def test_all_that_libotf2_writes(self):
        for seed in range(SEEDS):
            with self.subTest(seed=seed):
                folder = self.tmp / str(seed)
                chunk_bytes = CHUNK_BYTES + 1001 * seed  # not always whole pages
                write_archive(folder, seed, 4000, chunk_bytes)
                sizes = [path.stat().st_size for path in folder.glob("traces/*.evt")]
                self.assertGreater(max(sizes), chunk_bytes)
                self.assert_agrees(folder)

    def test_both_byte_orders_and_records_of_later_versions(self):
        generator = random.Random(0)
        write_archive(self.tmp / "run", 0, 1000)
        for rank in range(RANKS):
            order = "big" if rank % 2 == 0 or rank == 1 else "little"
            records = []
            for record in random_records(generator, 1000, list(LAYOUTS)):
                extra = generator.randbytes(generator.choice([0] * 20 + [1, 250, 300, 5000]))
                records.append(encode_record(*record, order, extra))
                if generator.random() < 0.05:
                    records.append(frame(generator.randrange(200, 256), extra, order))
            (self.tmp / f"run/traces/{rank}.evt").write_bytes(encode_file(records, order))
        self.assert_agrees(self.tmp / "run")

    def test_files_that_end_with_their_chunk(self):
        write_archive(self.tmp / "run", 0, 1)
        start = encode_file([enter()], "little")[:-2]
        end = enter() + b"\x02\x01"
        for rank in range(RANKS):
            size = CHUNK_BYTES + 1 - rank  # the last byte of rank 0 is beyond the chunk
            filler = frame(200, bytes(size - len(start) - 10 - len(end)), "little")
            (self.tmp / f"run/traces/{rank}.evt").write_bytes(start + filler + end)
        self.assert_agrees(self.tmp / "run")


def clock_offset(time, offset):
    content = time.to_bytes(8, "little") + encode_field("U", offset, "little") + bytes(8)
    return frame(6, content, "little")


def region_mapping(local_id, global_id):
    """A sparse table of one pair."""
    pair = encode_field("U", local_id, "little") + encode_field("U", global_id, "little")
    return frame(5, b"\x03\x01\x01\x01" + pair, "little")


class Damage(Case):
    def setUp(self):
        super().setUp()
        write_archive(self.tmp / "run", 0, 1)

    def assert_keeps(self, data, count, offset, cause):
        (self.tmp / "run/traces/0.evt").write_bytes(data)
        done = self.rankfold("dump", "run", "--ranks", "0")
        self.assertEqual(len(parse_dump(done.stdout)), count)
        self.assertIn(f"byte {offset}: {cause}; kept the events before that", done.stderr)

    def test_a_cut_at_each_byte_keeps_the_whole_records(self):
        records = [
            enter(),
            encode_record("MpiIsend", START, [1, 0, 7, 2**20, 5], "little"),
            encode_record("MpiRequestTest", START, [2**64 - 1], "little"),
            b"\x16\xff" + (2).to_bytes(8, "little") + b"ab",
        ]
        data = encode_file(records, "little")
        ends = [18 + end for end in itertools.accumulate(map(len, records))]
        for length in range(1, len(data) - 1):
            with self.subTest(length=length):
                count = sum(end <= length for end in ends)
                self.assert_keeps(data[:length], count, length, "ends early")

    def test_a_corrupt_record_is_named_by_its_offset(self):
        for record, cause in [
            (b"\x0c\x05abcde", "a record is malformed"),  # a region of 40 bits
            (b"\x10\x09abcdefghi", "a record is malformed"),
            (b"\x0e\x03\0\0\0", "a record is malformed"),  # a message without its size
            (b"\x1f\x04\0\x02\x04\0", "a record is malformed"),  # one value of two
            (b"\x0e\xff" + b"\xff" * 8, "a record runs past its chunk"),
            (b"\xc8\xff" + CHUNK_BYTES.to_bytes(8, "little"), "a record runs past its chunk"),
            (b"\x02", "an end mark comes before the end"),
        ]:
            with self.subTest(record):
                data = encode_file([enter(), record, enter(), enter()], "little")
                self.assert_keeps(data, 1, 18 + len(enter()), cause)

    def test_a_corrupt_chunk_keeps_those_before_it(self):
        data = encode_file([enter(START + tick) for tick in range(25_000)], "little")
        count = int.from_bytes(data[10:18], "little")
        for offset in (CHUNK_BYTES, CHUNK_BYTES + 1):
            self.assert_keeps(data[:offset] + b"?" + data[offset + 1:], count, CHUNK_BYTES,
                              "a chunk has no header")

    def test_a_hole_costs_the_rest_of_its_chunk(self):
        total, size = 30_000, len(enter())
        data = encode_file([enter(START + tick) for tick in range(total)], "little")
        in_first = int.from_bytes(data[10:18], "little")
        for chunk, count in [(0, 7 + total - in_first), (1, in_first + 7)]:
            with self.subTest(chunk=chunk):
                offset = chunk * CHUNK_BYTES + 18 + 7 * size
                (self.tmp / "run/traces/0.evt").write_bytes(
                    data[:offset] + bytes(70_000) + data[offset + 70_000:])
                done = self.rankfold("dump", "run", "--ranks", "0")
                self.assertEqual(len(parse_dump(done.stdout)), count)
                self.assertIn(f"byte {offset}: a record is blank", done.stderr)

    def test_local_definitions_hold_up_to_one_that_contradicts_them(self):
        whole = [region_mapping(300, 1), clock_offset(START, 0), clock_offset(START + 10, 10)]
        (self.tmp / "run/traces/0.evt").write_bytes(encode_file([enter(START + 20)], "little"))
        for fault in (region_mapping(300, 2), clock_offset(START + 10, 99), clock_offset(5, 99)):
            with self.subTest(fault):
                (self.tmp / "run/traces/0.def").write_bytes(encode_file([*whole, fault], "little"))
                done = self.rankfold("dump", "run", "--ranks", "0")
                self.assertEqual(parse_dump(done.stdout), [(0, START + 40, "enter", "r1")])
                self.assertIn("0.def", done.stderr)

    def test_definitions_that_crash_libotf2_cost_only_their_location(self):
        """The size of this table overflows, and the library writes past what it has allocated."""
        table = frame(5, b"\x03" + encode_field("U", 2**61 + 1, "little") + b"\x00", "little")
        (self.tmp / "run/traces/0.evt").write_bytes(encode_file([enter()], "little"))
        others = self.rankfold("dump", "run", "--ranks", "1").stdout
        (self.tmp / "run/traces/0.def").write_bytes(encode_file([table], "little"))
        for processes in (1, 2):
            done = self.rankfold("dump", "run", processes=processes)
            self.assertEqual([event for event in parse_dump(done.stdout) if event[0] == 1],
                             parse_dump(others))
            self.assertEqual(re.findall(r"\d+\.def", done.stderr), ["0.def"])

    def test_sion_and_compressed_archives_are_refused_by_name(self):
        anchor = self.tmp / "run/traces.otf2"
        data = anchor.read_bytes()
        for offset, cause in [(28, "in SION containers"), (29, "are compressed")]:
            anchor.write_bytes(data[:offset] + b"\x02" + data[offset + 1:])
            self.assertIn(cause, self.rankfold("show", "run", status=1).stderr)

    def test_a_newer_trace_format_is_refused(self):
        anchor = self.tmp / "run/traces.otf2"
        data = anchor.read_bytes()
        anchor.write_bytes(data[:8] + b"\x03" + data[9:])
        self.assertIn("try a newer rankfold", self.rankfold("show", "run", status=1).stderr)
