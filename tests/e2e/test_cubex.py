"""Cube profiles: Score-P's and Scalasca's own, and small ones built here in every encoding."""
import gzip
import io
import math
import random
import struct
import tarfile
import zlib

from support import DEMO, FIXTURES, Case, expected_timings, read_answers

RUN = FIXTURES / "both-scorep-waits"

# Two roots, A(B(D(A)), C(B)) and E, on two locations. The ids are not in document order.
NODES = ('<cnode id="6" calleeId="0"><cnode id="1" calleeId="1"><cnode id="2" calleeId="3">'
         '<cnode id="3" calleeId="0"/></cnode></cnode><cnode id="4" calleeId="2">'
         '<cnode id="5" calleeId="1"/></cnode></cnode><cnode id="0" calleeId="4"/>')
PATHS = ["A", "A => B", "A => B => D", "A => B => D => A", "A => C", "A => C => B", "E"]
EXCLUSIVE = [1, 2, 3, 4, 5, 6, 7]
INCLUSIVE = [21, 9, 7, 4, 11, 6, 7]
INCLUSIVE_WALK = [0, 1, 4, 2, 3, 5, 6]

SYSTEM = ('<systemtreenode Id="0"><name>node n7</name><locationgroup Id="0"><rank>5</rank>'
          '<location Id="1"><rank>0</rank></location></locationgroup><locationgroup Id="1">'
          '<rank>2</rank><location Id="0"><rank>0</rank></location></locationgroup>'
          '</systemtreenode>')
OLD_SYSTEM = ('<machine Id="0"><name>m</name><node Id="0"><name>n7</name><process Id="0">'
              '<rank>5</rank><thread Id="1"><rank>0</rank></thread></process><process Id="1">'
              '<rank>2</rank><thread Id="0"><rank>0</rank></thread></process></node></machine>')
CODES = {"DOUBLE": "d", "FLOAT": "d", "MINDOUBLE": "d", "MAXDOUBLE": "d", "UINT64": "Q",
         "INTEGER": "q", "INT32": "i", "UINT16": "H", "INT8": "b", "COMPLEX": "d"}
BASIC = [("visits", "EXCLUSIVE", "UINT64", EXCLUSIVE), ("time", "INCLUSIVE", "DOUBLE", INCLUSIVE)]


def pack_value(order, dtype, value):
    if dtype == "TAU_ATOMIC":
        return struct.pack(order + "I4d", 1, -1, -2, value, -3)
    return struct.pack(order + CODES[dtype], value % 2**64 if dtype == "UINT64" else value)


def matrix(kind, dtype, values, order, compressed, dense):
    """Column 1 holds twice the values of column 0. A sparse index lists its rows backwards."""
    walk = INCLUSIVE_WALK if kind == "INCLUSIVE" else range(7)
    numbers = list(range(7) if dense else reversed(range(7)))
    rows = [b"".join(pack_value(order, dtype, values[walk[number]] * factor) for factor in (1, 2))
            for number in numbers]
    index = b"CUBEX.INDEX" + struct.pack(order + "IHB", 1, 0, 3 if dense else 1)
    index += b"" if dense else struct.pack(order + "8I", 7, *numbers)
    if not compressed:
        return index, b"CUBEX.DATA" + b"".join(rows)
    table, streams = struct.pack(order + "4Q", 8, 0, 0, 0), b""
    for row in map(zlib.compress, rows):
        table += struct.pack(order + "3Q", 0, len(streams), len(row))
        streams += row
    return index, b"ZCUBEX.DATA" + table + streams


def members_of(metrics=BASIC, order="<", compressed=False, dense=False, system=SYSTEM):
    members = {}
    definitions = ""
    for number, (name, kind, dtype, values) in enumerate(metrics):
        definitions += (f'<metric id="{number}" type="{kind}"><uniq_name>{name}</uniq_name>'
                        f'<dtype>{dtype}</dtype><uom>sec</uom>')
        if values:
            members[f"{number}.index"], members[f"{number}.data"] = matrix(
                kind, dtype, values, order, compressed, dense)
    regions = "".join(f'<region id="{number}" mod="a.c" begin="{number}"><name>{name}</name>'
                      '</region>' for number, name in enumerate("ABCDE"))
    anchor = (f'<cube><metrics>{definitions}{"</metric>" * len(metrics)}</metrics>'
              f'<program>{regions}{NODES}</program><system>{system}</system></cube>').encode()
    return members | {"anchor.xml": gzip.compress(anchor, mtime=0) if compressed else anchor}


