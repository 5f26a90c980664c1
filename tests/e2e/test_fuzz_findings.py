"""Replays each input with which the fuzzer once found a fault: fuzz/findings/TARGET/NAME[.gz]."""
from fault_targets import FINDINGS, TARGETS, complaint_about, run_capped
from support import Case


class FuzzFindings(Case):
    def test_each_is_read_or_refused(self):
        targets = {target.name: target for target in TARGETS}
        names = sorted(folder.name for folder in FINDINGS.iterdir())
        self.assertTrue(names)
        for target in map(targets.__getitem__, names):
            for name, content in target.findings().items():
                with self.subTest(f"{target.name}/{name}"):
                    folder = self.tmp / target.name / name
                    target.prepare(folder).write_bytes(content)
                    self.assertIsNone(complaint_about(run_capped(target.command.split(), folder)))
