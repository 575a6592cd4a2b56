"""A URDF or xacro file's links and joints, through ROS's own parsers, and the shapes that its links hold."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from urdf_parser_py import urdf
from urdf_parser_py.xml_reflection import core

from selfmodel_ros.body.parts import Array
from selfmodel_ros.body.text_file import check_file
from selfmodel_ros.body.tilt import rotation_from_rpy
from selfmodel_ros.errors import BadInput

MAX_MEGABYTES = 5
MAX_MESH_MEGABYTES = 100
MAX_LINKS = 1000

core.on_error = lambda message: None  # its warnings are about tags that we do not read


@dataclass(frozen=True)
class Description:
    links: dict[str, Any]  # urdf_parser_py's objects by name, in the file's order
    joints: dict[str, Any]
    extra: ElementTree.Element | None  # the `selfmodel` element of a file that we wrote


@dataclass(frozen=True)
class Shape:
    """The hull of some points, grown by a radius."""

    points: Array  # (n, 3)
    axes: Array  # the shape's own frame, as columns
    radius: float = 0.0

    def moved(self, pose: Array) -> "Shape":
        return Shape(self.points @ pose[:3, :3].T + pose[:3, 3], pose[:3, :3] @ self.axes, self.radius)


def read_description(path: Path) -> Description:
    check_file(path, MAX_MEGABYTES)
    try:
        root = ElementTree.fromstring(path.read_bytes().strip())
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise BadInput(f"{path}: is not XML ({error}); give a URDF, a xacro file or a model.json") from None
    if path.suffix.lower() == ".xacro" or any("xacro" in element.tag for element in root.iter()):
        root = _expand_xacro(path)
    if root.tag != "robot":
        raise BadInput(f"{path}: begins with <{root.tag}>, not <robot>; give a URDF or xacro file")
    if len(root.findall("link")) > MAX_LINKS:
        raise BadInput(f"{path}: has more than the limit of {MAX_LINKS} links; leave out the small ones")
    extra = root.find("selfmodel")
    if extra is not None and extra.get("format") != "1":
        raise BadInput(f"{path}: format {extra.get('format')!r} is not known; upgrade selfmodel_ros")
    elements = [*root, *(() if extra is None else extra)]
    return Description(
        _parse(path, elements, "link", urdf.Link), _parse(path, elements, "joint", urdf.Joint), extra
    )


def pose_of(element: Any) -> Array:
    """The 4×4 matrix of an element's origin."""
    pose = np.eye(4)
    if element.origin is not None:
        pose[:3, :3], pose[:3, 3] = rotation_from_rpy(element.origin.rpy), element.origin.xyz
    return pose


def shape_of(element: Any, path: Path, where: str) -> Shape:
    """A collision or visual element, in its link's frame."""
    geometry, radius = element.geometry, 0.0
    if isinstance(geometry, urdf.Box):
        points = np.array(list(product((-0.5, 0.5), repeat=3))) * geometry.size
    elif isinstance(geometry, urdf.Cylinder):
        rim = geometry.radius * np.exp(2j * np.pi * np.arange(32) / 32)
        points = np.array([(at.real, at.imag, end * geometry.length) for at in rim for end in (-0.5, 0.5)])
    elif isinstance(geometry, urdf.Sphere):
        points, radius = np.zeros((1, 3)), geometry.radius
    else:
        points = _mesh_points(_find_mesh(geometry.filename, path, where), where) * (geometry.scale or 1.0)
    return Shape(points, np.eye(3), radius).moved(pose_of(element))


def _parse(path: Path, elements: list[ElementTree.Element], tag: str, kind: Any) -> dict[str, Any]:
    """Each element by itself, so that a message can name it, and Gazebo's and ros2_control's tags pass."""
    parsed = {}
    for element in (element for element in elements if element.tag == tag):
        where = f"{path}, {tag} {element.get('name')!r}"
        if element.get("name") in parsed:
            raise BadInput(f"{where}: is defined twice; rename one")
        for inner in element.iter():
            _tidy(inner, where)
        try:
            parsed[element.get("name", "")] = kind.from_xml(element, core.Path(tag))
        except Exception as error:  # the parser raises the bare class
            cause = " ".join(str(getattr(error, "e", error)).split())
            raise BadInput(f"{where}: {cause}; correct it as the URDF specification has it") from None
    return parsed


def _tidy(element: ElementTree.Element, where: str) -> None:
    """Drop what has no bearing on the body, and check the numbers, of which the parser would pass a NaN."""
    element[:] = [inner for inner in element if inner.tag not in ("material", "inertia", "dynamics")]
    if element.tag == "limit":
        element.attrib = {"effort": "0", "velocity": "0"} | element.attrib
    for key, text in element.items():
        count = 3 if key in ("xyz", "rpy", "size", "scale") else 1
        if count == 3 or key in ("value", "radius", "length", "lower", "upper", "effort", "velocity"):
            words = text.split()
            if len(words) != count or not all(
                re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", w) for w in words
            ):
                wanted = "three numbers with spaces between them" if count == 3 else "one number"
                raise BadInput(
                    f"{where}: {element.tag} {key}={text!r:.60}; write {wanted}, with decimal points"
                )
            element.set(key, " ".join(words))


def _expand_xacro(path: Path) -> ElementTree.Element:
    import xacro
    from xacro import substitution_args

    def find(package: str) -> str:
        for folder in _package_folders(package, path):
            return str(folder)
        raise xacro.XacroException(f"package {package!r} is not found; source its workspace")

    # xacro's own $(find) needs a sourced ROS, and would miss the very package that holds the file.
    original, substitution_args._eval_find = substitution_args._eval_find, find
    try:
        return ElementTree.fromstring(xacro.process_file(str(path)).toxml())
    except Exception as error:  # a macro's expression can raise anything
        raise BadInput(f"{path}: xacro says: {' '.join(str(error).split())}; correct the file") from None
    finally:
        substitution_args._eval_find = original


def _package_folders(package: str, path: Path) -> Iterator[Path]:
    """Where a ROS package is: around the file, or in a sourced workspace."""
    prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
    for folder in path.resolve().parents:
        manifest = folder / "package.xml"
        if manifest.is_file() and f"<name>{package}</name>".encode() in manifest.read_bytes():
            yield folder
        if (folder / package).is_dir():
            yield folder / package
    yield from filter(Path.is_dir, (Path(prefix, "share", package) for prefix in prefixes))


def _find_mesh(name: str, path: Path, where: str) -> Path:
    places = [path.parent / name.removeprefix("file://")]
    if name.startswith("package://"):
        package, _, rest = name.removeprefix("package://").partition("/")
        places = [folder / rest for folder in (*_package_folders(package, path), *path.resolve().parents[:2])]
    for place in filter(Path.is_file, places):
        return place
    raise BadInput(
        f"{where}: mesh {name!r} is not found; source its workspace, or give its path from the URDF"
    )


def _mesh_points(path: Path, where: str) -> Array:
    import trimesh

    check_file(path, MAX_MESH_MEGABYTES)
    try:
        scene = trimesh.load_scene(path, process=False, skip_materials=True)
        if scene.units:  # COLLADA states its unit
            scene = scene.convert_units("meters")
        points = np.asarray(scene.to_mesh().vertices)
    except Exception:  # each of trimesh's loaders fails in its own way
        points = np.zeros((0, 3))
    if not len(points) or not np.isfinite(points).all():
        raise BadInput(f"{where}: mesh {path} cannot be read; export it again as STL, OBJ or DAE")
    return points
