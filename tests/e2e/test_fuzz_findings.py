"""Replays each input with which the fuzzer once found a fault: fuzz/findings/TARGET/NAME[.gz]."""
import gzip

from fault_targets import TARGETS, complaint_about, run_capped
from support import ROOT, Case


class FuzzFindings(Case):
    def test_each_is_read_or_refused(self):
        targets = {target.name: target for target in TARGETS}
        findings = sorted((ROOT / "tests/fuzz/findings").glob("*/*"))
        self.assertTrue(findings)
        for number, finding in enumerate(findings):
            with self.subTest(f"{finding.parent.name}/{finding.name}"):
                target = targets[finding.parent.name]
                folder = self.tmp / str(number)
                content = finding.read_bytes()
                target.prepare(folder).write_bytes(
                    gzip.decompress(content) if finding.suffix == ".gz" else content)
                self.assertIsNone(complaint_about(run_capped(target.command.split(), folder)))
