"""Reads what rankfold writes for Hatchet, and is as strict as Hatchet's readers are."""
import json


def read_json(path):
    """(rank, thread, call path) -> the row."""
    document = json.loads(path.read_text())
    graph, = document["graph"]
    parents = {str(child): node for node in graph for child in graph[node]["children"]}

    def path_of(node):
        return (*(path_of(parents[node]) if node in parents else ()), graph[node]["data"]["name"])

    columns = {*document["dataframe_indices"], *document["exclusive_metrics"],
               *document["inclusive_metrics"], "name"}
    assert all(columns <= set(row) for row in document["dataframe"])
    return {(row["rank"], row.get("thread", 0), path_of(str(row["node"]))): row
            for row in document["dataframe"]}


def read_tau(folder):
    """(rank, thread, call path) -> inclusive value. Of the flat rows, only the first counts."""
    values = {}
    for file in folder.glob("profile.*"):
        _, rank, _, thread = file.name.split(".")
        for position, line in enumerate(file.read_text().splitlines()[2:]):
            if position == 0 or "=>" in line:
                name, _, numbers = line[1:line.rindex(" GROUP=")].rpartition('" ')
                path = tuple(part.strip() for part in name.split("=>"))
                assert position == 0 or (int(rank), int(thread), path[:1]) in values, line
                numbers = [(float if position else int)(word) for word in numbers.split()]
                values[int(rank), int(thread), path] = numbers[3]
    return values
