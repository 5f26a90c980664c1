"""Times the commands of one case."""

import shlex
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path

from harness.bench import Bench, Sample, note
from harness.case import Case, Peer, Rankfold, Shell

WARMED_BYTES = 1 << 30


@dataclass
class Result:
    """For each command of a case, a sample from every round."""

    case: Case
    read: list[Sample] = field(default_factory=list)
    rankfold: list[Sample] = field(default_factory=list)
    with_waits: list[Sample] = field(default_factory=list)
    peers: dict[str, list[Sample]] = field(default_factory=dict)  # skipped peers are absent


def time_rankfold(bench: Bench, command: Rankfold, source: Path, scratch: Path) -> Sample:
    peaks = scratch / "peak-memory.log"
    launcher = ["mpirun", "-n", str(command.processes or bench.processes)]
    launcher += [str(bench.tools / "peak-memory"), str(peaks)]
    arguments = [word.replace("{input}", str(source)) for word in shlex.split(command.arguments)]
    sample = bench.run([*launcher, str(bench.rankfold), *arguments], scratch)
    return replace(sample, peak_bytes=1024 * max(map(int, peaks.read_text().split())))


def time_shell(bench: Bench, command: Shell, source: Path, scratch: Path) -> Sample:
    # TAU's tools read and write the current directory; links keep their output out of the input.
    for entry in source.iterdir():
        (scratch / entry.name).symlink_to(entry)
    return bench.run(["sh", "-e", "-c", command.script], scratch)


def warm_free_memory() -> None:
    """A virtual machine hands idle memory back to its host, and then the first command to use it
    pays for it, but not the next. So every command starts just after memory was used and freed."""
    block = b"x" * WARMED_BYTES
    del block


def time_command(bench: Bench, command: Rankfold | Shell, source: Path) -> Sample:
    warm_free_memory()
    with tempfile.TemporaryDirectory(prefix="scratch-", dir=bench.work) as scratch:
        if isinstance(command, Rankfold):
            return time_rankfold(bench, command, source, Path(scratch))
        return time_shell(bench, command, source, Path(scratch))


def usable_peers(bench: Bench, case: Case, peers_only: bool) -> list[Peer]:
    usable = []
    for peer in case.peers:
        if isinstance(peer.command, Rankfold):
            if not peers_only:
                usable.append(peer)
        elif missing := [program for program in peer.command.needs if not bench.has(program)]:
            note(f"{case.name}: skipping {peer.name}; not on PATH: {', '.join(missing)}")
        else:
            usable.append(peer)
    return usable


def measure(bench: Bench, case: Case, source: Path, repeat: int, peers_only: bool) -> Result:
    """The commands take turns, so that a busy spell of the machine falls on all of them."""
    peers = usable_peers(bench, case, peers_only)
    result = Result(case)
    bare_read = ["bare-read", str(source)]
    bench.run(bare_read, bench.work)  # fills the page cache
    for turn in range(1, repeat + 1):
        note(f"{case.name}: round {turn} of {repeat}")
        result.read.append(bench.run(bare_read, bench.work))
        if not peers_only:
            result.rankfold.append(time_command(bench, case.command, source))
        if not peers_only and case.with_waits:
            result.with_waits.append(time_command(bench, case.with_waits, source))
        for peer in peers:
            sample = time_command(bench, peer.command, source)
            result.peers.setdefault(peer.name, []).append(sample)
    return result
