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

from casewise.errors import CallError, CasewiseError
from casewise.i18n import _

NAME_PATTERN = r"^[\w.]+:[\w.]+$"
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
            future.set_exception(
                error
                if isinstance(error, Exception) and not isinstance(error, StopIteration)
                else RuntimeError(repr(error))
            )

    Thread(target=copy_context().run, args=[work], daemon=True).start()
    return await asyncio.wrap_future(future)


async def call(function: Callable[..., Any], argument: Any, timeout: float) -> Any:
    """The function's value, sync or async. Whatever goes wrong in it is a CallError that says where."""
    try:
        async with asyncio.timeout(timeout) as limit:
            value = (
                function(argument)
                if inspect.iscoroutinefunction(function)
                else await in_thread(function, argument)
            )
            return await value if inspect.isawaitable(value) else value
    except (Exception, SystemExit) as error:
        if limit.expired():
            raise CallError(_("There was no answer within {seconds:g} s.", seconds=timeout)) from None
        frame = inspect.trace()[-1]
        raise CallError(
            f"{type(error).__name__}: {error} ({Path(frame.filename).name}:{frame.lineno})"
        ) from error
