"""Includes point one way, as docs/architecture.md says."""
import re
import unittest

from support import ROOT

LAYERS = [{"base"}, {"model"}, {"parallel"}, {"formats", "analysis"}, {"pipeline"},
          {"report", "store", "record"}, {"cli"}]
HEIGHT = {folder: height for height, folders in enumerate(LAYERS) for folder in folders}


def includes():
    """Pairs of a source and a header that it includes, each as the parts of its path."""
    for path in (ROOT / "src").rglob("*.[ch]"):
        for header in re.findall(r'^#include ["<](.+)[">]', path.read_text(), re.MULTILINE):
            yield path.relative_to(ROOT / "src").parts, tuple(header.split("/"))


class Layers(unittest.TestCase):
    def test_a_folder_includes_only_lower_ones(self):
        self.assertEqual([(source, header) for source, header in includes()
                          if header[0] != source[0]
                          and HEIGHT.get(header[0], -1) >= HEIGHT[source[0]]], [])

    def test_only_parallel_knows_mpi(self):
        self.assertEqual({source[0] for source, header in includes() if header == ("mpi.h",)},
                         {"parallel"})

    def test_only_the_formats_of_tau_build_on_another(self):
        pairs = {(source[1], header[1]) for source, header in includes()
                 if source[0] == header[0] == "formats" and len(source) > 2 and len(header) > 2
                 and header[1] not in (source[1], "common")}
        self.assertEqual(pairs, {("ppk", "tau_profile"), ("tau_xml", "tau_profile"),
                                 ("tau_trace", "tau_profile"), ("tau_merge", "tau_trace")})
