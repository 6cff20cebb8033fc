"""The testbed around Hamsi-256, driven by cocotbext-axi with random stalls on every channel."""

import logging
from collections.abc import Iterator
from random import Random

import cocotb
import hamsi
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge
from cocotbext.axi import AxiLiteBus, AxiLiteMaster, AxiStreamBus, AxiStreamSink, AxiStreamSource

TRANSFER_LENGTH, START_DELAY = 0x0, 0x4
BUS_PERIOD_PS = 10_000
CORE_PERIODS_PS = [40_000, 17_300, 10_000, 6_100, 2_500]


def stalls(rng: Random) -> Iterator[bool]:
    while True:
        yield from [rng.random() < 0.4] * rng.randint(1, 6)


class Testbed:
    def __init__(self, dut) -> None:
        logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.WARNING)
        self.dut = dut
        in_reset = {"reset": dut.aresetn, "reset_active_level": False}
        self.source = AxiStreamSource(AxiStreamBus.from_prefix(dut, "s_axis"), dut.aclk, **in_reset)
        self.sink = AxiStreamSink(AxiStreamBus.from_prefix(dut, "m_axis"), dut.aclk, **in_reset)
        self.registers = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axi"), dut.aclk, **in_reset)

    def stall(self, rng: Random) -> None:
        write, read = self.registers.write_if, self.registers.read_if
        channels = (write.aw_channel, write.w_channel, write.b_channel, read.ar_channel, read.r_channel)
        for channel in (self.source, self.sink, *channels):
            channel.set_pause_generator(stalls(rng))


async def start(dut, core_period_ps: int) -> Testbed:
    dut.aresetn.value = 0
    dut.core_resetn.value = 0
    cocotb.start_soon(Clock(dut.aclk, BUS_PERIOD_PS, "ps").start(start_high=False))
    cocotb.start_soon(Clock(dut.core_clk, core_period_ps, "ps").start(start_high=False))
    await ClockCycles(dut.core_clk, 3)
    await ClockCycles(dut.aclk, 3)
    testbed = Testbed(dut)
    await ClockCycles(dut.core_clk, 1)
    dut.core_resetn.value = 1
    await ClockCycles(dut.aclk, 1)
    dut.aresetn.value = 1
    return testbed


@cocotb.test(timeout_time=200, timeout_unit="us")
@cocotb.parametrize(core_period_ps=CORE_PERIODS_PS)
async def digests_survive_stalls(dut, core_period_ps):
    rng = Random(core_period_ps)
    testbed = await start(dut, core_period_ps)
    assert await testbed.registers.read_dword(TRANSFER_LENGTH) == 4

    # While nothing is taken, the third digest finds the output FIFO full, and then the input FIFO fills.
    testbed.sink.pause = True
    messages = [rng.randbytes(length) for length in (0, 5, rng.randrange(20), 270)]
    for message in messages:
        await testbed.source.send(hamsi.pad(message))
    await RisingEdge(dut.aclk)
    while dut.s_axis_tready.value:
        await RisingEdge(dut.aclk)
    await ClockCycles(dut.core_clk, 100)

    testbed.stall(rng)
    for message in messages:
        assert bytes((await testbed.sink.recv()).tdata) == hamsi.digest(message)

    # Three digests leave as four packets.
    await testbed.registers.write_dword(TRANSFER_LENGTH, 3)
    await testbed.registers.write_dword(START_DELAY, 40)
    messages = [rng.randbytes(rng.randrange(30)) for _ in range(3)]
    for message in messages:
        await testbed.source.send(hamsi.pad(message))
    packets = [bytes((await testbed.sink.recv()).tdata) for _ in range(4)]
    assert [len(packet) for packet in packets] == [24] * 4
    assert b"".join(packets) == b"".join(map(hamsi.digest, messages))


@cocotb.test(timeout_time=200, timeout_unit="us")
async def registers_take_single_bytes(dut):
    testbed = await start(dut, BUS_PERIOD_PS)
    testbed.stall(Random(1))
    await testbed.registers.write_dword(START_DELAY, 0xFFFF1234)
    await testbed.registers.write_byte(START_DELAY + 1, 0xAB)
    await testbed.registers.write_dword(0x8, 0x5555)
    assert await testbed.registers.read_dwords(0, 4) == [4, 0xAB34, 0, 0]


@cocotb.test(timeout_time=200, timeout_unit="us")
async def start_delay_counts_bus_cycles(dut):
    testbed = await start(dut, BUS_PERIOD_PS)
    waits = []
    for delay in (0, 25):
        await testbed.registers.write_dword(START_DELAY, delay)
        await testbed.source.send(hamsi.pad(b"abc"))
        await testbed.source.wait()
        cycles = 0
        while not dut.m_axis_tvalid.value:
            await RisingEdge(dut.aclk)
            cycles += 1
        waits.append(cycles)
        await testbed.sink.recv()
    assert waits[1] - waits[0] == 25
