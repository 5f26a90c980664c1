"""Small OTF2 archives of threads and messages, made to order. A tick is a millisecond."""
import _otf2 as lib

from otf2_archives import CHUNK_BYTES, LAYOUTS, NONE, encode_field, encode_file, frame

WORLD = 0
OPENMP = 3
ROLES = {"!$omp parallel": lib.REGION_ROLE_PARALLEL, "!$omp barrier": lib.REGION_ROLE_BARRIER,
         "!$omp implicit barrier": lib.REGION_ROLE_IMPLICIT_BARRIER,
         "!$omp critical": lib.REGION_ROLE_CRITICAL}

# OTF2 3.2's, which the library that the tests use cannot write, and one that no version has yet.
LATER_LAYOUTS = {"MpiProbe": (89, "riuU"), "MpiMrecv": (90, "UU"),
                 "MpiImrecvRequest": (91, "UU"), "MpiImrecv": (92, "UU"),
                 "Unheard": (120, "U")}


def call(name, start, end, *inside):
    return [(start, "Enter", name), *(step for part in inside for step in part),
            (end, "Leave", name)]


def in_team(team, start, end, *inside):
    return [(start, "ThreadTeamBegin", team), *(step for part in inside for step in part),
            (end, "ThreadTeamEnd", team)]


def forked(start, end, *inside):
    return [(start, "ThreadFork", OPENMP, 2), *(step for part in inside for step in part),
            (end, "ThreadJoin", OPENMP)]


def location_id(place):
    return place[1] << 32 | place[0]


def write_definitions(writer, places, regions, teams, duplicates=0):
    names = ["", "MPI_COMM_WORLD", *regions]
    ranks = sorted({rank for rank, _ in places})
    lib.GlobalDefWriter_WriteClockProperties(writer, 1000, 0, 10**9, 0)
    for number, name in enumerate(names):
        lib.GlobalDefWriter_WriteString(writer, number, name)
    lib.GlobalDefWriter_WriteSystemTreeNode(writer, 0, 0, 0, NONE)
    for rank in ranks:
        lib.GlobalDefWriter_WriteLocationGroup(
            writer, rank, 0, lib.LOCATION_GROUP_TYPE_PROCESS, 0, NONE)
    for place in places:
        lib.GlobalDefWriter_WriteLocation(
            writer, location_id(place), 0, lib.LOCATION_TYPE_CPU_THREAD, 0, place[0])
    for number, name in enumerate(regions):
        lib.GlobalDefWriter_WriteRegion(writer, number, names.index(name), 0, 0,
                                        ROLES.get(name, lib.REGION_ROLE_FUNCTION),
                                        lib.PARADIGM_OPENMP if name in ROLES else lib.PARADIGM_USER,
                                        0, 0, 0, 0)
    groups = [(lib.GROUP_TYPE_COMM_LOCATIONS, lib.PARADIGM_MPI, ranks),
              (lib.GROUP_TYPE_COMM_LOCATIONS, lib.PARADIGM_OPENMP, list(map(location_id, places))),
              (lib.GROUP_TYPE_COMM_GROUP, lib.PARADIGM_MPI, ranks)]
    groups += [(lib.GROUP_TYPE_COMM_GROUP, lib.PARADIGM_OPENMP, list(map(places.index, team)))
               for team in teams]
    for number, (kind, paradigm, members) in enumerate(groups):
        lib.GlobalDefWriter_WriteGroup(writer, number, 0, kind, paradigm, 0, members)
    for number in range(1 + len(teams)):
        lib.GlobalDefWriter_WriteComm(writer, number, int(number == WORLD), 2 + number, NONE, 0)
    for number in range(duplicates):
        lib.GlobalDefWriter_WriteComm(writer, 1 + len(teams) + number, 0, 2, WORLD, 0)


def encode(regions, time, name, *fields):
    kind, letters = (LAYOUTS | LATER_LAYOUTS)[name]
    if name in ("Enter", "Leave"):
        fields = [regions.index(fields[0])]
    content = b"".join(encode_field(*pair, "little") for pair in zip(letters, fields))
    return b"\x05" + time.to_bytes(8, "little") + frame(kind, content, "little")


def write_run(folder, scripts, teams=(), duplicates=0):
    """`scripts` maps (rank, thread) to steps: a time, a record's name and its fields.

    Each team lists its members' (rank, thread). The first team is communicator 1. The
    duplicates of the world follow the teams.
    """
    regions = sorted({step[2] for steps in scripts.values() for step in steps
                      if step[1] == "Enter"})
    archive = lib.Archive_Open(str(folder), "traces", lib.FILEMODE_WRITE, CHUNK_BYTES, CHUNK_BYTES,
                               lib.SUBSTRATE_POSIX, lib.COMPRESSION_NONE)
    flushing = lib.FlushCallbacks(pre_flush=lambda *_: lib.FLUSH, post_flush=None)
    lib.Archive_SetFlushCallbacks(archive, flushing, None)
    lib.Archive_SetSerialCollectiveCallbacks(archive)
    write_definitions(lib.Archive_GetGlobalDefWriter(archive), sorted(scripts), regions, teams,
                      duplicates)
    lib.Archive_Close(archive)
    (folder / "traces").mkdir(exist_ok=True)
    for place, steps in scripts.items():
        (folder / f"traces/{location_id(place)}.evt").write_bytes(
            encode_file([encode(regions, *step) for step in steps], "little"))
    return folder
