"""convert --to slog2, read by a parser that checks all that Jumpshot relies on."""
import random
import struct
from collections import Counter, namedtuple

from support import DEMO, FIXTURES, Case
from tau_files import message, timer, write_rank

EVENT, STATE, ARROW = range(3)
Category = namedtuple("Category", "name shape types count")
Drawable = namedtuple("Drawable", "name vertices values start end")


class Block:
    def __init__(self, data, offset, size):
        self.data, self.at, self.end = data, offset, offset + size

    def take(self, layout):
        values = struct.unpack_from(">" + layout, self.data, self.at)
        self.at += struct.calcsize(">" + layout)
        return values if len(values) > 1 else values[0]

    def text(self):
        return self.take(f"{self.take('h')}s")

    def items(self, read, count="i"):
        return [read() for _ in range(self.take(count))]


class Slog2:
    """Reads a whole file, asserting through `test` that it is sound."""

    def __init__(self, test, path):
        self.test, self.data = test, path.read_bytes()
        header = Block(self.data, 0, 108)
        test.assertEqual((header.text(), header.take("h")), (b"SLOG 2.0.6", 2))
        _, self.depth, self.buffer_size = header.take("ihi")
        categories, _, lines, root, directory, _, _ = [header.take("qi") for _ in range(7)]
        self.covered = 108
        self.categories = dict(self.read(categories, lambda block: block.items(
            lambda: self.category(block))))
        (self.lines,) = self.read(lines, lambda block: block.items(lambda: self.line_map(block)))
        self.nodes = []
        self.drawables = self.read(root, self.node)
        listed = self.read(directory, lambda block: block.items(lambda: block.take("hiddqi")))
        test.assertEqual(listed, sorted(self.nodes, key=lambda node: (-node[0], node[1])))
        test.assertEqual((listed[0][:2], self.covered), ((self.depth, 0), len(self.data)))
        test.assertEqual(Counter(drawable.name for drawable in self.drawables),
                         +Counter({kind.name: kind.count for kind in self.categories.values()}))

    def read(self, pointer, parse):
        block = Block(self.data, *pointer)
        result = parse(block)
        self.test.assertEqual(block.at, block.end)
        self.test.assertLessEqual(pointer[1], self.buffer_size)
        self.covered += pointer[1]
        return result

    def category(self, block):
        index, name, (shape, _, _, _) = block.take("i"), block.text(), block.take("iIBB")
        labels, types = block.items(block.text, "h"), block.text().decode()
        self.test.assertEqual(len(labels), len(types))
        layout = "".join({"d": "i", "l": "q", "E": "d"}[letter] for letter in types)
        return index, Category(name.decode(), shape, layout, block.take("hffq")[3])

    def line_map(self, block):
        block.text()
        columns = len(block.items(block.text))
        rows = block.items(lambda: block.take(f"{1 + columns}i"))
        block.take("h")
        return {row[0]: row[1:] for row in rows}

    def primitive(self, block):
        kind = self.categories[block.take("i")]
        values = struct.unpack(">" + kind.types, block.text())
        vertices = [(time, self.lines[line])
                    for time, line in block.items(lambda: block.take("di"), "h")]
        assert len(vertices) == (1 if kind.shape == EVENT else 2)
        return Drawable(kind.name, tuple(vertices), values, min(vertices)[0], max(vertices)[0])

    def drawable(self, block):
        assert block.take("B") == 0
        return self.primitive(block)

    def preview(self, block):
        outline, (start, end, count) = self.primitive(block), block.take("ddq")
        weights = block.items(lambda: block.take("iffq"))
        self.test.assertTrue(start <= outline.start <= outline.end <= end)
        self.test.assertEqual(count, sum(weight[3] for weight in weights))
        self.test.assertLess(sum(weight[2] for weight in weights), 1.001)
        places = tuple(place for _, place in outline.vertices)
        return outline._replace(start=start, end=end, values={
            (self.categories[index].name, places): number for index, _, _, number in weights})

    def two_lists(self, block, read):
        lists = [block.items(lambda: read(block)) for _ in range(2)]
        for items in lists:
            order = [(item.start, -item.end) for item in items]
            self.test.assertEqual(order, sorted(order))
        return lists[0] + lists[1]

    def node(self, block):
        """Returns the drawables of the whole subtree."""
        start, end, depth, position, *pointer = block.take("ddhiqi")
        self.test.assertEqual(pointer[0] + pointer[1], block.end)
        self.nodes.append((depth, position, start, end, *pointer))
        drawables = self.two_lists(block, self.drawable)
        self.test.assertTrue(all(start <= item.start and item.end < end for item in drawables))
        reached = start if depth else end
        for side in range(block.take("i")):
            heading = block.take("ddhiqi")
            self.test.assertEqual((heading[0], *heading[2:4]),
                                  (reached, depth - 1, 2 * position + side))
            reached = heading[1]
            shown = {key: count for preview in self.two_lists(block, self.preview)
                     for key, count in preview.values.items()}
            below = self.read(heading[4:], self.node)
            self.test.assertEqual(shown, Counter(
                (item.name, tuple(place for _, place in item.vertices)) for item in below))
            drawables += below
        self.test.assertEqual(reached, end)
        return drawables


