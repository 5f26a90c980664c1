"""From per-rank profiles to one packed file."""

from harness.case import Case, Input, Peer, Rankfold, Shell

CASES = [
    Case(
        name="convert-ppk",
        title="TAU profiles to ppk: 4,096 ranks, 2,000 call paths, 1.8 GB",
        input=Input("tau-profile", {"ranks": 4096, "paths": 2000}, scaled="ranks"),
        command=Rankfold("convert {input} --to ppk -o run.ppk --force --quiet"),
        peers=(
            Peer(
                "paraprof --pack",
                Shell("paraprof --pack run.ppk && test -s run.ppk", needs=("paraprof",)),
                speedup=10,
            ),
        ),
        memory_mb=1000,
    ),
]
