"""The wordings on which noise is measured are different texts of one circuit."""

from dataclasses import replace

import pytest

from dse.benchmarks.noise.rewording import prove_equivalent, texts
from dse.engine.event_loop import run_to_end
from dse.engine.plan import Failure
from dse.study.session import Resources, open_engine


def prove(wordings):
    with open_engine(120, Resources()) as engine:
        run_to_end(engine.drive(prove_equivalent(wordings)))


def test_yosys_proves_every_wording_and_refutes_a_changed_one():
    calibration, held_out = texts("calibration.v", 4), texts("held_out.v", 4)
    assert len({text.verilog for text in calibration + held_out}) == 80
    assert not {text.module for text in calibration} & {text.module for text in held_out}
    prove(calibration + held_out)
    original, other = held_out[:2]
    with pytest.raises(Failure, match="proof did fail"):
        prove([original, replace(other, verilog=other.verilog.replace("13'd10", "13'd11"))])
