"""A belief for RViz. The markers are posed in `base_link`, so they need no transforms."""

from collections.abc import Iterator

import numpy as np
from geometry_msgs.msg import Point, Pose, Quaternion, Vector3
from scipy.spatial.transform import Rotation
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from selfmodel_ros.body.model import Body
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.runs.words import percent

FRAME = "base_link"
GHOSTS = 12
UNSURE_COLOR, SURE_COLOR = np.array([0.9, 0.45, 0.0]), np.array([0.0, 0.45, 0.7])  # orange to blue


def markers_of(belief: Belief) -> MarkerArray:
    """The best body, coloured and labelled by how sure each part is, among ghosts of the ensemble."""
    sureness = [1.0, *(part.face for part in belief.parts)]
    markers = []
    for number, box in _boxes(belief.best, "best"):
        red, green, blue = (UNSURE_COLOR + sureness[number] ** 2 * (SURE_COLOR - UNSURE_COLOR)).tolist()
        box.color = ColorRGBA(r=red, g=green, b=blue, a=1.0)
        markers.append(box)
        if number:
            at = box.pose.position
            label = Marker(ns="labels", type=Marker.TEXT_VIEW_FACING, scale=Vector3(z=0.015))
            label.pose.position = Point(x=at.x, y=at.y, z=at.z + box.scale.z)
            label.text, label.color = (
                f"{number}:{percent(sureness[number])}",
                ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0),
            )
            markers.append(label)
    for body in belief.ensemble[:: max(1, len(belief.ensemble) // GHOSTS)][:GHOSTS]:
        markers += [box for number, box in _boxes(body, "ensemble") if number]
    for identity, marker in enumerate(markers):
        marker.header, marker.id = Header(frame_id=FRAME), identity
    return MarkerArray(markers=[Marker(header=Header(frame_id=FRAME), action=Marker.DELETEALL), *markers])


def _boxes(body: Body, group: str) -> Iterator[tuple[int, Marker]]:
    centers, rotations = body.frames()
    turns, lost = Rotation.from_matrix(rotations).as_quat().tolist(), body.lost
    for number, part in enumerate(body.boxes):
        if number not in lost:
            pose = Pose(
                position=Point(**dict(zip("xyz", centers[number].tolist(), strict=True))),
                orientation=Quaternion(**dict(zip("xyzw", turns[number], strict=True))),
            )
            size = Vector3(**dict(zip("xyz", map(float, part.size), strict=True)))
            ghostly = ColorRGBA(r=0.7, g=0.7, b=0.7, a=0.08)
            yield number, Marker(ns=group, type=Marker.CUBE, pose=pose, scale=size, color=ghostly)
