"""Run the trials that a study's folder lacks, and write what they show."""

from collections.abc import Callable

from selfmodel_ros.runs.folder import RunFolder
from selfmodel_ros.studies.paper.figures import figures
from selfmodel_ros.studies.paper.plan import Plan
from selfmodel_ros.studies.paper.results import Results
from selfmodel_ros.studies.paper.tables import to_markdown
from selfmodel_ros.studies.paper.trial import run_trial
from selfmodel_ros.studies.plots import save_figure
from selfmodel_ros.studies.workers import Runner

NUMBERS, CLAIMS = "study.csv", "claims.md"


def record_name(method: str, number: int) -> str:
    return f"trials/{method}-{number:03}.json"


def run_trials(plan: Plan, folder: RunFolder, runner: Runner, progress: Callable[[int], object]) -> Results:
    """Only this process writes, so workers need no shared disk. `progress` hears how many trials are done."""
    (folder.path / "trials").mkdir(exist_ok=True)
    numbers = range(1, plan.trials + 1)
    tasks = [
        (plan, m, number)
        for m in plan.methods
        for number in numbers
        if not folder.has(record_name(m, number))
    ]
    done = len(plan.methods) * plan.trials - len(tasks)
    progress(done)
    for count, record in enumerate(runner(run_trial, tasks), done + 1):
        folder.write_json(record_name(record["method"], record["trial"]), record)
        progress(count)
    return Results(
        plan, {m: [folder.read_json(record_name(m, number)) for number in numbers] for m in plan.methods}
    )


def write_findings(results: Results, folder: RunFolder) -> str:
    """Write the numbers, the figures and the tables, and return the tables."""
    folder.write(NUMBERS, results.to_csv())
    for name, figure in figures(results):
        save_figure(figure, folder, name)
    folder.write(CLAIMS, tables := to_markdown(results))
    return tables
