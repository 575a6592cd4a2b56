"""What every reader of a user's file shares: its text, its size limit, and the nearest valid word."""

from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path

from selfmodel_ros.errors import BadInput

MEGABYTE = 1_000_000


def check_file(path: Path, megabytes: float) -> None:
    """Refuse a missing or oversized file before anything is read."""
    if not path.is_file():
        raise BadInput(f"{path}: {'is a folder' if path.is_dir() else 'no such file'}; check the path")
    if path.stat().st_size > megabytes * MEGABYTE:
        raise BadInput(f"{path}: is larger than the limit of {megabytes:g} MB; give a smaller file")


def read_text(path: Path, megabytes: float) -> str:
    check_file(path, megabytes)
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise BadInput(f"{path}: is not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise BadInput(f"{path}: cannot be read ({error.strerror}); check its permissions") from None


def suggestion(word: object, valid: Collection[str]) -> str:
    """The end of a message about a word that is not among the valid ones."""
    nearest = get_close_matches(str(word).lower(), valid, n=1, cutoff=0.5)
    return f"did you mean {nearest[0]!r}?" if nearest else f"use one of {', '.join(valid)}"
