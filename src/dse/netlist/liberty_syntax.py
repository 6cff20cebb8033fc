"""The syntax of Liberty files: nested groups of attributes."""

import re
from dataclasses import dataclass, field

_SKIP = r"(?:\s|\\\r?\n|/\*.*?\*/|//[^\n]*)*+"
_STRING = r'"[^"]*+"'
_STATEMENT = re.compile(
    rf"""{_SKIP}(?:
        (?P<close>\}})
      | (?P<name>[\w.]+)\s*(?:
            :\s*(?P<value>{_STRING}|[^;\n}}]*?(?=\s*(?:[;\n}}]|/\*)))
          | \((?P<arguments>(?:{_STRING}|[^")])*+)\)(?P<open>{_SKIP}\{{)?
        )
      | (?P<end>\Z)
    )(?:\s*;)*""",
    re.VERBOSE | re.DOTALL,
)
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")


@dataclass
class Group:
    kind: str
    arguments: list[str]
    attributes: dict[str, str] = field(default_factory=dict)
    repeated: list[tuple[str, str]] = field(default_factory=list)
    """Every attribute written as `name (arguments)`, in order."""
    groups: list["Group"] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.arguments[0]

    def all(self, kind: str) -> list["Group"]:
        return [group for group in self.groups if group.kind == kind]

    def numbers(self, name: str) -> list[float]:
        return [float(number) for number in _NUMBER.findall(self.attributes.get(name, ""))]

    def number(self, name: str) -> float | None:
        return next(iter(self.numbers(name)), None)


def split_arguments(text: str) -> list[str]:
    return [word.strip().strip('"') for word in text.split(",")]


def parse(text: str) -> Group:
    """The file's `library` group. Raises ValueError with the line at fault."""
    stack = [Group("file", [])]
    position = 0
    while (match := _STATEMENT.match(text, position)) and match["end"] is None:
        if match["close"]:
            if len(stack) == 1:
                break
            stack.pop()
        elif match["open"]:
            stack[-1].groups.append(group := Group(match["name"], split_arguments(match["arguments"])))
            stack.append(group)
        elif match["arguments"] is not None:
            stack[-1].attributes[match["name"]] = match["arguments"]
            stack[-1].repeated.append((match["name"], match["arguments"]))
        else:
            stack[-1].attributes[match["name"]] = re.sub(r"\\\r?\n", "", match["value"]).strip('" ')
        position = match.end()
    if not match or match["close"] or len(stack) > 1 or not stack[0].all("library"):
        line = text.count("\n", 0, len(text) - len(text[position:].lstrip())) + 1
        raise ValueError(f"line {line}: not Liberty syntax, or the file is cut short")
    return stack[0].all("library")[0]
