"""Fails if an include runs against the layers that docs/architecture.md draws."""

import graphlib
import re
import sys
from collections import defaultdict
from pathlib import Path

# A file may include only its own layer and those above it here. The longest prefix decides.
LAYERS = [
    ["engine/base", "engine/simd"],
    ["engine/io"],
    ["engine/stages", "engine/stereo"],
    ["engine/model", "engine/dataset", "engine/rooms"],
    ["engine"],
    ["common", "proto", "starter"],
    ["server/core"],
    ["server"],
    ["client", "trainer"],
    ["tools"],
    ["tests"],
    ["bench", "examples"],
]
LAYER_OF = {Path(folder): layer for layer, folders in enumerate(LAYERS) for folder in folders}
TRANSPORT = re.compile(r"grpc|boost")


def layer_of(path: Path) -> int:
    return next(LAYER_OF[folder] for folder in path.parents if folder in LAYER_OF)


def faults_in(sources: list[Path]) -> list[str]:
    faults = []
    uses: dict[Path, set[Path]] = defaultdict(set)
    for source in sources:
        for name in re.findall(r'^#include [<"](.+?)[>"]', source.read_text(), re.MULTILINE):
            header = Path(name)
            if source.is_relative_to("server/core") and TRANSPORT.search(name):
                faults.append(f"{source}: the service core may not know a transport: {header}")
            if header.is_file() and header.parent != source.parent:
                uses[source.parent].add(header.parent)
                if layer_of(header) > layer_of(source):
                    faults.append(f"{source}: {header} belongs to a later layer")
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as cycle:
        faults.append("folders include each other: " + " <- ".join(map(str, cycle.args[1])))
    return faults


if __name__ == "__main__":
    sys.exit("\n".join(faults_in([Path(name) for name in sys.argv[1:]])) or None)
