"""Which of a user's joints moves which part."""

import re
from collections.abc import Sequence


def in_part_order(names: Sequence[str]) -> list[str]:
    """By number if each name holds one of its own, as `joint_2` or `servo12` do; else as they are listed."""
    digits = {name: tuple(map(int, re.findall(r"\d{1,9}", name))) for name in names}
    if len({runs for runs in digits.values() if len(runs) == 1}) == len(names):
        return sorted(names, key=digits.__getitem__)
    return list(names)
