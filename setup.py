from pathlib import Path

from setuptools import find_packages, setup

NAME = "selfmodel_ros"
NODES = ["sim_driver", "motor_driver", "imu", "exploration", "estimation"]
ROS_WHEELS = "sys_platform=='linux' and platform_machine=='x86_64'"

setup(
    name=NAME,
    version="0.1.0",
    description="A legged robot works out its own body from two tilt angles",
    python_requires=">=3.11",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={NAME: ["py.typed"], f"{NAME}.report": ["page/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        *(
            (f"share/{NAME}/{folder}", sorted(str(path) for path in Path(folder).glob("*.*")))
            for folder in ("launch", "urdf", "config")
        ),
    ],
    install_requires=[
        "cmaes",
        "dynamixel-sdk>=4.0.3",
        "jinja2",
        "joblib",
        "matplotlib",
        "numba>=0.60",
        "numpy>=1.26",
        "pillow>=10.1",
        "platformdirs",
        # Elsewhere PyBullet has no wheel and takes minutes to compile, so it is the `sim` extra.
        f"pybullet; {ROS_WHEELS} and python_version<'3.12'",
        "pycollada",
        "pyserial",
        "pyyaml",
        "rich",
        "rosbags",
        "scipy>=1.11",
        "smbus2",
        "trimesh>=4.6",
        "urdf-parser-py",
        "xacro",
    ],
    extras_require={
        "sim": ["pybullet"],
        "ros": [
            f"ros-jazzy-rclpy[fastrtps]==7.1.6; {ROS_WHEELS}",
            f"ros-jazzy-common-interfaces==5.3.6; {ROS_WHEELS}",
        ],
        "dask": ["dask[distributed]"],
        "test": [
            "hypothesis",
            "import-linter",
            "mujoco",
            "mypy",
            "playwright",
            "pytest",
            "pytest-xdist",
            "ruff",
            "types-PyYAML",
        ],
        "benchmarks": ["mujoco", "ribs"],
    },
    entry_points={
        "console_scripts": [
            f"selfmodel = {NAME}.cli.main:main",
            *(f"{node} = {NAME}.nodes.{node}:main" for node in NODES),
        ]
    },
)
