"""Writes made-up HPCToolkit databases of format 4."""
import struct
from collections import Counter

ID_NAMES = ["SUMMARY", "NODE", "RANK", "THREAD", "GPUDEVICE", "GPUCONTEXT", "GPUSTREAM", "CORE"]
LOOP = "loop"
PRUNED_CONTEXT = 10**6


class File:
    def __init__(self, tag, sections):
        self.data = bytearray(b"HPCTOOLKIT" + tag + b"\4\0" + bytes(16 * sections))

    def add(self, data):
        self.data += bytes(-len(self.data) % 8) + data
        return len(self.data) - len(data)

    def text(self, text):
        return self.add(text.encode() + b"\0")

    def section(self, number, data):
        struct.pack_into("<QQ", self.data, 16 + 16 * number, len(data), self.add(data))


def contexts_of(threads):
    """Path -> id, for all paths and the starts of them."""
    paths = {path[:depth + 1]: None for _, values in threads for path in values
             for depth in range(len(path))}
    return {path: number + 1 for number, path in enumerate(paths)}


def context_body(file, frame):
    """A frame is LOOP, a name, (name, module), (name, module, call site) or (offset, module)."""
    if frame == LOOP:
        return struct.pack("<BBBB8x", 0, 0, 1, 0)
    name, module = (frame, "/bin/app") if isinstance(frame, str) else frame[:2]
    module = file.add(struct.pack("<8xQ", file.text(module)))
    if isinstance(name, int):
        return struct.pack("<BBBB8xQQ", 4, 1, 3, 2, module, name)
    function = file.add(struct.pack("<QQQQI4x", file.text(name), module, 0, 0, 0))
    return struct.pack("<BBBB8xQ", 1, 1, 0, 1, function)


def meta_db(metrics, contexts):
    file = File(b"meta", 8)
    file.section(0, struct.pack("<QQ", file.text("app"), file.text("")))
    names = file.add(b"".join(struct.pack("<Q", file.text(name)) for name in ID_NAMES))
    file.section(1, struct.pack("<QB", names, len(ID_NAMES)))
    scopes = [file.add(struct.pack("<QB7x", file.text(name), kind))
              for name, kind in (("point", 1), ("execution", 2))]
    table = b"".join(
        struct.pack("<QQ8xH6x", file.text(name), file.add(b"".join(
            struct.pack("<QH6x", scope, 2 * number + place)
            for place, scope in enumerate(scopes))), 2)
        for number, name in enumerate(metrics))
    file.section(2, struct.pack("<QIBB", file.add(table), len(metrics), 32, 16))

    below = {}
    for path in sorted(contexts, key=len, reverse=True):
        children = below.get(path, b"")
        body = (context_body(file, path[-1]) if len(path) > 1
                else struct.pack("<4xQ", file.text(path[0])))
        head = struct.pack("<QQI", len(children), file.add(children), contexts[path])
        below[path[:-1]] = below.get(path[:-1], b"") + head + body
    file.section(3, struct.pack("<QHB", file.add(below[()]), len(below[()]) // 32, 32))
    return bytes(file.data) + b"_meta.db"


def block_of(file, metrics, contexts, exclusive):
    cells = Counter()
    for path, values in exclusive.items():
        for metric, value in (values if isinstance(values, dict) else {metrics[0]: values}).items():
            number = 2 * metrics.index(metric)
            cells[PRUNED_CONTEXT, number] += value
            for context in [0, *(contexts[path[:depth + 1]] for depth in range(len(path)))]:
                cells[context, number + 1] += value
    keys = sorted(cells)
    starts = {context: at for at, (context, _) in reversed(list(enumerate(keys)))}
    values = file.add(b"".join(struct.pack("<Hd", key[1], cells[key]) for key in keys))
    index = file.add(b"".join(struct.pack("<IQ", *item) for item in sorted(starts.items())))
    return struct.pack("<QQI4xQ", len(keys), values, len(starts), index)


def profile_db(metrics, contexts, threads):
    file = File(b"prof", 2)
    table = len(file.data) + 16
    file.section(0, struct.pack("<QIB3x", table, len(threads) + 1, 48)
                 + struct.pack("<40xI4x", 1) + bytes(48 * len(threads)))
    tuples = [struct.pack("<H6x", len(ids)) + b"".join(
        struct.pack("<B3xIQ", ID_NAMES.index(kind), value, 0xA0 + value)
        for kind, value in ids.items()) for ids, _ in threads]
    at = len(file.data)
    file.section(1, b"".join(tuples))
    for number, (_, exclusive) in enumerate(threads, 1):
        entry = block_of(file, metrics, contexts, exclusive) + struct.pack("<Q", at)
        file.data[table + 48 * number:table + 48 * number + len(entry)] = entry
        at += len(tuples[number - 1])
    return bytes(file.data) + b"_prof.db"


def write_database(folder, threads, metrics=("REALTIME (sec)",)):
    """A thread is its identifiers and {path: exclusive value of the first metric, or a dict}."""
    contexts = contexts_of(threads)
    folder.mkdir(exist_ok=True)
    (folder / "meta.db").write_bytes(meta_db(metrics, contexts))
    (folder / "profile.db").write_bytes(profile_db(metrics, contexts, threads))
    return folder


MAIN = ("main thread", "main")
WORKER = ("application thread", ("__kmp_launch_thread [libomp.so]", "/lib/libomp.so"))
BODY = "solve [clone ._omp_fn.0]"
RECEIVE = (("PMPI_Recv [libmpi.so.12]", "/lib/libmpi.so.12"), ("memcpy", "/lib/libc.so.6"))


def hybrid_run(folder):
    """Two ranks of 10 s, in no order. Each has a worker, and rank 0 an idle helper and a stream."""
    def master(work):
        return {(*MAIN, BODY, LOOP): work - 0.005, MAIN: 0.005, (*MAIN, *RECEIVE): 10 - work}

    worker = {(*WORKER, BODY): 4, (*WORKER, "<omp barrier wait>"): 4, (*WORKER, "<omp idle>"): 2}
    return write_database(folder, [
        ({"NODE": 1, "RANK": 1, "THREAD": 1}, worker),
        ({"NODE": 0, "RANK": 0, "GPUCONTEXT": 1, "GPUSTREAM": 7}, {}),
        ({"NODE": 0, "RANK": 0, "THREAD": 5}, worker),
        ({"NODE": 0, "RANK": 0, "THREAD": 2}, {}),
        ({"NODE": 0, "RANK": 0, "THREAD": 0}, master(8)),
        ({"NODE": 1, "RANK": 1, "THREAD": 0}, master(4)),
    ], ["REALTIME (sec)", "GKER (sec)"])
