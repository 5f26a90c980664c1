"""Go's pprof and speedscope's schema accept what is written for them. CI installs both."""
import json
import os
import re
import subprocess
from collections import Counter
from pathlib import Path

import jsonschema
from sample_answers import SampleCase, by_name
from support import DEMO, FIXTURES

PERF = FIXTURES / "perf-script-mpi4"


def pprof(*words):
    return subprocess.run(["go", "tool", "pprof", *words], capture_output=True, text=True,
                          check=True)


class Viewers(SampleCase):
    def test_pprof_shows_each_functions_samples(self):
        done = pprof("-top", "-nodefraction=0", "-sample_index=samples",
                     self.convert(PERF, to="pprof"))
        shown = Counter()
        for own, name in re.findall(r"^ *(\d+) +\S+% +\S+% +\d+ +\S+% +(.*)$", done.stdout,
                                    re.MULTILINE):
            shown[name] += int(own)
        self.assertEqual(+shown, by_name(self.summarize(PERF)))
        self.assertEqual(done.stderr, "")

    def test_pprof_can_choose_rank_0(self):
        done = pprof("-top", "-nodefraction=0", "-sample_index=samples", "-tagfocus=rank=^0$",
                     self.convert(PERF, to="pprof"))
        count = (PERF / "perf.0.txt").read_text().count("cpu-clock")
        self.assertIn(f"accounting for {count},", done.stdout)

    def test_speedscopes_schema(self):
        schema = json.loads(Path(os.environ["SPEEDSCOPE_SCHEMA"]).read_text())
        for run in [DEMO, PERF, FIXTURES / "oprofile-demo/details.xml",
                    FIXTURES / "profile-odd-names-2r"]:
            jsonschema.validate(json.loads(self.convert(run, to="speedscope").read_text()), schema)
