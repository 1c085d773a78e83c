"""The options that `run` and `judge` share."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, NamedTuple

import click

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


def _usable_timeout(ctx: click.Context, param: click.Parameter, seconds: float) -> float:
    if not 0 < seconds <= 86_400:  # unlike click's range, this refuses NaN
        raise click.BadParameter(f"{seconds:g} is not a number of seconds above 0 and within a day.")
    return seconds


_OPTIONS = (
    click.option("--base-url", metavar="URL", help="The server: https, or http on loopback."),
    click.option("--run", "send", is_flag=True, help="Send the requests. Without it, only show the plan."),
    click.option("--side", "sides", metavar="ID", multiple=True, help="Only this variant. Repeatable."),
    click.option("--limit", metavar="N", type=click.IntRange(min=1), help="Send at most N rows this time."),
    click.option("--skip-uncertain", is_flag=True, help="Go on without rows whose reply never arrived."),
    click.option(
        "--max-output-tokens",
        metavar="N",
        type=click.IntRange(min=1),
        default=1024,
        show_default=True,
        help="The most tokens in one reply.",
    ),
    click.option("--temperature", metavar="T", type=click.FloatRange(min=0), help="Sent only if given."),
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
    click.option(
        "--anthropic-version", metavar="DATE", help="Anthropic's API version; 2023-06-01 by default."
    ),
    click.option("--key-env", metavar="NAME", help="The variable with the key; SITEGEN_API_KEY by default."),
    click.option(
        "--timeout",
        metavar="SECONDS",
        default=60.0,
        show_default=True,
        callback=_usable_timeout,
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

    decorated: Callable[..., int] = gathered
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated


def same_command(*flags: str, without: str = "") -> list[str]:
    """The words of the running command with `flags` added, to suggest as the next one."""
    context = click.get_current_context()
    words = [context.command.name or ""]
    for param in context.command.params:
        name = param.name or ""
        if (
            name == without
            or context.get_parameter_source(name) is not click.core.ParameterSource.COMMANDLINE
        ):
            continue
        value, option = context.params[name], max(param.opts, key=len)
        for each in value if isinstance(value, tuple) else [value]:
            if isinstance(param, click.Argument):
                words.append(str(each))
            else:
                words += [option] if each is True else [option, str(each)]
    return words + [flag for flag in flags if flag not in words]
