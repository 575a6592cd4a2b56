"""Finding ports, buses and servos. Nothing is written to a servo."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path

from serial.tools.list_ports import comports

from selfmodel_ros.robots.dynamixel.line import Line
from selfmodel_ros.robots.dynamixel.tables import AX_SERIES, X_SERIES, Series

EVERY_ID, USUAL_IDS = range(253), range(21)


@dataclass(frozen=True)
class Place:
    """All that it takes to address a servo on a port."""

    series: Series
    baud: int
    id: int


def serial_ports() -> dict[str, str]:
    """The USB adapters and their descriptions, by names that survive replugging where there are such."""
    lasting = {str(link.resolve()): str(link) for link in Path("/dev/serial/by-id").glob("*")}
    return {
        lasting.get(port.device, port.device): port.description for port in sorted(comports()) if port.vid
    }


def i2c_buses() -> list[str]:
    """The bus of a Raspberry Pi's pins comes first."""
    return sorted(map(str, Path("/dev").glob("i2c-*")), key=lambda bus: (bus != "/dev/i2c-1", len(bus), bus))


def find_servos(
    port: str, enough: int | None, series: Sequence[Series] = (X_SERIES, AX_SERIES), quick: bool = False
) -> list[Place]:
    """Search the likeliest settings first, until `enough` have answered; for None, until any have.

    With `quick`, only each series' two likeliest rates are tried.
    """
    found: list[Place] = []
    for each, baud, ids in islice(_searches(series), 2 * len(series) if quick else None):
        if not found or each is found[0].series:  # one bus has one series
            with Line(port, baud, each) as line:
                heard = (Place(each, baud, number) for number in line.roll_call(ids))
                found += [place for place in heard if place not in found]
                if line.corrupt and not found:
                    return []  # servos that share an id talk at once; no other rate would do better
        if len(found) >= (enough or 1):
            break
    return sorted(found, key=lambda place: place.id)


def _searches(series: Sequence[Series]) -> Iterator[tuple[Series, int, range]]:
    """Protocol 1.0 needs nine seconds for all ids, so that comes last, and only at its factory's rate."""
    for bauds in zip_longest(*(each.bauds for each in series)):
        yield from ((each, baud, USUAL_IDS) for each, baud in zip(series, bauds, strict=True) if baud)
    if AX_SERIES in series:
        yield AX_SERIES, AX_SERIES.factory_baud, EVERY_ID
