"""Where a judge or an agent is called, and what its tokens cost."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated, Any, NamedTuple
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field
lazy import genai_prices

from casewise.errors import CasewiseError, ForbiddenError
from casewise.i18n import N_, _
from casewise.model.base import Runnable, Written

SECRET_PREFIX = "CASEWISE_SECRET_"


def _url(url: str) -> str:
    parts = urlsplit(url.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError(_("A URL starts with http:// or https:// and names a host."))
    if parts.username or re.search(r"(?i)(key|token|secret|password|sig)=", parts.query):
        raise ValueError(_("Keep credentials out of the URL. Name their variable in api_key_env."))
    return url.strip()


def _variable(name: str) -> str:
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
        raise ValueError(_("Give the name of an environment variable, in capitals, not the key itself."))
    return name


class Usage(NamedTuple):
    """Tokens. `input` includes those that were `cached`."""

    input: int
    output: int
    cached: int = 0

    @classmethod
    def reported(cls, usage: Any) -> Usage | None:
        """From the `usage` of a chat completion."""
        with suppress(AttributeError, KeyError, TypeError, ValueError):
            cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
            return cls(int(usage["prompt_tokens"]), int(usage["completion_tokens"]), int(cached))
        return None

    @classmethod
    def total(cls, parts: Iterable[Usage | None]) -> Usage | None:
        """Unknown if any part is."""
        known = [part or () for part in parts]
        return cls(*map(sum, zip(*known, strict=True))) if known and all(known) else None


class Prices(Written):
    input: float = Field(ge=0)
    output: float = Field(0, ge=0)
    cached_input: float | None = Field(None, ge=0)
    per: int = Field(1_000_000, gt=0)  # tokens


def cost_of(usage: Usage | None, model: str | None, prices: Prices | None = None) -> float | None:
    """At the prices given, or else the published ones that genai-prices bundles. None where neither is known."""
    if usage and prices:
        cached_price = prices.input if prices.cached_input is None else prices.cached_input
        given = (usage.input - usage.cached) * prices.input + usage.cached * cached_price
        return round((given + usage.output * prices.output) / prices.per, 12)
    if usage and model:
        tokens = genai_prices.Usage(
            input_tokens=usage.input, output_tokens=usage.output, cache_read_tokens=usage.cached
        )
        with suppress(LookupError, ValueError):
            return float(genai_prices.calc_price(tokens, model).total_price)
    return None


class Endpoint(Runnable):
    url: Annotated[str, AfterValidator(_url)] = Field(title=N_("URL"))
    api_key_env: Annotated[str, AfterValidator(_variable)] | None = Field(
        None,
        title=N_("Variable that holds the key"),
        description=N_("Such as CASEWISE_SECRET_AGENT, set before the server starts"),
    )
    api_key_header: str | None = Field(None, pattern=r"^[\w-]+$")  # by default the key goes as a bearer token
    retries: int = Field(3, ge=0, le=10)
    prices: Prices | None = None

    @property
    def chat_url(self) -> str:
        base, mark, query = self.url.partition("?")
        return base.rstrip("/").removesuffix("/chat/completions") + "/chat/completions" + mark + query

    def prepare(self) -> None:
        self.api_key()

    def api_key(self) -> str | None:
        key = os.environ.get(self.api_key_env, "").strip() if self.api_key_env else None
        if key is not None and not (key and key.isascii() and key.isprintable()):
            raise CasewiseError(
                _(
                    "The variable {name} does not hold a key. Set it where casewise runs, and start casewise again.",
                    name=self.api_key_env,
                )
            )
        return key

    def check_remote(self) -> None:
        if self.api_key_env and not self.api_key_env.startswith(SECRET_PREFIX):
            raise ForbiddenError(
                _("Here, the variable's name must start with {prefix}.", prefix=SECRET_PREFIX)
            )
