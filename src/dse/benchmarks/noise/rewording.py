"""Rewords small Verilog modules at random without changing their function, and has Yosys prove that.

A module's header is one line, and so is each declaration and statement. Only operators in brackets are reworded.
"""

import random
import re
from dataclasses import dataclass
from pathlib import Path

from dse.engine.plan import Plan, Steps

_COMMUTATIVE = ("+", "*", "&", "|", "^", "==")
_DECLARED = re.compile(r"\b(?:input|output reg|reg|wire) (?:\[\d+:0\] )?(\w+)")
_INNERMOST = re.compile(r"\(([^()]*)\)")
_OPEN, _CLOSE, _SPACE = "\x01", "\x02", "\x03"
"""These stand in for the brackets and spaces of an expression that has been dealt with."""


@dataclass(frozen=True)
class Text:
    """One wording of a module. Wording 0 is the original."""

    module: str
    wording: int
    verilog: str
    names: dict[str, str]
    """The new name of each signal that has one."""

    @property
    def name(self) -> str:
        return f"{self.module}-{self.wording}"


def texts(file: str, wordings: int) -> list[Text]:
    """That many wordings of each module in one of this folder's files. They are the same in every run."""
    source = Path(__file__).with_name(file).read_text()
    found = []
    for module in re.finditer(r"^module (\w+).*?^endmodule\n", source, re.DOTALL | re.MULTILINE):
        found.append(Text(module[1], 0, module[0], {}))
        found += [reworded(module[1], module[0], wording) for wording in range(1, wordings)]
    return found


def reworded(module: str, verilog: str, wording: int) -> Text:
    """The module with other names, orders and operators, and with logic that no output depends on."""
    chance = random.Random(f"{module} {wording}")
    header, *lines, _ = verilog.splitlines()
    ports = header[header.index("(") + 1 : -2].split(", ")
    declarations = [line for line in lines if line.startswith(("  reg", "  wire"))]
    statements = [_statement(line, chance) for line in lines if line not in declarations]
    signals = [name for name in _DECLARED.findall(verilog) if name != "clk"]
    for index in range(chance.randrange(3)):
        declarations.append(f"  wire [7:0] unused{index};")
        statements.append(f"  assign unused{index} = {chance.choice(signals)} + {chance.choice(signals)};")
    for part in (ports, declarations, statements):
        chance.shuffle(part)
    text = "\n".join([f"module {module}({', '.join(ports)});", *declarations, *statements, "endmodule\n"])
    names = {name: f"{chance.choice('abcdefghijklmnopqrstuvwxyz')}_{name}" for name in signals if chance.random() < 0.5}
    return Text(module, wording, re.sub(r"(?<!')\b\w+", lambda word: names.get(word[0], word[0]), text), names)


def _statement(line: str, chance: random.Random) -> str:
    if case := re.fullmatch(r"(  always @\* case \S+ )(.*); endcase", line):
        arms = case[2].split("; ")
        chance.shuffle(arms)
        line = f"{case[1]}{'; '.join(arms)}; endcase"
    line = line.replace(", ", "," + _SPACE)
    while _INNERMOST.search(line):
        line = _INNERMOST.sub(lambda inner: _OPEN + _SPACE.join(_expression(inner[1].split(), chance)) + _CLOSE, line)
    if (choice := _as_choice(line)) and chance.random() < 0.5:
        line = choice
    return line.replace(_OPEN, "(").replace(_CLOSE, ")").replace(_SPACE, " ")


def _expression(words: list[str], chance: random.Random) -> list[str]:
    """The operands and operators of one pair of brackets, half of the time in another form."""
    if chance.random() < 0.5:
        return words
    match words:
        case [operand, "==", "0"]:
            return [f"~|{operand}"]
        case [left, operator, right] if operator in _COMMUTATIVE:
            return [right, operator, left]
        case [left, "<", right]:
            return [right, ">", left]
        case [condition, "?", chosen, ":", other]:
            return [f"!{condition}", "?", other, ":", chosen]
    return words


def _as_choice(line: str) -> str | None:
    """A register's `<= (c ? a : b)` as `if` and `else`, where the condition and the first value are single words."""
    word = f"([^{_OPEN}{_CLOSE}{_SPACE}]+)"
    if found := re.fullmatch(
        rf"(.* )(\w+) <= {_OPEN}{word}{_SPACE}\?{_SPACE}{word}{_SPACE}:{_SPACE}(.*){_CLOSE};", line
    ):
        always, register, condition, chosen, other = found.groups()
        return f"{always}if ({condition}) {register} <= {chosen}; else {register} <= {other};"
    return None


def prove_equivalent(wordings: list[Text]) -> Steps[None]:
    """Prove that each wording has its original's outputs and next state in every state. Raises Failure if not."""
    script = []
    for text in wordings:
        if text.wording:
            for wording, name in ((0, "gold"), (text.wording, "gate")):
                script += [f"read_verilog {text.module}-{wording}.v", f"rename {text.module} {name}"]
            script += ["cd gate", *(f"rename {new} {old}" for old, new in text.names.items()), "cd"]
            script += ["proc -norom", "expose -dff -evert-dff gold gate"]
            script += ["miter -equiv -flatten -make_assert gold gate miter", "hierarchy -top miter", "opt"]
            script += ["sat -verify -prove-asserts", "design -reset"]
    files = {f"{text.name}.v": text.verilog for text in wordings} | {"prove.ys": "\n".join(script) + "\n"}
    yield Plan("proof of equivalence", dict(files), (("yosys", "-s", "prove.ys"),), ())
