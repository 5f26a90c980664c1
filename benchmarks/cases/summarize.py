"""From per-rank files to an HDF5 summary."""

from harness.case import Case, Input, Peer, Rankfold, Shell

SUMMARIZE = Rankfold("summarize {input} -o summary.h5 --force --quiet")
PROFILE_ONLY = Rankfold(f"{SUMMARIZE.arguments} --no-waits")  # for peers that find no waits
TRACE = {"ranks": 16, "records": 20_000_000, "paths": 1500}

CASES = [
    Case(
        name="summarize-tau-trace",
        title="TAU trace: 16 ranks, 20M records, 1,500 call paths",
        input=Input("tau-trace", TRACE, scaled="records"),
        command=PROFILE_ONLY,
        peers=(
            Peer(
                "tau_merge + trace2profile",
                Shell(
                    "tau_merge tautrace.*.trc tau.trc; trace2profile tau.trc tau.edf",
                    needs=("tau_merge", "trace2profile"),
                ),
                speedup=33,
            ),
        ),
        with_waits=SUMMARIZE,
        memory_mb=100,
    ),
    Case(
        name="summarize-tau-profile",
        title="TAU profiles: 4,096 ranks, 2,000 call paths, 1.8 GB",
        input=Input("tau-profile", {"ranks": 4096, "paths": 2000}, scaled="ranks"),
        command=SUMMARIZE,
        peers=(Peer("pprof -s", Shell("pprof -s", needs=("pprof",)), speedup=25),),
        memory_mb=500,
    ),
    Case(
        name="summarize-otf2",
        title="OTF2: 16 locations, 20M events, 1,500 call paths",
        input=Input("otf2", TRACE, scaled="records"),
        command=PROFILE_ONLY,
        peers=(
            Peer(
                "empty libotf2 loop",
                Shell("otf2-empty-loop traces.otf2", needs=("otf2-empty-loop",)),
                speedup=1,
            ),
            Peer(
                "otf-profiler",
                Shell("otf-profiler -i traces.otf2 --json", needs=("otf-profiler",)),
                speedup=5,
            ),
        ),
        with_waits=SUMMARIZE,
    ),
    Case(
        name="summarize-many-profiles",
        title="TAU profiles: 100,000 ranks, 60 call paths, on one process",
        input=Input("tau-profile", {"ranks": 100_000, "paths": 60}, scaled="ranks"),
        command=Rankfold(SUMMARIZE.arguments, processes=1),
        memory_mb=400,
        default=False,
    ),
    Case(
        name="summarize-tau-trace-long",
        title="TAU trace: ten times the records in the same memory, 4.8 GB",
        input=Input("tau-trace", {**TRACE, "records": 200_000_000}, scaled="records"),
        command=SUMMARIZE,
        memory_mb=200,
        default=False,
    ),
]
