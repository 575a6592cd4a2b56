"""The launch arguments. Most are also the `exploration` node's parameters, under the same names."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from selfmodel_ros.body.text_file import suggestion
from selfmodel_ros.errors import BadInput
from selfmodel_ros.homeokinesis.rules import RULES
from selfmodel_ros.modeling.belief import METHODS
from selfmodel_ros.physics.backend import BACKENDS

MODES = ("identify", "walk", "diagnose", "play", "story")
LARGEST = 2**63 - 1  # that a ROS parameter holds
TRUTHS = {"true": True, "false": False, "1": True, "0": False}


@dataclass(frozen=True)
class Argument:
    name: str
    default: Any  # its type is the argument's; no number is negative
    help: str
    choices: tuple[str, ...] = ()

    @property
    def default_text(self) -> str:
        return str(self.default).lower() if isinstance(self.default, bool) else str(self.default)

    def parse(self, text: str) -> Any:
        kind = type(self.default)
        try:
            return self.checked(TRUTHS[text.lower()] if kind is bool else kind(text))
        except BadInput:
            raise
        except (KeyError, ValueError):
            wanted = {bool: "true or false", int: "a whole number", float: "a number"}[kind]
            raise BadInput(f"{self.name}:={text} cannot be used; give {wanted}") from None

    def checked(self, value: Any) -> Any:
        if self.choices and value not in self.choices:
            raise BadInput(f"{self.name}:={value} is not known; choose one of {', '.join(self.choices)}")
        if not isinstance(value, str) and not 0 <= value <= LARGEST:
            raise BadInput(f"{self.name}:={value} cannot be used; give a finite number from 0 to {LARGEST}")
        return value


def _table(*arguments: Argument) -> dict[str, Argument]:
    return {argument.name: argument for argument in arguments}


MODE = Argument("mode", "identify", "what follows identification", MODES)
ROBOT = Argument("robot", "", "the simulated robot: a built-in name, a URDF or a model.json")
PARTS = Argument("parts", "", "a parts file, in place of the simulated robot's own parts")
CONFIG = Argument("config", "", "the physical robot's configuration, which `selfmodel setup` writes")
AUTOSTART = Argument("autostart", False, "begin without `start`, this once")
RUN = (
    Argument("out", "", "a new or empty run folder; by default a new one in runs/"),
    Argument("resume", "", "carry on with the run in this folder; with the same out, begin it if need be"),
    Argument("model", "", "skip identification: a run folder, model.json or URDF of this robot"),
    Argument("gait", "", "walk with this gait.json, made for `model`, until the body changes"),
    Argument("method", "default", "ours, ours with random actions, or one of the paper's", METHODS),
    Argument("physics", "statics", "what predicts the self-models' tilt", BACKENDS),
    Argument("actions", 0, "take exactly this many actions; 0 to stop when sure"),
    Argument("seed", 0, "of the search, and of a simulated robot's errors"),
    Argument("effort", 1.0, "scales the time of the gait search"),
    Argument("rule", RULES[0], "the learning rule of mode:=play", RULES),
    Argument("seconds", 60.0, "how long mode:=play lasts"),
    Argument("confirm", False, "wait for `start` before each action"),
    Argument("exit_when_done", False, "end with the run; the exit code tells how it went"),
)
HARM = (  # `exploration` only notes these, so that a resumed launch simulates the same robot
    Argument("lose", 0, "the part that `lose_leg` removes; 0 for the first outermost one"),
    Argument("damage", "", "PART:KIND[:AMOUNT] that the robot has from the start; several with commas"),
)
EXPLORATION = (MODE, ROBOT, PARTS, CONFIG, *HARM, *RUN)
_VIEWS = (
    Argument("namespace", "", "of all nodes, topics and services but /diagnostics"),
    Argument("rviz", False, "open RViz on the best models"),
    Argument("rqt", False, "open rqt with plots, the image and the diagnostics"),
    Argument("tf", False, "run robot_state_publisher on the best model"),
)
_WHOLE = (
    Argument("estimation", True, "false if the estimation node runs on another computer"),
    *RUN,
    *_VIEWS,
)
LAUNCHES = {
    "sim": _table(
        replace(MODE, default="story"),
        replace(ROBOT, default="starfish"),
        PARTS,
        Argument(
            "speed", 1.0, "the most, as a multiple of real time; 0, as with exit_when_done, for no limit"
        ),
        *HARM,
        replace(AUTOSTART, default=True),
        Argument("timeout", 1800.0, "seconds after which exit_when_done fails; 0 for never"),
        *_WHOLE,
    ),
    "physical": _table(
        replace(MODE, default="walk", choices=MODES[:-1]),
        CONFIG,
        Argument("port", "", "the servos' serial port, in place of the configuration's"),
        AUTOSTART,
        Argument("timeout", 0.0, "seconds after which exit_when_done fails; 0 for never"),
        *_WHOLE,
    ),
    "estimation": _table(*_VIEWS),
}


def parse_arguments(launch: str, given: Mapping[str, str]) -> dict[str, Any]:
    """Every argument of a launch, from the texts that were given."""
    table = LAUNCHES[launch]
    for name in given.keys() - table.keys():
        raise BadInput(f"the {launch} launch has no argument {name!r}; {suggestion(name, list(table))}")
    return {name: each.parse(given[name]) if name in given else each.default for name, each in table.items()}
