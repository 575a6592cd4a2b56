import json
import shutil

import numpy as np
import pytest
from PIL import ImageColor

from selfmodel_ros.report.scene import COLORS
from selfmodel_ros.runs.folder import RunFolder

playwright = pytest.importorskip("playwright.sync_api")
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on the PATH")

PIXELS = "canvas => canvas.toDataURL()"
# Shading scales a colour, so a pixel is counted by its hue.
COUNT = """(canvas, color) => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  let count = 0;
  for (let at = 0; at < data.length; at += 4) {
    const share = data[at] / color[0];
    const alike = color.every((value, channel) => Math.abs(data[at + channel] - share * value) < 5);
    count += alike && share > 0.6 && data[at + 3] > 250;
  }
  return count;
}"""


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def open_report(browser, tmp_path):
    """Opens a lone copy of the page with the network off. Any error or further request fails the test."""
    context, complaints = browser.new_context(offline=True), []

    def open_copy(folder):
        address, page = (
            shutil.copy(folder / "report.html", tmp_path / "lone.html").as_uri(),
            context.new_page(),
        )
        page.on("pageerror", complaints.append)
        page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        page.on("request", lambda request: request.url != address and complaints.append(request.url))
        page.goto(address)
        page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        return page

    yield open_copy
    context.close()
    assert complaints == []


def painted(page, viewer, kind):
    return page.locator(f"#{viewer} canvas").evaluate(COUNT, ImageColor.getrgb(COLORS[kind]))


def test_names_stay_text(open_report, unsure_run, names):
    page = open_report(unsure_run)
    assert page.locator("#body td bdi").all_text_contents() == names
    assert page.title() == "<i>run · selfmodel identify"
    assert page.locator("img, i").count() == 0


def test_unsure_parts_are_marked_in_the_picture_and_the_table(open_report, unsure_run):
    page = open_report(unsure_run)
    unsure = [part["face"] < 0.95 for part in json.loads((unsure_run / "model.json").read_text())["parts"]]
    assert [label.endswith("?") for label in page.locator("#body td b").all_text_contents()] == unsure
    assert painted(page, "body-view", "unsure") > 500
    assert page.locator(".verdict").inner_text().startswith("Could not tell after 2 actions")
    assert "is not settled" in page.locator("#findings").inner_text()


def test_the_body_turns_and_earlier_guesses_can_be_seen(open_report, unsure_run):
    page = open_report(unsure_run)
    canvas = page.locator("#body-view canvas")
    views = [canvas.evaluate(PIXELS)]
    canvas.drag_to(canvas, source_position={"x": 50, "y": 50}, target_position={"x": 150, "y": 70})
    views.append(canvas.evaluate(PIXELS))
    canvas.press("ArrowLeft")
    views.append(canvas.evaluate(PIXELS))
    page.locator("#body-view input").press("ArrowLeft")
    assert len({*views, canvas.evaluate(PIXELS)}) == 4
    assert page.locator("#body-view output").inner_text().startswith("after 1 action:")


def test_the_charts_put_the_runs_numbers_where_their_axes_say(open_report, unsure_run):
    def plotted(chart, series):
        def along(ticks, attribute, shift):
            places = [float(tick.get_attribute(attribute)) - shift for tick in ticks]
            scale = np.polyfit(places, [float(tick.text_content()) for tick in ticks], 1)
            points = chart.locator(f"g.series{series} circle").all()
            return np.polyval(scale, [float(point.get_attribute(f"c{attribute}")) for point in points])

        across = chart.locator("text[text-anchor=middle]").all()[:-1]  # the last is the axis's name
        return along(across, "x", 0), along(chart.locator("text[text-anchor=end]").all(), "y", 4)

    page, folder = open_report(unsure_run), RunFolder(unsure_run)
    model = folder.read_json("model.json")
    history = [(entry["actions"], 100 * entry["confidence"]) for entry in model["history"]]
    np.testing.assert_allclose(
        plotted(page.locator("#convergence svg").first, 1), np.transpose(history), atol=0.1
    )
    pitches = np.degrees([[trial.tilt for trial in folder.trials()], model["predicted"]])[..., 1]
    np.testing.assert_allclose(plotted(page.locator("#agreement svg").first, 2), pitches, atol=0.05)


def test_the_page_fits_a_phone(open_report, unsure_run):
    page = open_report(unsure_run)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_diagnosis_is_named_and_its_part_marked(open_report, run_command):
    page = open_report(run_command("diagnose", "--model", "snake", "--robot", "snake", "--damage", "2:stuck"))
    finding = page.locator("#diagnosis tr.faulty").inner_text()
    assert "2" in finding and "stuck" in finding
    assert painted(page, "diagnosis-view", "faulty") > 500
    assert painted(page, "body-view", "faulty") == painted(page, "body-view", "unsure") == 0


def test_a_gait_plays_by_itself_and_goes_somewhere(open_report, run_command):
    page = open_report(run_command("gait", "--model", "snake", "--effort", 0.05))
    canvas, slider = page.locator("#gait-view-1 canvas"), page.locator("#gait-view-1 input")
    page.wait_for_function("slider => slider.value > 2", arg=slider.element_handle())
    page.get_by_role("button", name="Pause").click()
    slider.press("Home")
    first = canvas.evaluate(PIXELS)
    slider.press("End")
    assert canvas.evaluate(PIXELS) != first
    assert float(page.locator("#gait-view-1 output").inner_text().split()[-2]) > 0.02  # metres
