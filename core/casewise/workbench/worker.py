"""A worker takes runs that wait or have lost their holder: whole on SQLite, and by the shard on PostgreSQL."""

import asyncio
import logging
import threading
from collections.abc import Iterator
from contextlib import AsyncExitStack
from typing import Any

from casewise.model.base import now
from casewise.store import jobs as stored
from casewise.store.database import Database, DatabaseError
from casewise.store.tables import JobRow, WorkerRow
from casewise.workbench import jobs
from casewise.workbench.shards import Shard
lazy from casewise.store.queue import Queue

RUNS_AT_ONCE = 4
LOOK_SECONDS, BEAT_SECONDS = 0.5, 5
CALLS_A_SLOT, MOST_SHARDS = 4, 500
log = logging.getLogger(__name__)


def keep_working(database: Database, draining: threading.Event) -> None:
    """Also if the database is out of reach at first."""
    while not draining.is_set():
        try:
            asyncio.run(Worker(database, draining).work())
        except DatabaseError as error:
            log.warning("%s", error)
            draining.wait(BEAT_SECONDS)


class Worker:
    def __init__(self, database: Database, draining: threading.Event) -> None:
        self.database, self.draining, self.name = database, draining, jobs.this_process()
        self._running: set[asyncio.Task[None]] = set()
        self._beat_at = now().timestamp() - BEAT_SECONDS
        self._queue = None
        if not database.is_sqlite:
            self._queue = Queue(database, self._queued_shard)

    async def work(self) -> None:
        """Until `draining` is set, and the calls in flight have ended."""
        jobs.end_stalled(self.database)  # what was left long ago is a person's to resume
        async with AsyncExitStack() as stack:
            if self._queue:
                await stack.enter_async_context(self._queue.working())
            while not self.draining.is_set():
                try:
                    await self._look()
                except Exception as error:  # a worker outlives an outage of its database
                    log.warning("%s", error, exc_info=not isinstance(error, DatabaseError))
                await asyncio.sleep(LOOK_SECONDS)
            await asyncio.gather(*self._running, return_exceptions=True)
        with self.database.writing() as db:
            stored.remove_worker(db, self.name, and_those_before=now() - jobs.SILENCE)
            for job in stored.active_jobs(db) if not jobs.live_workers(db) else ():
                if job.seen_at and not job.holder:
                    jobs.set_status(db, job, "drained")

    async def _look(self) -> None:
        if now().timestamp() > self._beat_at + BEAT_SECONDS:
            await asyncio.to_thread(self._beat, await self._queue.tend() if self._queue else set())
        while len(self._running) < RUNS_AT_ONCE and (shards := await asyncio.to_thread(self._claim)):
            if self._queue:
                await self._queue.put(shards)
            else:
                task = asyncio.create_task(self._whole_run(Shard(self.database, **shards[0])))
                self._running.add(task)
                task.add_done_callback(self._running.discard)

    def _beat(self, queued: set[int]) -> None:
        """A run whose shards are in the queue is in good hands, however long they wait."""
        with self.database.writing() as db:
            db.merge(WorkerRow(name=self.name, seen_at=now()))
            for job in stored.active_jobs(db):
                if job.run_id in queued and job.seen_at and not job.holder:
                    job.seen_at = now()
        self._beat_at = now().timestamp()

    def _claim(self) -> list[dict[str, Any]]:
        with self.database.reading() as db:
            if not any(map(jobs.is_unheld, stored.active_jobs(db))):
                return []
        with self.database.writing() as db:
            job = next(filter(jobs.is_unheld, stored.active_jobs(db)), None)
            if not job or not (plan := stored.plan_of(db, job.run_id)):
                return []
            claimed = {"run_id": job.run_id, "attempt": jobs.claim(job, None if self._queue else self.name)}
            parts = _parts(job, plan.limits.trials, plan.limits.concurrency)
            return [claimed | part for part in parts] if self._queue else [claimed]

    async def _whole_run(self, shard: Shard) -> None:
        await shard.run(self.draining)
        shard.end("drained")

    async def _queued_shard(self, **place: Any) -> None:
        await Shard(self.database, **place).run(self.draining)
        if self.draining.is_set() and self._queue:  # what is left of it is for another worker
            await self._queue.put([place])


def _parts(job: JobRow, trials: int, concurrency: int) -> Iterator[dict[str, int]]:
    cases = job.total // trials  # or a few more, where targets have more trials
    size = max(1, CALLS_A_SLOT * concurrency // trials, cases // MOST_SHARDS)
    return ({"start": start, "stop": start + size} for start in range(0, cases, size))
