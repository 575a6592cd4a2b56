from dataclasses import replace

import pytest

from selfmodel_ros.body.parts_file import load_parts, parts_to_yaml
from selfmodel_ros.cli.main import main


@pytest.fixture(scope="session")
def names():
    return [
        "</script><script>document.title = 'ran'</script>",
        "<img src=x onerror=\"document.title = 'ran'\">",
        "{{ 7 * 7 }} &amp; <!-- <b>bold",
        "Knöchel 脚 🦿",
    ]


@pytest.fixture(scope="session")
def run_command(tmp_path_factory):
    """Runs a command on the simulated snake, and gives its folder."""
    pytest.importorskip("pybullet")

    def run(*words):
        folder = tmp_path_factory.mktemp("report") / "<i>run"
        assert main([*map(str, words), "--out", str(folder)]) in (0, 3)
        return folder

    return run


@pytest.fixture(scope="session")
def unsure_run(run_command, names, tmp_path_factory):
    """Cut short, and with names that a browser would take for markup."""
    snake, path = load_parts("snake"), tmp_path_factory.mktemp("parts") / "parts.yaml"
    parts = tuple(replace(part, name=name) for part, name in zip(snake.parts, names, strict=True))
    path.write_text(parts_to_yaml(replace(snake, parts=parts)), encoding="utf-8")
    return run_command("identify", "--robot", "snake", "--parts", path, "--actions", 2)
