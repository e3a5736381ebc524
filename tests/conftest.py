import json
import os
import shutil
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from casewise.cli import main
from casewise.workbench.workspace import local_workspace
from tests.helpers import CASEWISE, SHARED, free_port, unavailable
from tests.loopback import Endpoint

settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def _own_database(tmp_path, monkeypatch):
    monkeypatch.setenv("CASEWISE_DB", f"sqlite:///{tmp_path / 'data' / 'casewise.db'}")
    monkeypatch.setenv("CASEWISE_USER", "mina")
    monkeypatch.setenv("LANGUAGE", "en")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def ws():
    return local_workspace()


class Postgres:
    def __init__(self, folder):
        found = [shutil.which("initdb"), *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")))]
        if not any(found):
            unavailable("PostgreSQL is not installed")
        self.bin = Path(next(filter(None, found))).resolve().parent
        self.folder, self.port = folder, free_port()
        self.user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        if self.user:
            shutil.chown(folder, self.user)
        self.run(
            "initdb", "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "-N"
        )

    def run(self, program, *arguments):
        command = [self.bin / program, *arguments]
        subprocess.run(command, cwd=self.folder, user=self.user, check=True, stdout=subprocess.DEVNULL)

    def control(self, action, mode="fast"):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} -F -c max_connections=300"
        self.run("pg_ctl", action, "-D", "data", "-l", "log", "-w", "-m", mode, "-o", options)

    def new_database(self):
        name = f"t{uuid.uuid4().hex}"
        self.run("createdb", "-h", "127.0.0.1", "-p", str(self.port), "-U", "postgres", name)
        return f"postgresql://postgres@127.0.0.1:{self.port}/{name}"


@pytest.fixture(scope="session")
def postgres():
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(folder)
        server.control("start")
        yield server
        server.control("stop", "immediate")


@pytest.fixture(params=["sqlite", "postgresql"])
def any_ws(request, monkeypatch):
    """A workspace on each kind of database. Commands in the same test use it too."""
    if request.param == "postgresql":
        monkeypatch.setenv("CASEWISE_DB", request.getfixturevalue("postgres").new_database())
    workspace = local_workspace()
    yield workspace
    workspace.database.engine.dispose()


@pytest.fixture(scope="session")
def data():
    if not (SHARED / "data").is_dir():
        pytest.skip("the public evaluation data is not beside this checkout")
    return SHARED / "data"


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["casewise", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        ran = Ran(stop.value.code, *capsys.readouterr())
        assert "Traceback" not in ran.err, ran.err
        return ran

    return run


@pytest.fixture
def endpoint():
    """Starts loopback servers that answer with a function of the request."""
    servers = []

    def start(answer):
        servers.append(Endpoint(answer))
        return servers[-1]

    yield start
    for server in servers:
        server.close()


@pytest.fixture
def team(monkeypatch):
    """Turns sign-in on, for a server on the port that this gives. No provider answers unless a test starts one."""
    port = free_port()
    settings = {
        "OIDC_ISSUER": f"http://127.0.0.1:{free_port()}",
        "OIDC_CLIENT_ID": "casewise",
        "OIDC_CLIENT_SECRET": "simulated",
        "COOKIE_SECRET": "c" * 32,
        "PUBLIC_URL": f"http://127.0.0.1:{port}",
        "LEAD": "Lead@example.com",
    }
    for name, value in settings.items():
        monkeypatch.setenv(f"CASEWISE_{name}", value)
    return port


@pytest.fixture
def spawn():
    """Starts real casewise processes, and ends those that are left."""
    processes = []

    def start(*arguments):
        processes.append(subprocess.Popen([*CASEWISE, *map(str, arguments)], stdout=subprocess.DEVNULL))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()
