"""Copies the libraries that the module needs from the build's environment into the package.

auditwheel does this job only for binaries that make do with the system's libstdc++.
"""

import json
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from elftools.elf.elffile import ELFFile

# A process must have only one unwinder, and every manylinux system has this one.
FROM_THE_SYSTEM = {"libgcc_s.so.1"}


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def libraries_of(module: Path, prefix: Path) -> dict[str, Path]:
    """Returns the files in `prefix` that the loader finds, by the names that it looks for."""
    found = re.findall(r"^\t(\S+) => (.+) \(0x", run("ldd", module), re.MULTILINE)
    paths = {name: Path(path).resolve() for name, path in found if name not in FROM_THE_SYSTEM}
    return {name: path for name, path in paths.items() if path.is_relative_to(prefix)}


def weaken_unique_symbols(binary: Path) -> None:
    """Makes GNU's unique symbols weak.

    The loader shares a unique symbol across the whole process. Our libstdc++ would then share half
    of its locale's state with the system's, and crash.
    """
    unique, weak, info_offset = 10, 2, 4
    with binary.open("r+b") as file:
        section = ELFFile(file).get_section_by_name(".dynsym")
        table = bytearray(section.data())
        for at in range(info_offset, len(table), section["sh_entsize"]):
            if table[at] >> 4 == unique:
                table[at] = weak << 4 | table[at] & 15
        file.seek(section["sh_offset"])
        file.write(table)


def vendor(module: Path, prefix: Path, folder: Path) -> set[Path]:
    """Makes `module` load copies in `folder`, and returns the files that were copied."""
    libraries = libraries_of(module, prefix)
    # With names of their own, the copies are never mistaken for another package's libraries.
    renamed = {name: "libfathom-" + name.removeprefix("lib") for name in libraries}
    folder.mkdir()
    for name, path in libraries.items():
        shutil.copy(path, folder / renamed[name])

    def relink(binary: Path) -> None:
        run("strip", "--strip-unneeded", binary)
        weaken_unique_symbols(binary)
        needed = [
            name for name in run("patchelf", "--print-needed", binary).split() if name in renamed
        ]
        changes = [word for name in needed for word in ("--replace-needed", name, renamed[name])]
        if binary.parent == folder:
            changes += ["--set-soname", binary.name]
        run("patchelf", *changes, binary)
        search = f"$ORIGIN/{folder.relative_to(binary.parent, walk_up=True)}"
        run("patchelf", "--force-rpath", "--set-rpath", search, binary)

    with ThreadPoolExecutor() as pool:
        list(pool.map(relink, [module, *folder.iterdir()]))
    return set(libraries.values())


def copy_licences(files: set[Path], also: set[str], prefix: Path, folder: Path) -> None:
    """Copies the licences of the conda packages that own `files`, and of those named in `also`."""
    wanted = {str(file.relative_to(prefix)) for file in files}
    lines = []
    for record in sorted(prefix.glob("conda-meta/*.json")):
        package = json.loads(record.read_text())
        if package["name"] in also or not wanted.isdisjoint(package["files"]):
            lines.append(f"{package['name']} {package['version']}: {package['license']}\n")
            texts = Path(package["extracted_package_dir"], "info/licenses")
            if texts.is_dir():
                shutil.copytree(texts, folder / package["name"])
    heading = "The package holds these conda-forge builds, whose recipes name their source.\n\n"
    (folder / "THIRD_PARTY.txt").write_text(heading + "".join(lines))
