"""TAU's merged XML, snapshots and ppk, and writing these and TAU's text profiles."""
import gzip
import random
import re
import shutil
import struct
import subprocess

from support import (DEMO, ENVIRONMENT, FIXTURES, RANKFOLD, Case, Summary, command_line,
                     expected_timings)

MERGED = FIXTURES / "profile-merged-xml-8r"
SNAPSHOTS = FIXTURES / "profile-snapshots-2r"
PPK = FIXTURES / "ppk-multimetric-4r/heat.ppk"
MULTI = FIXTURES / "profile-multimetric-4r"
OUTPUTS = {"ppk": "out.ppk", "tau-xml": "out.xml.gz", "tau-profile": "out"}


def settings(summary):
    return {(row["location"], row["key"], row["value"]) for row in summary.rows("metadata")
            if row["key"] != "Metric Name"}


def counters(summary):
    return {(row["location"], row["name"]): (row["count"], row["min"], row["max"], row["mean"])
            for row in summary.rows("counters")}


class TauCase(Case):
    def assert_same_values(self, got, wanted):
        self.assertEqual(list(got["metrics/name"]), list(wanted["metrics/name"]))
        self.assertEqual(got.attrs["tree_kind"], wanted.attrs["tree_kind"])
        columns = ("calls", "child_calls", "inclusive", "exclusive")
        for group in ("regions", "tree"):
            self.assertEqual(got.statistic(group, "additive"), wanted.statistic(group, "additive"))
            for metric in range(len(wanted["metrics/name"])):
                self.assert_close(got.entries(group, columns, metric),
                                  wanted.entries(group, columns, metric), 1e-12)

    def file_of(self, name, content):
        (self.tmp / name).write_bytes(content)
        return self.tmp / name


class Reading(TauCase):
    def test_xml_matches_the_reference_at_any_process_count(self):
        for run in (MERGED, SNAPSHOTS):
            summary = self.summarize(run, "--strict")
            self.assert_close(summary.entries("regions"), expected_timings(run / "expected.tsv"))
            self.assert_identical(summary, self.summarize(run, processes=3))

    def test_the_metadata_of_a_merged_file_reaches_all_ranks(self):
        summary = self.summarize(MERGED)
        self.assertIn((-1, "TAU Version", "2.35.2-git"), settings(summary))
        self.assertEqual(set(summary["locations/host"]), {"node01"})

    def test_a_ppk_equals_the_profiles_that_were_packed(self):
        packed, original = self.summarize(PPK, "--strict"), self.summarize(MULTI)
        self.assert_same_values(packed, original)
        self.assert_close(counters(packed), counters(original))
        self.assert_identical(packed, self.summarize(PPK, processes=3))

    def test_containers_are_known_by_content_and_yield_to_profiles(self):
        xml = gzip.compress((MERGED / "tauprofile.xml").read_bytes())
        self.assertEqual(self.summarize(self.file_of("a", xml)).attrs["ranks"], 8)
        self.assertEqual(self.summarize(self.file_of("b", PPK.read_bytes())).attrs["ranks"], 4)
        run = self.copy_of(MULTI)
        shutil.copy(PPK, run)
        self.assertEqual(set(self.summarize(run)["inputs/format"]), {"tau-profile"})

    def test_paths_that_paraprof_imported_from_cube_are_paths(self):
        text = (MERGED / "tauprofile.xml").read_bytes()
        imported = self.file_of("run.xml", text.replace(b">TAU_CALLPATH|", b">CUBE_CALLPATH|"))
        self.assert_same_values(self.summarize(imported), self.summarize(MERGED))

    def test_untidy_xml_gives_the_same(self):
        text = (MERGED / "tauprofile.xml").read_bytes()
        untidy = b"\xef\xbb\xbf<?xml version='1.0'?>\r\n" + text.replace(b"\n", b"\r\n") + b"a < b"
        self.assert_identical(self.summarize(self.file_of("run.xml", untidy), "--strict"),
                              self.summarize(MERGED), ignore=["inputs"])
        latin = self.summarize(self.file_of("run.xml", text.replace(b"smooth", b"gl\xe4tt\x01en")))
        self.assertIn("glätt en", latin["regions/name"])


