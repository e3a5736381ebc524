"""A team's own Python function, named as `module:function`."""

import asyncio
import inspect
import sys
import uuid
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import copy_context
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from threading import Thread
from typing import Any

from pydantic import Field

from casewise.errors import CallError, CasewiseError, ForbiddenError
from casewise.i18n import N_, _
from casewise.model.base import Folder, Runnable

_given: dict[str, Callable[..., Any]] = {}


def named(function: Callable[..., Any]) -> str:
    """A name under which this process finds this very function, even one from a notebook that is redefined later."""
    name = f"given:f{uuid.uuid4().hex}"
    _given[name] = function
    return name


@cache
def load(name: str, folder: str | None) -> Callable[..., Any]:
    """Modules are looked for beside the file that named the function, then in the current folder."""
    sys.path[:0] = [path for path in (folder, str(Path.cwd())) if path and path not in sys.path]
    try:
        function: Callable[..., Any] = _given.get(name) or resolve_name(name)
    except (Exception, SystemExit) as error:  # importing runs the team's code
        raise CasewiseError(_("{name} cannot be loaded: {cause}", name=name, cause=repr(error))) from error
    if not callable(function):
        raise CasewiseError(_("{name} is not a function.", name=name))
    return function


async def in_thread(function: Callable[..., Any], *arguments: Any) -> Any:
    """In a thread of its own, so that a call which never returns holds up neither other calls nor the exit."""
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()

    def work() -> None:
        try:
            future.set_result(function(*arguments))
        except BaseException as error:
            awaitable = isinstance(error, Exception) and not isinstance(error, StopIteration)
            future.set_exception(error if awaitable else RuntimeError(repr(error)))

    Thread(target=copy_context().run, args=[work], daemon=True).start()
    return await asyncio.wrap_future(future)


class Function(Runnable):
    title = N_("Python function")
    function: str = Field(pattern=r"^[\w.]+:[\w.]+$")
    folder: Folder = None

    def prepare(self) -> None:
        load(self.function, self.folder)

    def check_remote(self) -> None:
        raise ForbiddenError(_("Python code can be named only in a file, on the command line."))

    async def value_for(self, argument: Any, timeout: float) -> Any:
        """It may be sync or async. Whatever goes wrong in it is a CallError that says where."""
        function = load(self.function, self.folder)
        try:
            async with asyncio.timeout(timeout) as limit:
                is_async = inspect.iscoroutinefunction(function)
                value = function(argument) if is_async else await in_thread(function, argument)
                return await value if inspect.isawaitable(value) else value
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            task = asyncio.current_task()
            if isinstance(error, asyncio.CancelledError) and task and task.cancelling():
                raise  # cancelled from outside, not by the function
            if limit.expired():
                raise CallError(_("There was no answer within {seconds:g} s.", seconds=timeout)) from None
            frame = inspect.trace()[-1]
            place = f"{Path(frame.filename).name}:{frame.lineno}"
            raise CallError(f"{type(error).__name__}: {error} ({place})") from error
