"""The keys of a target whose tool may need a licence."""

import re
from typing import Annotated

from pydantic import AfterValidator, ConfigDict, Field

from dse.engine.plan import Licence
from dse.model.target import Settings

_LICENCE = r"licen[sc]"
REFUSAL = (
    r"\((?:DCSH-1|SEC-12|SEC-50)\)|Unable to obtain feature|Licensed number of users already reached"
    rf"|(?i:flex(?:net|lm)\b.*\berror|^\W*(?:error|fatal)\b.*\b{_LICENCE}(?:e|es|ing)\b(?![.]\w)"
    rf"|\b(?:cannot|can't|could not|unable to|failed to) (?:check ?out|obtain|get|acquire)\b.*\b{_LICENCE}"
    rf"|\b{_LICENCE}es?\b.*\b(?:check ?out failed|denied|refused|not available|unavailable|in use)\b"
    rf"|\bno (?:valid )?{_LICENCE}es?\b)"
)
"""What FlexNet and the vendors' tools print. A banner's "license agreement" does not match."""


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"'{pattern}' is no regular expression: {error}") from None
    return pattern


Pattern = Annotated[str, AfterValidator(_compiles)]


class LicenceOptions(Settings):
    """The first two keys change no result, so they are neither stored nor part of a run ID."""

    model_config = ConfigDict(defer_build=True)  # most commands never meet such a target

    max_runs: int | None = Field(
        default=None, ge=1, exclude=True, description="How many of this target's runs may go at once"
    )
    licence_wait_s: float | None = Field(
        default=None,
        ge=0,
        exclude=True,
        description="For how many seconds a refused licence is tried again. By default 600, or a shorter `timeout`",
    )
    licence_refusal: Pattern | None = Field(
        default=None, description="A log pattern that shows a refused licence, besides those of the known tools"
    )
    licence_variables: list[str] = Field(
        default=[], description="Further environment variables whose values are never stored"
    )

    def licence(self, target_name: str) -> Licence:
        refusal = f"{self.licence_refusal}|{REFUSAL}" if self.licence_refusal else REFUSAL
        return Licence(target_name, self.max_runs, refusal, self.licence_wait_s, tuple(self.licence_variables))
