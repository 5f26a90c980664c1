"""From per-rank TAU traces to one tau.trc."""

from harness.case import Case, Input, Peer, Rankfold, Shell

MERGE = Rankfold("merge {input} -o tau.trc --force --quiet")
TRACE = {"ranks": 16, "records": 20_000_000, "paths": 1500}

CASES = [
    Case(
        name="merge-16",
        title="Merge a TAU trace: 16 ranks, 20M records",
        input=Input("tau-trace", TRACE, scaled="records"),
        command=MERGE,
        peers=(
            Peer(
                "tau_merge",
                Shell("tau_merge tautrace.*.trc tau.trc", needs=("tau_merge",)),
                speedup=3,
            ),
        ),
        memory_mb=200,
    ),
    Case(
        name="merge-1024",
        title="Merge a TAU trace: 1,024 ranks, 20M records",
        input=Input("tau-trace", {**TRACE, "ranks": 1024}, scaled="records"),
        command=MERGE,
        peers=(
            Peer(
                "tau_treemerge.pl",
                Shell("tau_treemerge.pl", needs=("tau_treemerge.pl", "tau_merge")),
                speedup=15,
            ),
        ),
        memory_mb=200,
    ),
]