class Damage(TauCase):
    def assert_kept(self, summary, whole, ranks):
        self.assertEqual(summary.attrs["complete"], 0)
        self.assertEqual(list(summary["locations/rank"][summary["locations/complete"] == 1]), ranks)
        self.assert_close(*({key: values for key, values in run.entries("regions").items()
                             if key[0] in ranks} for run in (summary, whole)))

    def test_a_cut_ppk_keeps_its_first_threads(self):
        cut = self.file_of("cut.ppk", gzip.compress(gzip.decompress(PPK.read_bytes())[:-300]))
        summary = self.summarize(cut)
        self.assertIn("read 3 of 4 threads", summary.stderr)
        self.assert_kept(summary, self.summarize(PPK), [0, 1, 2])
        self.assert_identical(summary, self.summarize(cut, processes=3))

    def test_a_wrong_checksum_is_reported(self):
        content = bytearray(PPK.read_bytes())
        content[-8] ^= 1
        done = self.rankfold("show", self.file_of("bad.ppk", content), "--strict", status=1)
        self.assertIn("corrupt", done.stderr)

    def test_a_huge_count_in_a_ppk_allocates_nothing(self):
        content = b"\0P\0P\0K" + struct.pack(">4i", 1, 1, 0, 2**31 - 1)
        done = self.rankfold("show", self.file_of("bad.ppk", content), status=1)
        self.assertIn("ends early", done.stderr)

    def test_a_bad_block_costs_only_its_thread(self):
        text = (MERGED / "tauprofile.xml").read_bytes()
        for pattern, junk in [(rb'<profile thread="2\.[^>]*>', b"<<"),
                              (rb'(?s)<profile thread="2\..*?metrics="0 ">', b"\n1 2 x 4 5")]:
            at = re.search(pattern, text).end()
            bad = self.file_of("bad.xml", text[:at] + junk + text[at:])
            summary = self.summarize(bad)
            self.assertRegex(summary.stderr, r"bad.xml: cut: line \d+")
            self.assert_kept(summary, self.summarize(MERGED), [0, 1, 3, 4, 5, 6, 7])
        self.assert_identical(summary, self.summarize(bad, processes=3))

    def test_a_killed_run_keeps_its_last_whole_snapshot(self):
        run = self.copy_of(SNAPSHOTS)
        text = (run / "snapshot.1.0.0").read_bytes()
        for end in (text.rindex(b"<profile_xml>"), text.rindex(b"</interval_data>") - 9):
            (run / "snapshot.1.0.0").write_bytes(text[:end])
            summary = self.summarize(run)
            self.assertEqual(summary.damage(), {"snapshot.1.0.0": "cut"})
            self.assert_kept(summary, self.summarize(SNAPSHOTS), [0])
            self.assertEqual(summary.entries("regions")[1, 0, "timestep"][0], 9)

    def test_random_damage_never_crashes(self):
        chance = random.Random(5)
        for name, whole in [("bad.ppk", gzip.decompress(PPK.read_bytes())),
                            ("snapshot.0.0.0", (SNAPSHOTS / "snapshot.0.0.0").read_bytes())]:
            for _ in range(15):
                content = bytearray(whole)
                content[chance.randrange(len(whole))] = chance.randrange(256)
                self.assert_no_crash(self.file_of(name, content))


