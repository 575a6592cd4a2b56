"""Which of a user's joints moves which part."""

import re
from collections.abc import Sequence


def in_part_order(names: Sequence[str]) -> list[str]:
    """By their numbers if the names hold just 1 to n, as `joint_2` or `servo2` do; else as they are listed."""
    digits = {name: [int(run) for run in re.findall(r"\d{1,9}", name)] for name in names}
    if sorted(digits.values()) == [[number] for number in range(1, len(names) + 1)]:
        return sorted(names, key=digits.__getitem__)
    return list(names)
