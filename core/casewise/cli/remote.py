"""With CASEWISE_URL, the commands that CI needs work on a team's server. Files are read here, and stored there."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

lazy import httpx

from casewise.cli.terminal import print_json, say, warn_of
from casewise.errors import CasewiseError
from casewise.i18n import _, language
lazy from casewise.cli.runs import opened
lazy from casewise.cli.views import show_reading
lazy from casewise.formats.run_part import Reading
lazy from casewise.model.run import GradedBy
lazy from casewise.wording import passed_of, term
lazy from casewise.workbench.reading import read_files
lazy from casewise.workbench.runs import OpenRun
lazy from casewise.workbench.workspace import local_workspace

WAIT_SECONDS = 900
is_path = os.path.exists  # False, not an error, for a name that is no valid path


@dataclass(frozen=True)
class Server:
    url: str

    @classmethod
    def named(cls) -> Server | None:
        return cls(url.rstrip("/")) if (url := os.environ.get("CASEWISE_URL", "").strip()) else None

    def send(self, method: str, path: str, data: bytes | None = None, json: Any = None, **query: Any) -> Any:
        token = os.environ.get("CASEWISE_TOKEN", "").strip()
        if not (token.isascii() and token.isprintable()):
            raise CasewiseError(_("The variable {name} does not hold a key.", name="CASEWISE_TOKEN"))
        headers = {"Accept-Language": language.get()}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        params = {name: value for name, value in query.items() if value is not None}
        try:
            reply = httpx.request(
                method,
                f"{self.url}/api/{path}",
                content=data,
                json=json,
                params=params,
                headers=headers,
                timeout=WAIT_SECONDS,
            )
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise CasewiseError(
                _("{host} cannot be reached: {cause}", host="CASEWISE_URL", cause=str(error) or repr(error))
            ) from error
        is_json = "json" in reply.headers.get("content-type", "")
        if not reply.is_success or not (is_json or path.endswith("/export")):
            said = reply.json().get("message") if is_json else None
            raw = _("The endpoint answered {status}: {text}", status=reply.status_code, text=reply.text[:200])
            raise CasewiseError(said or raw)
        return reply

    def run_path(self, name: str) -> str:
        return f"runs/{quote(name, safe='')}"

    def runs(self) -> list[Any]:
        found, offset = list[Any](), 0
        while offset is not None:
            page = self.send("GET", "runs", offset=offset, limit=1000).json()
            found, offset = found + page["items"], page["next_offset"]
        return found

    def store(self, run: OpenRun, name: str | None = None, into: str | None = None) -> Any:
        stored = self.send("POST", "runs/import", run.as_file("run.jsonl.gz"), name=name, into=into).json()
        warn_of(stored["notices"])
        return stored

    def import_path(self, path: Path, reading: Reading, into: str | None = None) -> list[Any]:
        if into:
            reading = reading.on_the_scale_of(
                GradedBy(**self.send("GET", self.run_path(into)).json()["evaluator"])
            )
        found = read_files(ws := local_workspace(), path, reading)
        for read in found:
            show_reading(read)
        return [self.store(OpenRun(ws, d.side, d), d.run.name if d.named else None, into) for d in found]

    def stored_name(self, reference: str, reading: Reading) -> str:
        """A path is imported first, so that the link has something to show."""
        return self.store(opened(reference, reading))["name"] if is_path(reference) else reference


def report_runs(runs: list[Any], as_json: bool, always_a_list: bool = False) -> None:
    if as_json:
        print_json(runs if always_a_list or runs[1:] else runs[0])
        return
    for run in runs:
        tally = passed_of(run["passed"], run["usable"], run["errors"])
        say(f"{run['name']}  {term(run['status'])}  {tally}  {run.get('link', '')}".strip())
