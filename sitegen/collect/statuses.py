"""What an HTTP status other than success means for a row."""

import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from sitegen.collect.outcomes import Answered, Busy, Outcome, Rejected, Uncertain
from sitegen.formats.replies import Reply, error_codes, http_error

_BUSY = (429, 503, 529)
_SPENT = ("quota", "credit_balance", "spend_limit", "usage_limit", "billing")
_TOP_UP = "The account's quota or credit is spent. Raise it"
_MENDS = {
    401: "Check the key",
    402: _TOP_UP,
    403: "Check that the key may use this model",
    404: "Check --base-url, --api and --model",
    413: "The prompt is too large for this server. Shorten it",
}
_BAD_REQUEST = "Check the model, the settings and the prompt's length"
_LIMIT_FIELDS = {"max_tokens", "max_completion_tokens"}


def failure_outcome(status: int, headers: Mapping[str, str], body: Any) -> Outcome:
    cause, codes = http_error(status, body), error_codes(body)
    if status < 400:
        return Rejected(f"{cause}. Redirects are never followed. Give the final address as --base-url")
    if status < 500 and any(word in code for code in codes for word in _SPENT):
        return Rejected(f"{cause}. {_TOP_UP}")
    if status in _BUSY:
        if headers.get("x-should-retry") == "false":
            return Rejected(f"{cause}. The server asks for no retry. Check the account's limits")
        return Busy(cause, _asked_wait(headers))
    if status == 408:
        return Uncertain(cause)
    if status >= 500:
        return Answered(Reply(error=cause))
    if _LIMIT_FIELDS.intersection(codes):
        return Rejected(f"{cause}. Check --token-limit-field and --max-output-tokens")
    return Rejected(f"{cause}. {_MENDS.get(status, _BAD_REQUEST)}")


def _asked_wait(headers: Mapping[str, str]) -> float | None:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(ValueError):
            if (seconds := float(headers.get(name, "")) / per_second) >= 0:
                return seconds
    with suppress(ValueError, OverflowError):
        return max(parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time(), 0)
    return None
