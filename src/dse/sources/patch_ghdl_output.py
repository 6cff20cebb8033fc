"""Mend the Verilog that `ghdl --synth` writes.

GHDL's netlist is right, but its Verilog writer is not. Release 2.0 drops `when others` and writes wide constants as
strings. Up to 4.1, signed shifts and divisions are unsigned and slices at a variable place run the wrong way. In 6.0,
`mod`, `rem` and negative integers in wide sums are still unsigned. Each repair matches only the faulty text.

What the Verilog lacks is taken from the same netlist in GHDL's other forms, `raw-vhdl` and `raw`.
"""

import re
import sys
from pathlib import Path

_OPERAND = r"(?:\$(?:un)?signed\()?([^\s();]+)\)?"
_REMAINDER = r"($signed(\2) % $signed(\3))"
_STATEMENTS = {
    r"assign (\S+) = (\$signed\(\S+\)) >> (\S+);": r"assign \1 = \2 >>> \3;",
    r"assign (\S+) = @ ([*/%]) @; // (?:smul|sdiv|srem)": r"assign \1 = $signed(\2) \3 $signed(\4);",
    r"assign (\S+) = @ % @; // smod": (
        rf"assign \1 = {_REMAINDER} != 1'sb0 && ({_REMAINDER} < 1'sb0) != ($signed(\3) < 1'sb0)"
        rf" ? {_REMAINDER} + $signed(\3) : {_REMAINDER};"
    ),
    r"(\S+) <= std_logic_vector\(abs @\);": r"assign \1 = $signed(\2) < 0 ? -\2 : \2;",
    r"(\S+) <= (\S+) when (\S+ [<>] \S+) else (\S+);": r"assign \1 = \3 ? \2 : \4;",
    r"(\S+) <= std_logic_vector \((?:resize \()?@(?:, \d+\))? \+ (?:resize\()?@(?:, \d+\))?\);": (
        r"assign \1 = \2 + \3;"
    ),
    r"(\S+) <= (\S+ \+ \S+); // addidx *": r"assign \1 = \2;",
    r"(\S+) <= (\S+); (?:--|//) ?\((?:port|nop|enable)\)": r"assign \1 = \2;",
    r"(assign .*) -: (\d+\];) //\(dyn_extract\)": r"\1 +: \2",
}

_OPENING_KEYWORD = re.compile(r"\s*\(?(?:\(\*.*?\*\) )?\w+\b(?!(?: ?\[.*\])? <?= )")


def _defaults(vhdl: str) -> dict[str, str]:
    """The `when others` value of each multiplexer, as Verilog, from the same netlist written as VHDL."""
    found = {}
    for net, value in re.findall(r"with \S+ select (\S+) <=\n(?:.*,\n)*\s*(.*) when others;", vhdl):
        if filled := re.fullmatch(r"\((\d+) downto 0 => '(.)'\)", value):
            value = f'"{filled[2] * (int(filled[1]) + 1)}"'
        found[net] = value.replace("'", '"')
    return found


def _multiplexers(verilog: str, defaults: dict[str, str]) -> str:
    """GHDL compares a one-hot select as a whole, which costs a comparator for each branch. One bit is enough."""

    def mended(match: re.Match[str]) -> str:
        branches = re.findall(r"(\d+)'b([01]+): (\S+) <?= (.*);", match[2])
        if not branches or any(bits.count("1") != 1 for _, bits, _, _ in branches):
            return match[0]
        net = branches[0][2]
        stated = re.search(r"default: \S+ <?= (.*);", match[2])
        lines = [f"      {match[1]}[{bits[::-1].index('1')}]: {net} = {value};" for _, bits, _, value in branches]
        lines = [line.replace("[0]", "", 1) for line in lines] if len(lines) == 1 else lines
        lines.append(f"      default: {net} = {stated[1] if stated else defaults[net]};")
        return "\n".join(["    (* parallel_case *) case (1'b1)", *lines, "    endcase"])

    return re.sub(r"    case \((\S+)\)\n((?:      .*\n)*)    endcase", mended, verilog)


def _sign_extended(verilog: str, raw: str) -> str:
    for width, value in set(re.findall(r"w(\d+)\} := \$const_SB32\{\w+\} #\(\$val=(\d+)\)", raw)):
        bits = f"{int(value):0{width}b}"
        if int(width) > 32 and int(value) >> 31:
            if re.search(rf"w{width}\}} := \$const_bit\S+ #\({value}(, 0)+\)", raw) and f'"{bits}"' not in verilog:
                sys.exit(f"ERROR: GHDL writes {int(value) - 2**32} like {value}: use to_signed for the integer")
            verilog = re.sub(rf"\b{width}'b{bits}\b", f"{width}'b{bits[-32:].rjust(int(width), '1')}", verilog)
    return verilog


def _escape_keywords(line: str, keyword: re.Pattern[str]) -> str:
    opening = _OPENING_KEYWORD.match(line)
    kept = opening.end() if opening else 0
    return line[:kept] + keyword.sub(r"\\\g<0> ", line[kept:])


def mend(verilog: str, vhdl: str, raw: str, top: str, keywords: list[str]) -> str:
    verilog = re.sub(r"(?m)^ */\*.*\*/\n", "", verilog)
    verilog = re.sub(rf"(?im)^module {top}$", f"module {top}", verilog)
    # Only black boxes have parameters, and those have no default, which Yosys takes for an error.
    verilog = re.sub(r"#\(parameter\n[^)]*", lambda names: re.sub(r"(?m)^ +\w+", r"\g<0> = 0", names[0]), verilog)
    verilog = _multiplexers(_sign_extended(verilog, raw), _defaults(vhdl))
    verilog = re.sub(r'"([01XZ]+)"', lambda bits: f"{len(bits[1])}'b{bits[1]}", verilog)
    for pattern, replacement in _STATEMENTS.items():
        verilog = re.sub(f"(?m)^  {pattern.replace('@', _OPERAND)}$", f"  {replacement}", verilog)
    verilog = re.sub(r" -: (\d+)\] <?= ", lambda insert: f" +: {int(insert[1]) + 1}] = ", verilog)
    verilog = re.sub(r"(// \(dyn_insert\)\n +\S+) <= ", r"\1 = ", verilog)
    keyword = re.compile(rf"(?<![\w$'\\])(?:{'|'.join(keywords)})(?![\w$])")
    return "\n".join(_escape_keywords(line, keyword) for line in verilog.split("\n"))


if __name__ == "__main__":
    verilog, vhdl, raw = (Path(f"ghdl.{form}").read_text("latin-1") for form in ("verilog", "raw-vhdl", "raw"))
    Path(sys.argv[2]).write_text(mend(verilog, vhdl, raw, sys.argv[1], sys.argv[3].split()), "latin-1")
