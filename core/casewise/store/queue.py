"""On PostgreSQL, shards of runs wait in a Procrastinate queue, which any number of workers share."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from typing import Any

from procrastinate import App, PsycopgConnector
from procrastinate.exceptions import ProcrastinateException
from procrastinate.schema import SchemaManager
from sqlalchemy import inspect, text

from casewise.store.database import Database

SILENT_SECONDS = 10  # a worker that has been silent for this long has lost its jobs
logging.getLogger("procrastinate").setLevel(logging.ERROR)


class Queue:
    def __init__(self, database: Database, handler: Callable[..., Awaitable[None]]) -> None:
        self.database = database
        address = database.url.set(drivername="postgresql").render_as_string(hide_password=False)
        self.app = App(connector=PsycopgConnector(conninfo=address, min_size=1, max_size=4))
        self.task = self.app.task(name="shard")(handler)

    @asynccontextmanager
    async def working(self) -> AsyncIterator[None]:
        """Take shards, one at a time, until the block ends; then finish the one in hand."""
        with self.database.writing() as db:
            if not inspect(db.connection()).has_table("procrastinate_jobs"):
                db.connection().connection.cursor().execute(SchemaManager.get_schema())
        async with self.app.open_async():
            worker = asyncio.create_task(self._take())
            try:
                yield
            finally:
                worker.cancel()
                with suppress(asyncio.CancelledError):
                    await worker

    async def _take(self) -> None:
        task = asyncio.current_task()
        while task and not task.cancelling():
            with suppress(ProcrastinateException):  # the database is restarting
                await self.app.run_worker_async(
                    install_signal_handlers=False,
                    delete_jobs="always",
                    update_heartbeat_interval=2,
                    fetch_job_polling_interval=1,
                )
            await asyncio.sleep(1)

    async def put(self, shards: Iterable[dict[str, Any]]) -> None:
        await self.task.batch_defer_async(*shards)

    async def tend(self) -> set[int]:
        """Hand the shards of dead workers back. Returns the runs that have a shard waiting or in hand."""
        manager = self.app.job_manager
        with suppress(ProcrastinateException):  # another worker got there first
            for job in await manager.get_stalled_jobs(seconds_since_heartbeat=SILENT_SECONDS):
                await manager.retry_job(job)
        with self.database.reading() as db:
            waiting = "SELECT DISTINCT (args ->> 'run_id')::int FROM procrastinate_jobs"
            waiting += " WHERE status IN ('todo', 'doing')"
            return set(db.connection().scalars(text(waiting)))
