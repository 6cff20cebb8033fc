"""The user's SDC as Vivado gets it, for a circuit on the rising edge of one clock."""

from collections.abc import Callable

from dse.engine.plan import UnreadableReport
from dse.flows.constraints.model import timed_ports
from dse.flows.constraints.named_registers import LOST_REGISTERS, check_findable, refusal
from dse.flows.constraints.user_clocks import TimedClock, timed_clocks
from dse.flows.constraints.user_sdc import Query, Role, SdcWriter
from dse.flows.structure import Merges
from dse.flows.vivado.lookup import FOLDER
from dse.sources.elaboration import Circuit
from dse.sources.sdc.model import Point
from dse.templating.rendering import script_in

PERIOD = "period.txt"


class VivadoSdc:
    """Raises Failure, with its line, for each constraint that Vivado is not given."""

    def __init__(self, circuit: Circuit, merges: Merges, path_of: Callable[[str], str]) -> None:
        self._path_of = path_of
        sdc = circuit.sdc
        assert sdc
        self._ports = {port.name: (number, port) for number, port in enumerate(timed_ports(circuit))}
        self.bare_ports = {each.port.wire for each in sdc.port_delays if each.check == "setup"}
        """The ports that have a delay, and so no flip-flop in the wrapper."""
        check_findable(sdc, merges, "vivado")
        self._check(circuit)
        first, *virtual = timed_clocks(circuit)
        self._clocks = [TimedClock("clk", 0, declared=first.declared), *virtual]
        self._writer = SdcWriter(sdc, self._clocks, self._locate)

    def _check(self, circuit: Circuit) -> None:
        sdc = circuit.sdc
        assert sdc
        if not circuit.clock_tree.is_simple:
            place = sdc.clocks[0].place if sdc.clocks else "`sdc`"
            raise refusal(place, "vivado", "an SDC on more than the rising edge of one clock")
        refused = [(each.place, "`set_load`") for each in sdc.loads]
        refused += [(each.place, "`set_driving_cell`") for each in sdc.driving_cells]
        refused += [(each.place, "`set_clock_latency`") for each in sdc.clocks if each.latency_ns]
        for clock in sdc.port_clocks.values():
            if clock.rise_ns or abs(clock.fall_ns / clock.period_ns - 0.5) > 1e-3:
                refused.append((clock.place, "a `-waveform` other than an even one from 0"))
        for each in sdc.exceptions:
            if each.kind == "max_delay":
                refused.append((each.place, "`set_max_delay`"))
            if any(point.pin for point in each.ends) or each.throughs:
                refused.append((each.place, "`-through`, or a pin at the end of a path. Name the register"))
            if any(point.kind == "input" and point.wire not in self._ports for point in each.starts):
                refused.append((each.place, "a clock's port at the start of a path. Name the clock"))
        delayed = {each.port for each in sdc.port_delays if each.check == "setup"}
        for delay in sdc.port_delays:
            if sum(bit.wire == delay.port.wire for bit in delayed) < self._ports[delay.port.wire][1].width:
                refused.append((delay.place, f"a delay without a `-max` on every bit of {delay.port.wire}"))
        if refused:
            raise refusal(refused[0][0], "vivado", refused[0][1])

    def _locate(self, point: Point, role: Role) -> list[Query]:
        if point.kind == "register":
            return [("dse_registers", f"{self._path_of(point.wire)}_reg{point.name.removeprefix(point.wire)}")]
        number = self._ports[point.wire][0]
        if point.wire in self.bare_ports:
            return [("get_ports", f"p{number}[{point.position}]")]
        register = f"p{number}_q_reg[{point.position}]"
        return [("get_pins", f"{register}/Q")] if role == "through" else [("dse_registers", register)]

    def procedures(self) -> str:
        """Write `dse_constrain`, which sets the constraints, and `dse_find_period`, which writes PERIOD."""
        writer = self._writer
        cases = [f"set_case_analysis {case.level} {writer.objects([case.point])}" for case in writer.sdc.cases]
        commands = [*writer.between_clocks(), *writer.port_delays(), *cases, *writer.exceptions()]
        return script_in(FOLDER, "user_sdc.tcl", virtual=self._clocks[1:], commands=commands, lost=LOST_REGISTERS)


def read_period_ns(text: str) -> float:
    try:
        return float(text)
    except ValueError as error:
        raise UnreadableReport(f"{PERIOD} holds no period") from error
