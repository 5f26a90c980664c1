"""Simulates data-parallel training, and writes it as PyTorch's traces. Times are microseconds."""
import random
from collections import Counter

from kineto_traces import PID, call, kernel, launch, write

ALL_REDUCE = "ncclDevKernel_AllReduce_Sum_f32_RING_LL"
TRANSFER = 100


class Training:
    """Each step loads a batch, launches a kernel and a collective, and waits for the GPU.

    `load` and `gemm` give a duration by rank and step. `waits` has the true waiting by rank and
    cause. With `gloo`, all happens on the host.
    """

    def __init__(self, seed, ranks=4, steps=12, load=lambda rank, step: 100,
                 gemm=lambda rank, step: 5000, transfer=TRANSFER, groups=None, is_named=True,
                 gloo=False, collective=ALL_REDUCE):
        self.random = random.Random(seed)
        self.groups = groups or {"0": list(range(ranks))}
        self.is_named, self.gloo, self.collective = is_named, gloo, collective
        self.events = [[] for _ in range(ranks)]
        self.waits = Counter()
        now = [0] * ranks
        for step in range(steps):
            ready = [self.work(rank, step, now[rank], load(rank, step), gemm(rank, step))
                     for rank in range(ranks)]
            for name, members in self.groups.items():
                last = max(members, key=lambda rank, ready=ready: (ready[rank], -rank))
                for rank in members:
                    self.waits[rank, last] += ready[last] - ready[rank]
                    now[rank] = self.finish(rank, step, name, now[rank], ready[rank],
                                            ready[last] + transfer)
        self.waits = +self.waits

    def work(self, rank, step, start, load, gemm):
        loaded = start + load
        gemm += self.random.randrange(40)
        self.events[rank] += [call("load_batch", start, load, "user_annotation"),
                              call("aten::mm", loaded, gemm if self.gloo else 20)]
        if not self.gloo:
            self.events[rank] += [
                launch(loaded + 5, 5, 2 * step), launch(loaded + 22, 5, 2 * step + 1),
                kernel("gemm", loaded + 10, gemm, 2 * step),
                call("cudaStreamSynchronize", loaded + 30, gemm - 30, "cuda_runtime")]
        return loaded + gemm + 10

    def finish(self, rank, step, group, start, ready, end):
        args = {"Process Group Name": group, "Process Group Ranks": str(self.groups[group])}
        self.events[rank] += [
            call("gloo:all_reduce", ready, end - ready, "user_annotation", tid=PID + 1 + step % 2)
            if self.gloo else kernel(self.collective, ready, end - ready, 2 * step + 1, stream=20,
                                     **(args if self.is_named else {})),
            call(f"ProfilerStep#{step + 3}", start, end - start, "user_annotation")]
        return end

    def write(self, folder, hosts=None, skews=None):
        """`skews` has how far each rank's clock is ahead."""
        for rank, events in enumerate(self.events):
            groups = {name: members for name, members in self.groups.items()
                      if self.is_named and rank in members}
            skew = skews[rank] if skews else 0
            write(folder / f"rank{rank}.json",
                  [event | {"ts": event["ts"] + skew} for event in events],
                  rank=rank, size=len(self.events), groups=groups,
                  **({"host_name": hosts[rank]} if hosts else {}))
        return folder