class Shares(TauCase):
    """A merged file's bytes are divided among the processes, with the result of one."""

    def blocks(self):
        return re.split(b"(?=<profile_xml>)", (MERGED / "tauprofile.xml").read_bytes())[1:]

    def large_file(self):
        header, first, *_ = self.blocks()
        threads = [first.replace(b'"1.0.0.', b'"%d.0.0.' % rank)
                   .replace(b'node="1"', b'node="%d"' % rank) for rank in range(1500)]
        return self.file_of("run.xml", b"".join([header, *threads]))

    def test_a_process_reads_only_its_share(self):
        if subprocess.run(["strace", "-o", self.tmp / "calls", "true"]).returncode != 0:
            self.skipTest("this machine does not allow strace")
        path = self.large_file()
        line = command_line(["summarize", path, "-o", "run.h5", "--strict"], processes=3)
        at = line.index(str(RANKFOLD))
        line[at:at] = ["strace", "-ff", "-o", "reads", "-e", "trace=read", "-P", path]
        subprocess.run(line, cwd=self.tmp, env=ENVIRONMENT, check=True, capture_output=True)
        read = [sum(map(int, re.findall(r"= (\d+)$", log.read_text(), re.MULTILINE)))
                for log in self.tmp.glob("reads.*")]
        self.assertGreaterEqual(sum(read), path.stat().st_size)
        self.assertLess(max(read), path.stat().st_size / 2)
        self.assertEqual(Summary(self.tmp / "run.h5").attrs["ranks"], 1500)

    def test_any_order_or_loss_of_blocks_gives_the_result_of_one_process(self):
        header, *threads = self.blocks()[:10]
        declaration, values = threads[0].split(b"<profile ")
        layouts = {
            "common metadata far from its thread": [header, threads[8], *threads[:8]],
            "values far from their thread": [header, declaration + b"</profile_xml>", *threads[1:],
                                             b"<profile_xml><profile " + values],
            "late definitions": [header, *threads[:4], header.replace(b"MPI_", b"PMPI_"),
                                 *threads[4:]],
            "a metric that is defined anew": [
                header, header.replace(b">TIME<", b">PAPI_TOT_CYC<"),
                *(re.sub(b"<definitions.*</definitions>", b"", block, flags=re.DOTALL)
                  for block in threads)],
            "no last block": [header, *threads[:7]],
            "a malformed block": [header, *threads[:6], threads[6][:-99], *threads[7:]],
            "no thread's values": [header, declaration + b"</profile_xml>", *threads[1:]],
            "fewer threads than processes": [header, *threads[7:]],
        }
        for name, blocks in layouts.items():
            with self.subTest(name):
                path = self.file_of("run.xml", b"".join(blocks))
                alone, divided = self.summarize(path), self.summarize(path, processes=3)
                self.assert_identical(alone, divided)
                self.assertEqual(alone.stderr, divided.stderr)

    def test_damage_in_a_ppk_is_reported_by_whichever_process_meets_it(self):
        self.rankfold("convert", self.large_file(), "--to", "ppk", "-o", "whole.ppk")
        packed = (self.tmp / "whole.ppk").read_bytes()
        whole = gzip.decompress(packed)
        for content in (gzip.compress(whole[:-50]), gzip.compress(whole[:len(whole) // 2]),
                        packed[:-8] + bytes(4) + packed[-4:]):
            path = self.file_of("run.ppk", content)
            alone = self.summarize(path)
            self.assertEqual(alone.damage(), {"run.ppk": "cut"})
            self.assert_identical(alone, self.summarize(path, processes=3))


class Writing(TauCase):
    def convert(self, source, to, *options, processes=1):
        self.rankfold("convert", source, "--to", to, "-o", OUTPUTS[to], "--force", *options,
                      processes=processes)
        return self.tmp / OUTPUTS[to]

    def test_every_kind_of_tree_survives(self):
        for run in [MULTI, DEMO] + [FIXTURES / name for name in (
                "profile-callpath-depth2-8r", "profile-odd-names-2r", "profile-sampling-2r",
                "profile-threads-4r", "overhead-flat", "overhead-throttled")]:
            original = self.summarize(run)
            for to in OUTPUTS:
                with self.subTest(run=run.name, to=to):
                    copy = self.summarize(self.convert(run, to), "--strict")
                    self.assert_same_values(copy, original)
                    self.assertEqual(list(copy["locations/host"]), list(original["locations/host"]))

    def test_metadata_groups_and_user_events_survive(self):
        original = self.summarize(MULTI)
        for to in OUTPUTS:
            copy = self.summarize(self.convert(MULTI, to))
            self.assertEqual(settings(copy), settings(original))
            self.assertEqual(list(copy["regions/group"]), list(original["regions/group"]))
            self.assertEqual(counters(copy), counters(original))
            self.assert_close(*(dict(enumerate(run["counters/std"])) for run in (copy, original)))

    def test_the_bytes_do_not_depend_on_the_process_count(self):
        def content(path):
            return {file: file.read_bytes() for file in [path, *path.rglob("*")] if file.is_file()}

        for to in OUTPUTS:
            self.assertEqual(content(self.convert(MULTI, to)),
                             content(self.convert(MULTI, to, processes=5)))

    def test_only_a_gz_name_compresses_xml(self):
        self.rankfold("convert", MULTI, "--to", "tau-xml", "-o", "plain.xml")
        self.assertEqual(gzip.decompress(self.convert(MULTI, "tau-xml").read_bytes()),
                         (self.tmp / "plain.xml").read_bytes())

    def test_correction_and_damage_stay_marked(self):
        for to in OUTPUTS:
            corrected = self.convert(FIXTURES / "overhead-callpath", to, "--overhead", "2us,1us")
            self.assertEqual(self.summarize(corrected).attrs["overhead_method"], "compensated")
            killed = self.summarize(self.convert(FIXTURES / "trace-killed-4r", to))
            self.assertFalse(killed["locations/complete"].any())

    def profile_of(self, *rows):
        lines = [f'"{name}" {numbers} 0 GROUP="{"TAU_CALLPATH" if "=>" in name else ""}"\n'
                 for name, numbers in rows]
        text = f"{len(rows)} templated_functions\n# \n{''.join(lines)}0 aggregates\n"
        return self.file_of("profile.0.0.0", text.encode())

    def test_a_root_that_is_also_a_callee_keeps_its_own_part(self):
        text = self.convert(self.profile_of(("a", "1 0 1 1")), "tau-profile") / "profile.0.0.0"
        heading = text.read_text().splitlines()[1].replace(">flat<", ">exact<")
        run = self.profile_of(("a", "1 1 10 15"), ("b", "2 1 12 15"), ("c", "3 0 7 7"),
                              ("a => b", "1 0 5 5"), ("b => c", "1 0 3 3"))
        run.write_text(run.read_text().replace("# ", heading, 1))
        self.assert_close(self.summarize(run).entries("tree"), {
            (0, 0, "a"): (1, 15e-6, 10e-6), (0, 0, "a => b"): (1, 5e-6, 5e-6),
            (0, 0, "b"): (1, 10e-6, 7e-6), (0, 0, "b => c"): (1, 3e-6, 3e-6),
            (0, 0, "c"): (2, 4e-6, 4e-6)}, 1e-15)

    def test_ppk_spells_names_as_java_does(self):
        packed = self.convert(self.profile_of(("é😀", "1 0 1 1")), "ppk")
        self.assertIn(b"\0\x08\xc3\xa9\xed\xa0\xbd\xed\xb8\x80",
                      gzip.decompress(packed.read_bytes()))
        self.assertEqual(list(self.summarize(packed)["regions/name"]), ["é😀"])

    def test_a_name_too_long_for_ppk_leaves_no_file(self):
        run = self.profile_of(("x" * 65536, "1 0 1 1"))
        done = self.rankfold("convert", run, "--to", "ppk", "-o", "out.ppk", status=1)
        self.assertIn("out.ppk: ppk cannot hold", done.stderr)
        self.assertEqual(list(self.tmp.iterdir()), [run])
