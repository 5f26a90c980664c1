"""The limits of docs/limits.md: up to them a run is read, and past them it is refused."""
import gzip
import io
import shutil
import tarfile

from fault_targets import TARGETS, complaint_about, run_capped
from support import FIXTURES, Case
from tau_files import timer, write_rank

MILLION = 10**6


def bomb(start):
    """Unpacks to 10 GB. A gzip file may be a row of streams, which makes this cheap."""
    return gzip.compress(start) + gzip.compress(b"x" * (10 * MILLION)) * 1000


class Limits(Case):
    def messages(self, *words):
        done = run_capped(words, self.tmp)
        self.assertIsNone(complaint_about(done))
        return done.stderr

    def test_gzip_that_unpacks_too_far(self):
        for name, start in [
            ("profile.0.0.0", b"1 templated_functions\n"),
            ("stacks.folded", b"main;solve 1\n" * 2000),
            ("profile.cubex", b""),
        ]:
            with self.subTest(name):
                (self.tmp / name).write_bytes(bomb(start)[:MILLION])
                self.assertRegex(self.messages("show", name), f"{name}.*over 200 times its size")

    def test_a_cube_anchor_that_unpacks_too_far(self):
        packed = io.BytesIO()
        with gzip.open(packed, "wb", compresslevel=3) as anchor:
            for _ in range(300):
                anchor.write(bytes(MILLION))
        member = tarfile.TarInfo("anchor.xml")
        member.size = packed.tell()
        packed.seek(0)
        with tarfile.open(self.tmp / "a.cubex", "w", format=tarfile.USTAR_FORMAT) as tar:
            tar.addfile(member, packed)
        self.assertIn("over 200 times its size", self.messages("show", "a.cubex"))

    def test_the_length_of_a_name(self):
        for length, status in [(MILLION, 0), (MILLION + 1, 1)]:
            (self.tmp / "a.folded").write_text(f"main;f 1\nmain;{'x' * length} 1\n")
            write_rank(self.tmp / "run", 0, {1: timer("x" * length)}, [(1, 1, 10), (1, -1, 20)])
            for words in [("show", "a.folded"), ("dump", "run")]:
                done = self.rankfold(*words, status=status)
                self.assertEqual("name has over 1000000 bytes" in done.stderr, status == 1)

    def test_the_depth_of_calls(self):
        (self.tmp / "a.folded").write_text("main;f 1\n" + "f;" * MILLION + "f 1\n")
        self.assertIn("a.folded: calls are nested over", self.messages("show", "a.folded"))
        write_rank(self.tmp / "run", 0, {1: timer("f")}, [(1, 1, 10)] * (MILLION + 50_000))
        self.assertIn(".trc: calls are nested over", self.messages("show", "run"))

    def test_the_numbers_of_ranks(self):
        for rank, status in [(2**24 - 1, 0), (2**24, 1)]:
            for name in ("prof_raw", "funcs_prof_raw"):
                shutil.copy(FIXTURES / f"openmdao1-recursion/{name}.0", self.tmp / f"{name}.{rank}")
            done = self.rankfold("show", ".", status=status, processes=2)
            self.assertEqual("ranks end at 16777215" in done.stderr, status == 1)

    def test_the_ranks_in_a_communicator(self):
        target = next(target for target in TARGETS if target.name == "otf2-definitions")
        target.prepare(self.tmp / "run").write_bytes(target.findings()["huge-member.gz"])
        self.assertIn("has rank 2147483647",
                      self.messages("convert", "run", "--to", "otf2", "-o", "out"))
