"""The driver's bus for Dynamixel servos. It writes nothing to them until it is asked to."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

import numpy as np

from selfmodel_ros.body.parts import Array
from selfmodel_ros.robots.bus import BusError, BusLost, Sample
from selfmodel_ros.robots.dynamixel.health import Health, alarm_text
from selfmodel_ros.robots.dynamixel.line import TRIES, Line, Values
from selfmodel_ros.robots.dynamixel.servo import Servo
from selfmodel_ros.robots.dynamixel.settings import (
    change_settings,
    needed_changes,
    read_settings,
    wrong_model,
)

PRESENT = ("position", "load", "voltage", "temperature")
ALERT = 0x80  # in a protocol 2.0 status: `hardware_error` has news
WATCHDOG_SECONDS, WATCHDOG_UNIT = 1.0, 0.02
WATCHDOG_FIRMWARE = 38  # the first that has one
CHECK_SECONDS = 0.5  # between two looks at whether the X servos still obey
REOPEN_SECONDS = 0.5
REBOOT_SECONDS = 0.6
EFFORT_MARGIN = 0.2  # the servo's own cap lies this far above the load limit, so that a jam is seen
SPEED_MARGIN = 1.5  # the servo's own speed limit, as a backstop to the driver's
CREEP = {"speed": 1}  # about a degree a second; 0 would lift the limit


class DynamixelBus:
    def __init__(
        self,
        line: Line,
        servos: Sequence[Servo],
        load: float,
        least_voltage: float,
        clock: Callable[[], float],
    ) -> None:
        self.line, self.servos, self._load, self._clock = line, servos, load, clock
        self.health = [Health(servo.model, number, least_voltage) for number, servo in enumerate(servos, 1)]
        self.stalls = np.array([servo.model.stall for servo in servos])
        self._x_series = line.series.protocol == 2
        self._present = list(range(len(servos)))  # not abandoned
        self._doubtful: list[int] = []  # kept out of group reads, and asked one a tick
        self._engaged: dict[int, Values] = {}  # what each was told, and must still say
        self._settings: dict[int, Values] = {}
        self._checked = self._opened = clock()

    def read(self) -> Sample:
        self._reopen()
        names = PRESENT if self._x_series else (*PRESENT, "torque", "speed")
        trusted = [joint for joint in self._present if joint not in self._doubtful]
        answers = self._ask(trusted, names) | self._ask(self._doubtful[:1], names)
        queue = [*self._doubtful[1:], *self._doubtful[:1], *trusted]
        self._doubtful = [joint for joint in queue if joint not in answers]

        angles, loads = np.full((2, len(self.servos)), np.nan)
        for joint, values in answers.items():
            servo = self.servos[joint]
            angles[joint] = servo.command(values["position"])
            loads[joint] = servo.direction * servo.model.load_share(values["load"])
            self.health[joint].tell(values)
        for joint in self._doubtful:
            self.health[joint].missed += 1
        self._note_alarms(answers)
        self._note_lapses(answers)
        troubles = (self.health[joint].trouble() for joint in self._present)
        return Sample(angles, loads, [trouble for trouble in troubles if trouble])

    def write(self, goals: Array) -> None:
        self._tell("goal", {joint: self._goal(joint, goals[joint]) for joint in self._engaged})

    def prepare(self) -> None:
        self._reopen()
        settings = read_settings(self.line, [self.servos[joint].id for joint in self._present])
        for joint in self._present:
            servo = self.servos[joint]
            self.health[joint].lapse = ""
            if not (found := settings.get(servo.id)):
                continue
            if wrong := wrong_model(servo, found):
                raise BusError(wrong)
            changes = needed_changes(self.line.series, found, servo.span)
            change_settings(self.line, servo.id, changes)
            self._settings[joint] = found | changes
            if joint in self._doubtful:
                self._doubtful.remove(joint)

    def engage(self, joints: Sequence[int], angles: Array) -> None:
        """Group writes go unacknowledged, so each stage is read back before the next relies on it."""
        goals = {joint: self.servos[joint].ticks(angles[joint]) for joint in joints}
        for joint, goal in goals.items():
            if joint not in self._settings:
                raise BusError(f"joint_{joint + 1} did not give its settings; check its cable")
            low, high = self._reach(joint)
            if not low <= goal <= high:  # the servo would refuse this goal, or go the long way round
                raise BusError(
                    f"joint_{joint + 1} lies beyond its servo's range; move it nearer flat by hand"
                )
        guarded = [j for j in joints if self._x_series and self._settings[j]["firmware"] >= WATCHDOG_FIRMWARE]
        self._tell("watchdog", dict.fromkeys(guarded, 0))  # one that has tripped locks the goal
        # The manual leaves open what becomes of a goal that is written with torque off. So the servo may only
        # creep until it is seen to have its goal. The goal precedes the effort, which ends an AX's alarm.
        self._set({joint: CREEP | ({"acceleration": 0} if self._x_series else {}) for joint in joints})
        self._tell("goal", goals)
        self._set({j: {"torque": 1, "goal": goals[j], "effort": self._effort(j)} for j in joints})
        told = {joint: {"torque": 1, "speed": self._speed(joint)} for joint in joints}
        for joint in guarded:
            told[joint]["watchdog"] = round(WATCHDOG_SECONDS / WATCHDOG_UNIT)
        self._set(told)
        self._engaged |= told

    def release(self, joints: Sequence[int]) -> None:
        for joint in joints:
            self._engaged.pop(joint, None)
        self._reopen()
        for _ in range(TRIES):
            self._tell("torque", dict.fromkeys(joints, 0))
            if not (stubborn := [joint for joint in self.holding() if joint in joints]):
                return
        raise BusError(f"joint_{stubborn[0] + 1} keeps its torque on; switch the power off")

    def holding(self) -> list[int]:
        trusted = [joint for joint in self._present if joint not in self._doubtful]
        return [joint for joint, values in self._ask(trusted, ["torque"], TRIES).items() if values["torque"]]

    def abandon(self, joints: Sequence[int]) -> None:
        self._present = [joint for joint in self._present if joint not in joints]
        self._doubtful = [joint for joint in self._doubtful if joint not in joints]

    def reboot(self) -> None:
        """Clear the servos' own alarms."""
        alarmed = [joint for joint in self._present if self.health[joint].alarm]
        for joint in alarmed:
            servo, self.health[joint].lapse = self.servos[joint], ""
            if self._x_series:
                self.line.reboot(servo.id)
            else:  # an AX servo cannot reboot; its alarm has set the torque limit to 0
                self.line.write(servo.id, "torque", 0)
                self.line.write(servo.id, "effort", round(self._load * self.line.series.full_effort))
        time.sleep(REBOOT_SECONDS * bool(alarmed))

    def _reopen(self) -> None:
        if not self.line.is_open and self._clock() - self._opened > REOPEN_SECONDS:
            self._opened = self._clock()
            self._engaged.clear()
            with suppress(BusLost):  # the next transfer says so
                self.line.open()

    def _ask(self, joints: Iterable[int], names: Sequence[str], tries: int = 1) -> dict[int, Values]:
        ids = {self.servos[joint].id: joint for joint in joints}
        return {ids[servo]: values for servo, values in self.line.read(list(ids), names, tries).items()}

    def _tell(self, name: str, values: dict[int, int]) -> None:
        self.line.write_all(name, {self.servos[joint].id: value for joint, value in values.items()})

    def _set(self, wanted: dict[int, Values]) -> None:
        names = list(dict.fromkeys(name for values in wanted.values() for name in values))
        for _ in range(TRIES if wanted else 0):
            for name in names:
                self._tell(name, {joint: values[name] for joint, values in wanted.items() if name in values})
            found = self._ask(wanted, names)
            wanted = {
                j: values for j, values in wanted.items() if not values.items() <= found.get(j, {}).items()
            }
            if not wanted:
                return
        for joint, values in wanted.items():
            raise BusError(
                f"joint_{joint + 1} did not take its {' and '.join(values)}; run `selfmodel doctor`"
            )

    def _note_alarms(self, answers: dict[int, Values]) -> None:
        for joint, values in answers.items():
            health = self.health[joint]
            if not self._x_series:
                health.alarm = alarm_text(health.model, values["error"])
            elif not values["error"] & ALERT:
                health.alarm = ""
            elif not health.alarm and (found := self._ask([joint], ["hardware_error"])):
                health.alarm = alarm_text(health.model, found[joint]["hardware_error"]) or "a hardware error"

    def _note_lapses(self, answers: dict[int, Values]) -> None:
        """A dip in the supply restarts a servo, without its limits; a tripped watchdog locks its goal."""
        joints = [joint for joint in self._engaged if joint in answers]
        if self._x_series:
            if self._clock() - self._checked < CHECK_SECONDS:
                return
            self._checked = self._clock()
            answers = self._ask(joints, ["torque", "watchdog"])
        for joint in joints:
            told, found = self._engaged[joint], answers.get(joint, {})
            if found.get("watchdog") == -1 and found["torque"]:
                self.health[joint].lapse = "was stopped by its watchdog; give the driver a less busy computer"
                self._tell("watchdog", {joint: 0})  # so that it can be lowered
                self._tell("watchdog", {joint: told["watchdog"]})
            elif any(found.get(name, value) != value for name, value in told.items()):
                self.health[joint].lapse = "restarted or let go; check its cable and the supply"
                del self._engaged[joint]
                self._tell("torque", {joint: 0})

    def _goal(self, joint: int, command: float) -> int:
        low, high = self._reach(joint)
        return min(max(self.servos[joint].ticks(command), low), high)

    def _reach(self, joint: int) -> tuple[int, int]:
        return self._settings[joint]["lowest"], self._settings[joint]["highest"]

    def _speed(self, joint: int) -> int:
        return min(max(round(SPEED_MARGIN * self.servos[joint].speed / self.line.series.speed_unit), 1), 1023)

    def _effort(self, joint: int) -> int:
        share = min(self._load + EFFORT_MARGIN, 1.0)
        return min(round(share * self.line.series.full_effort), self._settings[joint]["most_effort"])
