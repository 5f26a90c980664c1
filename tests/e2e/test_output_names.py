"""No output gets a name that lies about its compression."""
import gzip

from support import DEMO, Case


class OutputNames(Case):
    def test_a_name_that_would_lie_is_refused_with_a_true_one(self):
        for words, name, ending in [
            (["convert", "--to", "chrome"], "a.json", ".gz"),
            (["convert", "--to", "perfetto", "--compress"], "a.pftrace", ".gz"),
            (["convert", "--to", "folded"], "a.folded", ".GZ"),
            (["convert", "--to", "tau-xml"], "a.xml", ".zst"),
            (["convert", "--to", "tau-xml"], "a", ".tar.gz"),
            (["convert", "--to", "otf2"], "a", ".tgz"),
            (["summarize"], "a.h5", ".gz"),
            (["merge"], "a.trc", ".gz"),
            (["export"], "a", ".zip"),
        ]:
            with self.subTest(words):
                done = self.rankfold(*words, DEMO, "-o", name + ending, status=2)
                self.assertIn(f"name it {name},", done.stderr)
                self.assertEqual(list(self.tmp.iterdir()), [])

    def test_formats_that_write_gzip_take_its_ending(self):
        for kind in ["tau-xml", "pprof", "ppk"]:
            self.rankfold("convert", DEMO, "--to", kind, "-o", f"{kind}.gz")
            self.assertTrue(gzip.decompress((self.tmp / f"{kind}.gz").read_bytes()))