def archive_of(members):
    """With wrong checksums, and the size of 1.data only in an extended header."""
    content = b""
    for name, data in members.items():
        info = tarfile.TarInfo(name)
        info.size = 0 if name == "1.data" else len(data)
        info.pax_headers = {"size": str(len(data))} if name == "1.data" else {}
        header = info.tobuf(tarfile.PAX_FORMAT)
        content += header[:148] + b"000001" + header[154:] + data + bytes(-len(data) % 512)
    return content + bytes(1024)


def by_location(values):
    return {(rank, 0, label): tuple(factor * value for value in row)
            for label, row in values.items() for rank, factor in [(2, 1), (5, 2)]}


class CubeCase(Case):
    def cube(self, members, name="run.cubex"):
        (self.tmp / name).write_bytes(archive_of(members))
        return self.tmp / name

    def metric(self, summary, group, name):
        return summary.entries(group, ["inclusive", "exclusive"],
                               list(summary["metrics/name"]).index(name))


class Reading(CubeCase):
    def test_scorep_matches_the_reference_at_any_process_count(self):
        summary = self.summarize(RUN, "--from", "cubex", "--strict")
        self.assertEqual(list(summary["inputs/path"]), [str(RUN / "profile.cubex")])
        self.assert_close(summary.entries("regions"),
                          expected_timings(RUN / "expected-profile.tsv"))
        self.assertEqual(summary.statistic("regions", "group")["MPI_Barrier"], "MPI")
        self.assert_identical(summary, self.summarize(RUN / "profile.cubex", processes=5))

    def test_scalasca_wait_states_are_metrics(self):
        summary = self.summarize(RUN / "scout.cubex", "--strict")
        wanted = {(int(row["rank"]), 0, row["callpath"]): float(row["seconds"])
                  for row in read_answers(RUN / "expected-waits.tsv")
                  if row["metric"] == "mpi_latesender"}
        got = self.metric(summary, "tree", "mpi_latesender")
        self.assert_close({key: own for key, (_, own) in got.items() if own}, wanted)

    def test_profile_cubex_is_preferred_to_other_profiles(self):
        run = self.copy_of(FIXTURES / "overhead-flat")
        self.cube(members_of(), "run/profile.cubex")
        self.assertEqual(list(self.summarize(run)["inputs/format"]), ["cubex"])

    def test_every_encoding_gives_the_same(self):
        tree = by_location(dict(zip(PATHS, zip(EXCLUSIVE, INCLUSIVE, EXCLUSIVE))))
        flat = by_location({"A": (5, 21, 5), "B": (8, 15, 8), "C": (5, 11, 5), "D": (3, 7, 3),
                            "E": (7, 7, 7)})
        swapped = [("visits", "INCLUSIVE", "INTEGER", INCLUSIVE),
                   ("time", "EXCLUSIVE", "FLOAT", EXCLUSIVE)]
        for options in [{}, {"order": ">"}, {"compressed": True}, {"dense": True},
                        {"order": ">", "compressed": True}, {"system": OLD_SYSTEM},
                        {"metrics": swapped}]:
            with self.subTest(options):
                summary = self.summarize(self.cube(members_of(**options)), "--strict")
                self.assertEqual(summary.entries("tree"), tree)
                self.assertEqual(summary.entries("regions"), flat)
                self.assertEqual(summary.entries("tree", ["child_calls"])[2, 0, "A"], (7,))
                self.assertEqual(list(summary["locations/host"]), ["n7", "n7"])

    def test_a_gzip_anchor_is_read_to_its_end_and_no_further(self):
        members = members_of(compressed=True)
        anchor = members.pop("anchor.xml")
        self.assert_identical(self.summarize(self.cube({"anchor.xml": anchor} | members)),
                              self.summarize(self.cube(members_of())), ignore=["inputs"])
        cut = self.cube({"anchor.xml": anchor[:-6]} | members)
        self.assertIn("anchor.xml: the gzip stream", self.rankfold("show", cut, status=1).stderr)

    def test_a_renamed_gzip_file_is_known_by_content(self):
        (self.tmp / "download").write_bytes(gzip.compress(archive_of(members_of())))
        self.assert_identical(self.summarize("download"), self.summarize(self.cube(members_of())),
                              ignore=["inputs"])

    def test_every_data_type(self):
        signs = {"UINT64": -1, "INT32": -1, "UINT16": 1, "INT8": -1, "TAU_ATOMIC": 1}
        metrics = [(dtype, "EXCLUSIVE", dtype, [sign * value for value in EXCLUSIVE])
                   for dtype, sign in signs.items()]
        metrics += [("min_time", "EXCLUSIVE", "MINDOUBLE", EXCLUSIVE),
                    ("max_time", "EXCLUSIVE", "MAXDOUBLE", EXCLUSIVE),
                    ("unused", "EXCLUSIVE", "DOUBLE", None),
                    ("ratio", "POSTDERIVED", "DOUBLE", None),
                    ("pair", "EXCLUSIVE", "COMPLEX", None)]
        summary = self.summarize(self.cube(members_of(BASIC + metrics, ">")), "--strict")
        wanted = {dtype: (15 * sign, 8 * sign) for dtype, sign in signs.items()}
        for name, values in (wanted | {"min_time": (2, 2), "max_time": (6, 6),
                                       "unused": (0, 0)}).items():
            self.assertEqual(self.metric(summary, "regions", name)[2, 0, "B"], values, name)
        self.assertIn("ratio, pair", summary.stderr)

    def test_a_repeated_thread_number_gets_a_free_one(self):
        summary = self.summarize(self.cube(members_of(system=SYSTEM.replace(">5<", ">2<"))))
        self.assertEqual(list(summary["locations/thread"]), [0, 1])

    def test_a_damaged_metric_costs_only_itself(self):
        for compressed, member in [(False, "2.data"), (True, "2.data"), (False, "2.index")]:
            members = members_of(BASIC + [("bytes", "EXCLUSIVE", "UINT64", EXCLUSIVE)],
                                 compressed=compressed)
            members[member] = members[member][:-3]
            summary = self.summarize(self.cube(members))
            self.assertIn("lost the metric bytes", summary.stderr)
            self.assertEqual(summary.damage(), {"run.cubex": "cut"})
            self.assertEqual(self.metric(summary, "tree", "time")[2, 0, "A"], (21, 1))
            self.assertTrue(math.isnan(self.metric(summary, "tree", "bytes")[2, 0, "A"][0]))
        self.assert_identical(summary, self.summarize(self.tmp / "run.cubex", processes=3))

    def test_a_cut_file_names_the_cause(self):
        (self.tmp / "cut.cubex").write_bytes((RUN / "profile.cubex").read_bytes()[:3000])
        self.assertIn("has no anchor.xml", self.rankfold("show", "cut.cubex", status=1).stderr)

    def test_random_damage_never_crashes(self):
        chance = random.Random(7)
        for _ in range(30):
            members = members_of(compressed=chance.random() < 0.5)
            name = chance.choice(list(members))
            members[name] = bytearray(members[name])
            members[name][chance.randrange(len(members[name]))] = chance.randrange(256)
            self.assert_no_crash(self.cube(members))


