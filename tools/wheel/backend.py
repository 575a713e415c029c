"""Lets pip build the package from source, by running `./dev wheel` (PEP 517)."""

import os
import shutil
import subprocess
import sys
from pathlib import Path


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    if sys.platform != "linux":
        sys.exit("Fathom builds only on Linux.")
    # pip's isolation of its own Python must not reach the Python that the build installs.
    environment = {name: text for name, text in os.environ.items() if not name.startswith("PYTHON")}
    if subprocess.run(["./dev", "wheel"], env=environment, check=False).returncode != 0:
        sys.exit("Building Fathom needs bash, curl, 5 GB of disk and access to conda-forge.")
    (wheel,) = Path("dist").glob("fathom-*.whl")
    shutil.copy(wheel, wheel_directory)
    return wheel.name
