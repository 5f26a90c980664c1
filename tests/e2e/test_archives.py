"""Runs that come as tar archives."""
import gzip
import io
import tarfile

from support import DEMO, FIXTURES, Case

RUN = FIXTURES / "profile-multimetric-4r"
PROFILE = (FIXTURES / "overhead-flat/profile.0.0.0").read_bytes()


def member(name, **fields):
    info = tarfile.TarInfo(name)
    for field, value in fields.items():
        setattr(info, field, value)
    return info


class Archives(Case):
    def setUp(self):
        super().setUp()
        self.scratch = self.tmp / "scratch"
        self.scratch.mkdir()

    def rankfold(self, *words, **options):
        options.setdefault("env", {"TMPDIR": str(self.scratch)})
        done = super().rankfold(*words, **options)
        self.assertEqual(list(self.tmp.rglob("*rankfold-unpacked*")), [])
        self.assertNotIn("rankfold-unpacked", done.stdout + done.stderr)
        return done

    def pack(self, folder, name="run.tgz", top="results/run"):
        with tarfile.open(self.tmp / name, "w" if name.endswith(".tar") else "w:gz") as tar:
            tar.add(folder, top)
        return name

    def pack_members(self, *members):
        """Each regular file holds a profile."""
        with tarfile.open(self.tmp / "run.tgz", "w:gz") as tar:
            for info in members:
                info.size = len(PROFILE) if info.isreg() else 0
                tar.addfile(info, io.BytesIO(PROFILE))
        return "run.tgz"

    def test_an_archive_reads_as_its_directory(self):
        for folder, name, top in [(RUN, "run.tgz", "results/run"), (DEMO, "run.tar.gz", "."),
                                  (FIXTURES / "otf2-native-8r", "run.tar", "run"),
                                  (RUN, "download", "/absolute")]:
            with self.subTest(name):
                self.assert_identical(self.summarize(self.pack(folder, name, top), "--strict"),
                                      self.summarize(folder), ignore=["inputs"])

    def test_inputs_are_named_after_the_archive_at_any_process_count(self):
        alone = self.summarize(self.pack(RUN))
        self.assertIn("run.tgz/results/run/MULTI__TIME/profile.3.0.0", alone["inputs/path"])
        self.assertEqual(alone.attrs["run_name"], "run.tgz")
        self.assert_identical(alone, self.summarize("run.tgz", processes=3))

    def test_another_place_is_found_if_the_temporary_directory_is_unusable(self):
        summary = self.summarize(self.pack(RUN), env={"TMPDIR": str(self.tmp / "absent")})
        self.assertEqual(summary.attrs["ranks"], 4)

    def test_a_member_cannot_climb_out(self):
        escape = "../../../escaped"
        for bad in [member(escape), member("copy", type=tarfile.LNKTYPE, linkname=escape)]:
            archive = self.pack_members(member("profile.0.0.0"), bad)
            self.assertIn("points outside", self.rankfold("info", archive, status=1).stderr)
            self.assertEqual(list(self.tmp.rglob("escaped")), [])

    def test_absolute_names_and_symbolic_links_lead_nowhere(self):
        archive = self.pack_members(
            member("profile.0.0.0"), member("door", type=tarfile.SYMTYPE, linkname=str(self.tmp)),
            member("door/escaped"), member(str(self.tmp / "escaped")))
        self.assertIn("skipped 1 link", self.summarize(archive).stderr)
        self.assertEqual(list(self.tmp.rglob("escaped")), [])

    def test_hard_links_are_files(self):
        archive = self.pack_members(
            member("profile.0.0.0"),
            member("profile.1.0.0", type=tarfile.LNKTYPE, linkname="profile.0.0.0"))
        self.assertEqual(self.summarize(archive, "--strict").attrs["ranks"], 2)

    def test_the_unpacked_size_is_limited(self):
        (self.tmp / "run.tgz").write_bytes(gzip.compress(member("big", size=10**9).tobuf()))
        self.assertIn("would unpack to over", self.rankfold("info", "run.tgz", status=1).stderr)

    def test_damage_is_salvaged_and_listed(self):
        whole = (self.tmp / self.pack(DEMO)).read_bytes()
        wrong_checksum = whole[:-8] + bytes([whole[-8] ^ 1]) + whole[-7:]
        for content in [whole[:len(whole) * 9 // 10], wrong_checksum]:
            (self.tmp / "run.tgz").write_bytes(content)
            summary = self.summarize("run.tgz")
            self.assertEqual(summary.damage()["run.tgz"], "cut")
            self.assertEqual(summary.attrs["complete"], 0)
            self.rankfold("show", "run.tgz", "--strict", status=1)

    def test_errors_name_the_archive(self):
        (self.tmp / "notes").mkdir()
        (self.tmp / "notes/todo").write_text("nothing")
        self.assertIn("run.tgz/results/run: holds no profile",
                      self.rankfold("info", self.pack(self.tmp / "notes"), status=1).stderr)
        (self.tmp / "junk.tgz").write_text("not an archive\n" * 100)
        self.assertIn("junk.tgz: the tar stream",
                      self.rankfold("info", "junk.tgz", status=1).stderr)

    def test_the_archive_is_not_overwritten(self):
        (self.tmp / self.pack(RUN)).rename(self.tmp / "packed")
        done = self.rankfold("summarize", "packed", "-o", "packed", "--force", status=1)
        self.assertIn("would destroy the input", done.stderr)