class Writing(CubeCase):
    def convert(self, source, **options):
        done = self.rankfold("convert", source, "--to", "cubex", "-o", "out.cubex", "--force",
                             **options)
        return self.tmp / "out.cubex", done.stderr

    def test_trees_and_all_metrics_survive(self):
        for run in [RUN / "profile.cubex", DEMO, FIXTURES / "profile-callpath-depth2-8r",
                    FIXTURES / "profile-threads-4r", self.cube(members_of())]:
            with self.subTest(run.name):
                original = self.summarize(run)
                copy = self.summarize(self.convert(run)[0], "--strict")
                self.assertEqual(copy.attrs["tree_kind"], original.attrs["tree_kind"])
                for column in ["metrics/name", "metrics/unit", "regions/group", "regions/line"]:
                    self.assertEqual(list(copy[column]), list(original[column]))
                for metric in range(len(original["metrics/name"])):
                    self.assert_close(copy.entries("tree", metric=metric),
                                      original.entries("tree", metric=metric))

    def test_the_file_is_a_valid_tar_with_one_root_at_any_process_count(self):
        source = self.cube(members_of())
        content = self.convert(source)[0].read_bytes()
        self.assertEqual(self.convert(source, processes=3)[0].read_bytes(), content)
        with tarfile.open(fileobj=io.BytesIO(content)) as tar:
            self.assertEqual(tar.getnames(),
                             ["0.data", "0.index", "1.data", "1.index", "anchor.xml"])
            self.assertIn(b"<name>(all)</name>", tar.extractfile("anchor.xml").read())
            self.assertEqual(struct.unpack("=16d", tar.extractfile("1.data").read()[10:])[::2],
                             (0, *EXCLUSIVE))

    def test_a_flat_profile_stays_flat_and_samples_are_not_counted_twice(self):
        run = FIXTURES / "profile-sampling-2r"
        written, warnings = self.convert(run)
        copy = self.summarize(written)
        self.assertIn("left out", warnings)
        self.assertEqual(copy.attrs["tree_kind"], "flat")
        self.assert_close(*(dict(enumerate(summary["locations/elapsed"]))
                            for summary in (copy, self.summarize(run))))
