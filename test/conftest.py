import os
from pathlib import Path

import pytest

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"


@pytest.fixture(scope="session")
def recording():
    """The physical starfish's trials, which have no licence and so are not in the repository."""
    path = Path(__file__).parents[2] / "shared" / "starfish" / "intact.csv"
    if not path.is_file():
        pytest.skip("the physical starfish's recording is not beside this checkout")
    return path
