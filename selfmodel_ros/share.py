"""Where the installed `config`, `urdf` and `launch` folders are."""

from pathlib import Path

from selfmodel_ros.errors import SelfModelError


def share_folder() -> Path:
    """The checkout for an editable installation, else the prefix's `share/selfmodel_ros`."""
    module = Path(__file__).resolve()
    for folder in (module.parents[1], *(parent / "share" / "selfmodel_ros" for parent in module.parents)):
        if (folder / "package.xml").is_file():
            return folder
    raise SelfModelError(f"no share/selfmodel_ros folder above {module}; install the package again")
