"""Includes point one way, as docs/architecture.md says."""
import re
import unittest

from support import ROOT

LAYERS = [{"base"}, {"io"}, {"comm", "model"}, {"analysis"}, {"formats"}, {"input", "command"},
          {"output"}, {"pipeline"}, {"batch", "report", "store", "record", "api"}, {"cli"}]
HEIGHT = {folder: height for height, folders in enumerate(LAYERS) for folder in folders}


def includes():
    """Pairs of a source and a header that it includes, each as the parts of its path."""
    for path in (ROOT / "src").rglob("*.[ch]"):
        for header in re.findall(r'^#include ["<](.+)[">]', path.read_text(), re.MULTILINE):
            yield path.relative_to(ROOT / "src").parts, tuple(header.split("/"))


def format_of(parts):
    """The folder of a format's file; TAU's formats count as one. None for any other file."""
    folders = parts[1:-1] if parts[0] == "formats" else ()
    if not folders or "common" in folders:
        return None
    return folders[:1] if folders[0] == "tau" else folders


class Layers(unittest.TestCase):
    def test_a_folder_includes_only_lower_ones(self):
        self.assertEqual([(source, header) for source, header in includes()
                          if header[0] != source[0]
                          and HEIGHT.get(header[0], -1) >= HEIGHT[source[0]]], [])

    def test_only_comm_knows_mpi(self):
        self.assertEqual({source[0] for source, header in includes() if header == ("mpi.h",)},
                         {"comm"})

    def test_no_format_builds_on_another(self):
        pairs = {(format_of(source), format_of(header)) for source, header in includes()}
        self.assertIn((("otf2",), ("otf2",)), pairs)
        self.assertEqual([pair for pair in pairs if all(pair) and pair[0] != pair[1]], [])
