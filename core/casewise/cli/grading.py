"""Commands that grade runs and check the judge."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from casewise.cli.options import AsJson, Map, RunName, Stated, reads_files, workspace
from casewise.cli.runs import opened, report_runs
from casewise.cli.terminal import print_json, progress, report, say, table, warn_of
from casewise.i18n import _, n_
lazy from casewise.formats.run_part import column_choices
lazy from casewise.formats.source import read_file
lazy from casewise.workbench import datasets, grading, labelling

app = Typer()
labels = Typer(help="Import people's labels.", no_args_is_help=True)


@app.command()
@reads_files
def grade(
    run: RunName,
    name: Annotated[str, Option(help="The new run's name.")],
    reading: Stated,
    evaluator: Annotated[
        str | None, Option(help="A file, a stored name or a type. Without it the scores stay.")
    ] = None,
    dataset: Annotated[
        str | None, Option(help="A file or a stored name, for references and assertions.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Grade a run again, as a new run, with no call to the agent."""
    ws = workspace()
    grader = grading.open_evaluator(ws, evaluator) if evaluator else None
    cases = datasets.dataset_to_use(ws, dataset, tell=warn_of) if dataset else None
    source = opened(run, reading)
    with progress(_("Grading")) as advance:
        graded = grading.grade_again(ws, source, name, grader, cases, advance)
    warn_of(graded.notices)
    report_runs([(graded.row.run, graded.row.summary)], as_json)


@labels.command("import")
def import_labels(
    file: Annotated[Path, Argument(help="A table with case_id and label: correct, partial or incorrect.")],
    run: Annotated[str, Option(help="The stored run whose results were labelled.")],
    columns: Map = None,
    as_json: AsJson = False,
) -> None:
    """Store people's labels of a run's results."""
    count = labelling.import_labels(workspace(), run, read_file(file), column_choices(columns))
    report({"labels": count}, n_("{n} label was stored.", "{n} labels were stored.", count), as_json)


@app.command()
def agreement(
    source: Annotated[
        str | None, Argument(metavar="[RUN|FILE]", help="A run, or a table with human and judge columns.")
    ] = None,
    columns: Map = None,
    as_json: AsJson = False,
) -> None:
    """How well each evaluator agrees with people's labels."""
    if source and Path(source).is_file():
        found = {
            source: labelling.agreement_in_file(workspace(), read_file(Path(source)), column_choices(columns))
        }
    else:
        found = {report.title: report.agreement for report in labelling.reports(workspace(), source)}
    if as_json:
        values = [{"evaluator": title} | figures.model_dump() for title, figures in found.items()]
        print_json(values[0] if source else values)
        return
    for title, figures in found.items():
        say(f"{title}: {figures.text}", "bold")
        rows = [[person, *map(str, counts.values())] for person, counts in figures.confusion.items()]
        table([_("People \\ judge"), *figures.confusion], rows)
    if not found:
        say(_("No labels yet."))
