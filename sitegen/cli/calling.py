"""The options that `run` and `judge` share."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from sitegen.cli.publishing import Number, with_options

if TYPE_CHECKING:
    from sitegen.collect.runner import Access
    from sitegen.collect.target import Target


class Calling(NamedTuple):
    """The options that choose rows and pace requests. The others shape a request, and make a Target."""

    send: bool
    sides: tuple[str, ...]
    limit: int | None
    skip_uncertain: bool
    key_env: str | None
    timeout: float
    concurrency: int

    def access(self, target: "Target") -> "Access":
        from sitegen.collect.runner import Access
        from sitegen.collect.target import read_key

        return Access(read_key(target, self.key_env) if self.send else "", self.timeout, self.concurrency)


# A batch file takes these too.
request_options = with_options(
    click.option(
        "--max-output-tokens",
        metavar="N",
        type=click.IntRange(min=1),
        help="The most tokens in one reply; 1,024 by default.",
    ),
    click.option("--temperature", metavar="T", type=Number(min=0), help="Sent only if given."),
    click.option("--seed", metavar="N", type=int, help="Sent only if given."),
    click.option(
        "--param",
        "params",
        metavar="KEY=VALUE",
        multiple=True,
        help="A further field of each request, as JSON or plain text. Repeatable.",
    ),
    click.option(
        "--token-limit-field",
        type=click.Choice(["max_tokens", "max_completion_tokens"]),
        help="By default max_tokens, but max_completion_tokens at api.openai.com.",
    ),
)
_options = with_options(
    click.option("--base-url", metavar="URL", help="The server: https, or http on loopback."),
    click.option("--run", "send", is_flag=True, help="Send the requests. Without it, only show the plan."),
    click.option(
        "--variant", "--side", "sides", metavar="ID", multiple=True, help="Only this variant. Repeatable."
    ),
    click.option("--limit", metavar="N", type=click.IntRange(min=1), help="Send at most N rows this time."),
    click.option("--skip-uncertain", is_flag=True, help="Go on without rows whose reply never arrived."),
    request_options,
    click.option(
        "--anthropic-version", metavar="DATE", help="Anthropic's API version; 2023-06-01 by default."
    ),
    click.option("--key-env", metavar="NAME", help="The variable with the key; SITEGEN_API_KEY by default."),
    click.option(
        "--timeout",
        metavar="SECONDS",
        default=60.0,
        show_default=True,
        type=Number(0, 86_400, min_open=True),
        help="The time allowed for one whole reply.",
    ),
    click.option(
        "--concurrency",
        metavar="N",
        type=click.IntRange(1, 128),
        default=1,
        show_default=True,
        help="Requests in flight at once.",
    ),
)


def calling_options(command: Callable[..., int]) -> Callable[..., int]:
    @wraps(command)
    def gathered(**options: Any) -> int:
        return command(Calling(*(options.pop(name) for name in Calling._fields)), **options)

    return _options(gathered)
