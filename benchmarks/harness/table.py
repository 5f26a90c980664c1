"""Results as a Markdown table, with a row for each peer of each case."""

from harness.case import Peer
from harness.measure import Result

HEADINGS = [
    "case",
    "rankfold",
    "peer",
    "peer's time",
    "speed-up",
    "target",
    "bare read",
    "rankfold / read",
    "peak memory",
    "limit",
]
ABSENT = "-"
MEGABYTE = 1e6


def format_seconds(seconds: float) -> str:
    return f"{seconds:.3f} s" if seconds < 1 else f"{seconds:.2f} s"


def with_verdict(target: str, met: bool | None) -> str:
    if met is None:
        return target
    return f"{target}, {'met' if met else 'MISSED'}"


def peer_cells(result: Result, peer: Peer, judge: bool) -> list[str]:
    seconds = result.peer_seconds.get(peer.name)
    speedup = None
    if seconds is not None and result.rankfold is not None:
        speedup = seconds / result.rankfold.seconds
    target = ABSENT
    if peer.speedup is not None:
        met = speedup >= peer.speedup if judge and speedup is not None else None
        target = with_verdict(f"{peer.speedup:g}x", met)
    return [
        peer.name,
        "skipped" if seconds is None else format_seconds(seconds),
        ABSENT if speedup is None else f"{speedup:.2f}x",
        target,
    ]


def read_cells(result: Result) -> list[str]:
    ratio = ABSENT
    if result.rankfold is not None:
        ratio = f"{result.rankfold.seconds / result.read_seconds:.1f}x"
    return [format_seconds(result.read_seconds), ratio]


def memory_cells(result: Result, judge: bool) -> list[str]:
    peak = None if result.rankfold is None else result.rankfold.peak_bytes / MEGABYTE
    limit = ABSENT
    if result.case.memory_mb is not None:
        met = peak < result.case.memory_mb if judge and peak is not None else None
        limit = with_verdict(f"{result.case.memory_mb} MB", met)
    return [ABSENT if peak is None else f"{peak:.0f} MB", limit]


def case_rows(result: Result, judge: bool) -> list[list[str]]:
    seconds = ABSENT if result.rankfold is None else format_seconds(result.rankfold.seconds)
    peers = [peer_cells(result, peer, judge) for peer in result.case.peers] or [[ABSENT] * 4]
    return [
        [result.case.name, seconds, *cells, *read_cells(result), *memory_cells(result, judge)]
        for cells in peers
    ]


def format_table(results: list[Result], judge: bool) -> str:
    """With `judge`, each target is marked as met or missed."""
    rows = [row for result in results for row in case_rows(result, judge)]
    widths = [max(map(len, column)) for column in zip(HEADINGS, *rows)]
    rule = ["-" * width for width in widths]
    return "\n".join(
        "| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths)) + " |"
        for row in [HEADINGS, rule, *rows]
    )
