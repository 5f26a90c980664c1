"""One rule for line ends and encodings, whichever way a file is read."""
import gzip
import json
import random

from counter_support import CounterCase, metadata, values
from support import FIXTURES

STACKS = "main;größe 3\nmain;io 4\nmain 5\n"
BYTES_PER_READ = 1 << 17


def with_ends(text, seed):
    choice = random.Random(seed).choice
    # An empty line gets no LF, which would join a CR before it.
    return b"".join(line + choice([b"\r", b"\r\n", b"\n"][:3 if line else 2])
                    for line in text.splitlines())


class TextFiles(CounterCase):
    def values_of(self, name, content, **options):
        return values(self.summarize(self.write(name, content), "--strict", **options))

    def test_any_mix_of_line_ends(self):
        for seed, name in enumerate(["perf-script-variants/two-events.txt", "gnu-time/verbose.txt",
                                     "overhead-callpath/profile.0.0.0", "perf-stat/default.txt",
                                     "likwid-formatter/marker.csv"]):
            path = FIXTURES / name
            mixed = with_ends(path.read_bytes(), seed)
            for content in (mixed, gzip.compress(mixed)):
                with self.subTest(name):
                    self.assertEqual(self.values_of(path.name, content),
                                     self.values_of(path.name, path.read_bytes()))

    def test_a_file_that_is_streamed_and_one_that_is_loaded_whole(self):
        """Rank labels have a file loaded whole."""
        text = b"progress 50%\r" + STACKS.encode()
        labelled = b"".join(b"[1,0]<stdout>:" + line for line in text.splitlines(keepends=True))
        self.assertEqual(self.values_of("a.txt", labelled), self.values_of("a.txt", text))
        self.assertEqual(self.values_of("a.txt", text)[0, 0, "main", "samples"], 12)

    def test_a_line_end_at_the_end_of_a_read(self):
        for end in (b"\r", b"\r\n"):
            text = b"#" * (BYTES_PER_READ - 1) + end + b"main;f\n"
            summary = self.summarize(self.write("a.folded", text + STACKS.encode()))
            self.assertIn("line 2: ", summary.stderr)

    def test_latin_1_beside_utf_8(self):
        regions = {str(i): {"name": name, "cycles": "1"} for i, name in enumerate(["ONE", "τ"])}
        papi = json.dumps({"papi_version": "7", "cpu_info": "", "threads": {
            "0": {"regions": regions}}}, ensure_ascii=False, indent=1)
        for name, text in [("rank_000000.json", papi), ("a.folded", "τ;ONE 1\n")]:
            content = text.encode().replace(b"ONE", "größe".encode("latin-1"))
            self.assertEqual({key[2] for key in self.values_of(name, content)}, {"größe", "τ"})

    def test_latin_1_in_the_metadata_of_a_tau_profile(self):
        text = (FIXTURES / "overhead-callpath/profile.0.0.0").read_bytes().replace(
            b"<metadata>",
            b"<metadata><attribute><name>case</name><value>caf\xe9</value></attribute>")
        summary = self.summarize(self.write("profile.0.0.0", text), "--strict")
        self.assertEqual(list(metadata(summary, "case").values()), ["café"])

    def test_utf_16_is_refused_with_the_cause(self):
        for text in (STACKS, (FIXTURES / "gnu-time/verbose.txt").read_text()):
            done = self.rankfold("show", self.write("a.txt", text.encode("utf-16")), status=1)
            self.assertIn("text must be UTF-8", done.stderr)
