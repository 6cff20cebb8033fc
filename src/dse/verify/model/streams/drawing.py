"""Known answers of any length, drawn at random and worked out by the user's reference model."""

import inspect
import random
from collections.abc import Iterable

from dse.model.design import ModelSettings
from dse.verify.model.bench import Mismatch
from dse.verify.model.loading import load_function
from dse.verify.model.streams.answer_files import Answer
from dse.verify.model.streams.operation import BadVectors

VARIED_BYTES = 512
"""An operation of this size has several blocks, so the design switches as usual even if it is repeated."""
MOST_BYTES = 1 << 20

_SHORT_DRAWS = 4
_CHECKED_SIZES = ((0, 0), (1, 0), (0, 1), (7, 9), (8, 8), (15, 17), (16, 16), (17, 15), (32, 0), (33, 32), (64, 0))
"""The bytes of message and of associated data that are tried where there is no file of known answers."""
_FIELDS = {1: (("Msg",), "MD"), 4: (("Key", "Nonce", "AD", "PT"), "CT")}
"""The fields that a function takes and the one that it gives, by its number of arguments. The names are NIST's."""


class Reference:
    """A function of a message, or of a key, a nonce, associated data and a plaintext. Raises BadVectors."""

    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._function = load_function(settings, {})
        arguments = inspect.signature(self._function).parameters.values()
        needed = [each for each in arguments if each.default is each.empty and each.kind < each.VAR_POSITIONAL]
        self._name = f"{settings.function} in {settings.file}"
        if len(needed) not in _FIELDS:
            raise BadVectors(f"{self._name} must take (message), or (key, nonce, ad, plaintext)")
        self._given, self._result = _FIELDS[len(needed)]

    def check(self, answers: Iterable[Answer]) -> None:
        """Raises Mismatch where the function disagrees with a known answer of its kind."""
        for answer in (each for each in answers if each.has(*self._given, self._result)):
            if self._called(*map(answer.joined, self._given)) != answer.joined(self._result):
                raise Mismatch(f"the model itself disagrees with {answer.place}")

    def short_answers(self, rng: random.Random) -> list[Answer]:
        """Answers whose sizes lie at and beside the ends of usual blocks."""
        sizes = dict.fromkeys((size, ad if "AD" in self._given else 0) for size, ad in _CHECKED_SIZES)
        return [self._drawn(rng, size, ad, "") for size, ad in sizes]

    def answers_of_size(self, rng: random.Random, message_bytes: int, ad_bytes: int) -> list[Answer]:
        if not 0 <= min(message_bytes, ad_bytes) <= max(message_bytes, ad_bytes) <= MOST_BYTES:
            raise BadVectors(f"the workload's BYTES and AD_BYTES must be from 0 to {MOST_BYTES:,}")
        count = 1 if message_bytes + ad_bytes >= VARIED_BYTES else _SHORT_DRAWS
        return [self._drawn(rng, message_bytes, ad_bytes, f", draw {number + 1}") for number in range(count)]

    def _drawn(self, rng: random.Random, message_bytes: int, ad_bytes: int, which: str) -> Answer:
        sizes = {"Key": self._settings.key_bytes, "Nonce": self._settings.nonce_bytes, "AD": ad_bytes}
        fields = {name: rng.randbytes(sizes.get(name, message_bytes)) for name in self._given}
        fields[self._result] = self._called(*fields.values())
        place = f"{self._name} on {message_bytes} bytes{f' and {ad_bytes} of AD' if ad_bytes else ''}{which}"
        return Answer(place, {name: [value.hex()] for name, value in fields.items()})

    def _called(self, *arguments: bytes) -> bytes:
        result = self._function(*arguments)
        if not isinstance(result, bytes | bytearray):
            raise BadVectors(f"{self._name} must return bytes, not {type(result).__name__}")
        return bytes(result)
