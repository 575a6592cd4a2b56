"""What a request to play may ask for. This imports no Numba, so arguments can be checked at once."""

from selfmodel_ros.errors import BadInput

RULES = ("cyclic", "dep", "sox", "1999")
DEFAULT_RULE = RULES[0]
LONGEST_PHYSICAL, LONGEST_SIMULATED = 300.0, 36_000.0  # s; servos that never rest grow hot


def checked_rule(rule: str) -> str:
    """The rule's own name, however it was typed. An empty name means the default."""
    name = rule.strip().lower() or DEFAULT_RULE
    if name not in RULES:
        raise BadInput(f"there is no learning rule {rule!r}; choose from {', '.join(RULES)}")
    return name


def check_duration(seconds: float, physical: bool) -> None:
    kind, longest = ("physical", LONGEST_PHYSICAL) if physical else ("simulated", LONGEST_SIMULATED)
    if not 1 <= seconds <= longest:
        raise BadInput(f"a {kind} robot plays for 1 to {longest:g} seconds, not {seconds:g}")