class Writer(Case):
    def convert(self, run, *words, output="run.slog2", **options):
        self.stderr = self.rankfold("convert", run, "--to", "slog2", "-o", output, "--force",
                                    *words, **options).stderr
        return self.tmp / output

    def test_states_and_arrows_add_up_to_the_summary(self):
        for run in [DEMO, FIXTURES / "trace-layouts-4r", FIXTURES / "both-scorep-waits"]:
            with self.subTest(run.name):
                drawables = Slog2(self, self.convert(run)).drawables
                summary = self.summarize(run)
                calls, seconds, sent = Counter(), Counter(), Counter()
                for item in drawables:
                    places = [(*place, 0)[:2] for _, place in item.vertices]
                    if item.name == "message":
                        sent[places[0][0], places[1][0]] += item.values[1]
                    elif len(places) == 2:
                        calls[(*places[0], item.name)] += 1
                        seconds[(*places[0], item.name)] += item.end - item.start
                wanted = Counter()
                for (rank, thread, path), value in summary.entries("tree", ["inclusive"]).items():
                    wanted[rank, thread, path.rpartition(" => ")[2]] += value[0]
                self.assert_close(seconds, wanted)
                self.assert_close({key: (count,) for key, count in calls.items()},
                                  summary.entries("regions", ["calls"]))
                self.assertEqual(sent, {(row["sender"], row["receiver"]): row["bytes"]
                                        for row in summary.rows("messages")})

    def test_messages_pair_in_order_and_lone_ends_are_events(self):
        write_rank(self.tmp / "run", 0, {1: 'TAUEVENT 0 "size" TriggerValue'}, [
            (60007, message(5, 1, 10), 100), (60007, message(5, 2, 20), 110),
            (60007, message(5, 1, 30), 160), (60007, message(5, 1, 40), 170), (1, 7, 180)])
        write_rank(self.tmp / "run", 5, {}, [
            (60008, message(0, 2, 20), 130), (60008, message(0, 1, 10), 140),
            (60008, message(0, 1, 30), 150), (60008, message(3, 1, 50), 180)])
        drawn = [(item.name, [(round(time * 1e6), rank) for time, (rank,) in item.vertices],
                  item.values) for item in Slog2(self, self.convert("run", processes=2)).drawables]
        self.assertCountEqual(drawn, [
            ("message", [(0, 0), (40, 5)], (1, 10)),
            ("message", [(10, 0), (30, 5)], (2, 20)),
            ("message", [(60, 0), (50, 5)], (1, 30)),
            ("send without a receive", [(70, 0)], (1, 40)),
            ("receive without a send", [(80, 5)], (1, 50)),
            ("size", [(80, 0)], (7.0,)),
        ])
        self.assertIn("one end only, drawn as events: 2", self.stderr)

    def test_a_large_trace_is_a_tree_with_the_same_bytes_on_any_number_of_processes(self):
        chance = random.Random(1)
        for rank in range(3):
            records, time = [], 1
            for _ in range(50_000):
                time += chance.choice([0, 1, 5])
                records += [(2, 1, time), (2, -1, time := time + chance.choice([0, 2]))]
            write_rank(self.tmp / "run", rank, {1: timer("main"), 2: timer("step")},
                       [(1, 1, 1), *records, (1, -1, time)])
        alone = self.convert("run")
        self.assertTrue(self.convert("run", output="b", processes=3).read_bytes()
                        == alone.read_bytes())
        tree = Slog2(self, alone)
        self.assertEqual((len(tree.drawables), tree.depth), (150_003, 7))
        self.assertLess(tree.buffer_size, 200_000)

    def test_what_does_not_fit_in_memory_waits_in_a_scratch_file(self):
        for rank in range(2):
            write_rank(self.tmp / "run", rank, {1: 'TAUEVENT 1 "counter" TriggerValue'},
                       [(1, time, time) for time in range(1, 220_000)])
        nowhere = {"TMPDIR": str(self.tmp / "absent"), "OMPI_MCA_orte_tmpdir_base": str(self.tmp)}
        self.assertFalse(self.convert("run", env=nowhere, status=1).exists())
        self.assertIn("TMPDIR", self.stderr)
        halves = self.convert("run", output="halves", env=nowhere, processes=2)
        self.assertTrue(self.convert("run").read_bytes() == halves.read_bytes())

    def test_killed_runs_cuts_and_runs_with_nothing_to_draw(self):
        self.assertTrue(Slog2(self, self.convert(FIXTURES / "trace-killed-4r", "--ranks", "1",
                                                 "--time", ":1s")).drawables)
        write_rank(self.tmp / "run", 0, {}, [(60005, 0, 10)])
        self.assertEqual(Slog2(self, self.convert("run")).drawables, [])
