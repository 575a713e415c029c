"""assemble.py BUILD DIST: packs the built module, with its libraries, as a wheel."""

import platform
import shutil
import sys
import tomllib
from pathlib import Path

from vendor import copy_licences, run, vendor

ROOT = Path(__file__).resolve().parents[2]
PREFIX = Path(sys.prefix).resolve()
# The libraries need glibc 2.34, and the libgcc of GCC 12, which came with glibc 2.35.
TAG = f"cp312-abi3-manylinux_2_35_{platform.machine()}"
# These have no shared library, since they are compiled into the module.
COMPILED_IN = {"cli11", "eigen", "indicators", "libboost-headers", "nanobind", "nlohmann_json"}


def write_metadata(stage: Path) -> Path:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    folder = stage / f"{project['name']}-{project['version']}.dist-info"
    (folder / "licenses").mkdir(parents=True)
    shutil.copy(ROOT / "LICENSE", folder / "licenses")
    files = {
        "METADATA": [
            "Metadata-Version: 2.4",
            f"Name: {project['name']}",
            f"Version: {project['version']}",
            f"Summary: {project['description']}",
            f"Requires-Python: {project['requires-python']}",
            *(f"Requires-Dist: {requirement}" for requirement in project["dependencies"]),
            "License-File: LICENSE",
            "Description-Content-Type: text/markdown",
            "",
            (ROOT / "docs/python.md").read_text(),
        ],
        "WHEEL": [
            "Wheel-Version: 1.0",
            "Generator: fathom",
            "Root-Is-Purelib: false",
            f"Tag: {TAG}",
        ],
        "entry_points.txt": [
            "[console_scripts]",
            *(f"{name} = {function}" for name, function in project["scripts"].items()),
        ],
    }
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n")
    return folder


def main(build: Path, dist: Path) -> None:
    stage = build / "wheel"
    shutil.rmtree(stage, ignore_errors=True)
    source, package = ROOT / "client/python", stage / "fathom"
    shutil.copytree(source / "fathom", package, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(source / "_fathom_commands.py", stage)
    shutil.copy(PREFIX / "ssl/cacert.pem", package)
    module = Path(shutil.copy(build / "client/python/_native.abi3.so", package))
    libraries = vendor(module, PREFIX, package / "lib")
    licences = write_metadata(stage) / "licenses"
    copy_licences(libraries | {PREFIX / "ssl/cacert.pem"}, COMPILED_IN, PREFIX, licences)
    shutil.copy(ROOT / "starter/README.md", licences / "starter.md")

    dist.mkdir(exist_ok=True)
    for earlier in dist.glob("fathom-*.whl"):
        earlier.unlink()
    run(sys.executable, "-m", "wheel", "pack", stage, "--dest-dir", dist)
    print(*dist.glob("fathom-*.whl"))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
