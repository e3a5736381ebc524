"""Commands on datasets."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from casewise.cli.options import AsJson, Map, WhyLooser, workspace
from casewise.cli.terminal import print_bytes, report, report_table, save, warn, warn_of
from casewise.errors import CasewiseError
from casewise.i18n import _, n_
lazy from casewise.formats.run_part import column_choices
lazy from casewise.wording import term, when
lazy from casewise.workbench import datasets, library
lazy from casewise.workbench.masking import Choice

app = Typer(help="Import, list, compare and export datasets.", no_args_is_help=True)
Name = Annotated[str, Argument(metavar="NAME[@VERSION]")]


@app.command("import")
def import_(
    file: Annotated[str, Argument(help="A table, a YAML or JSON dataset, or a stored run's name.")],
    name: Annotated[str, Option(help="The dataset's name. If it exists, this is its next version.")],
    columns: Map = None,
    reason: WhyLooser = "",
    mask: Annotated[bool | None, Option("--mask/--keep", help="What to do with personal data in it.")] = None,
    as_json: AsJson = False,
) -> None:
    """Store a dataset, or the cases of a run."""
    personal: Choice | None = None if mask is None else "mask" if mask else "keep"
    dataset, notices = datasets.import_dataset(
        workspace(), file, name, reason, column_choices(columns), personal
    )
    warn_of(notices)
    count = len(dataset.value.cases)
    told = n_("{name} has {n} case.", "{name} has {n} cases.", count, name=dataset.label)
    report({"name": dataset.name, "version": dataset.number, "cases": count}, told, as_json)


@app.command("list")
def list_(as_json: AsJson = False) -> None:
    """List the datasets and their versions."""
    ws = workspace()
    found = [
        (name, c)
        for name in library.names(ws, datasets.KIND)
        for c in library.history(ws, datasets.KIND, name)
    ]
    values = [
        {"name": name, "version": c.number, "by": c.by, "at": c.at, "reason": c.reason} for name, c in found
    ]
    rows = [[f"{name}@{c.number}", c.by, when(c.at), c.reason] for name, c in found]
    report_table(values, [_("Dataset"), _("Who"), _("When"), _("Reason")], rows, as_json)


@app.command()
def diff(before: Name, after: Name, as_json: AsJson = False) -> None:
    """What differs between two versions."""
    edits = datasets.differences(
        *(datasets.open_dataset(workspace(), name).value for name in (before, after))
    )
    rows = [[edit.case_id, term(edit.kind), ", ".join(edit.fields)] for edit in edits]
    report_table(edits, [_("Case"), _("Change"), _("Fields")], rows, as_json)


@app.command()
def export(
    name: Name,
    output: Annotated[
        Path | None, Option("--output", "-o", help=".yaml or .json; .csv or .xlsx for a table.")
    ] = None,
    split: Annotated[
        bool, Option("--split", help="Numbered CSV files that each fit Deep Agent Builder.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Export a dataset: as JSON on standard output, or by the file's extension."""
    if split and not (output and output.suffix.lower() == ".csv"):
        raise CasewiseError(_("--split needs -o FILE.csv."))
    parts = datasets.export_dataset(workspace(), name, output.name if output else "dataset.json", split)
    if not output:
        print_bytes(parts[0])
        return
    if output.suffix.lower() in (".csv", ".tsv", ".xlsx"):
        warn(_("YAML and JSON keep everything. A table has the question and the answer."), "dim")
    paths = (
        [output.with_stem(f"{output.stem}-{n}") for n in range(1, len(parts) + 1)] if parts[1:] else [output]
    )
    for path, part in zip(paths, parts, strict=True):
        save(path, part)
    report({"files": paths}, "\n".join(map(str, paths)), as_json)
