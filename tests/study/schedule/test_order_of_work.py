"""The order in which tasks get the cores."""

import asyncio
import heapq

from hypothesis import given
from hypothesis import strategies as st

from dse.engine.cache import Cache, Entry
from dse.engine.engine import Client, Engine
from dse.engine.event_loop import together
from dse.engine.plan import Plan
from dse.engine.tools import Toolbox
from dse.study.schedule.order import order_of_work

BLAMKA_GATES = [1819, 7259, 8040, 8040, 8233, 8238, 23296, 26420, 26420, 26420]


def end_of(seconds, cores):
    free_at = [0] * cores
    for each in seconds:
        heapq.heapreplace(free_at, free_at[0] + each)
    return max(free_at)


def test_the_quick_rows_of_the_blamka_study_go_first_and_its_four_long_routes_take_turns():
    seconds = [effort * (0.5 + gates / 1000) for gates in BLAMKA_GATES for effort in (1, 5)]
    order = order_of_work(seconds, 2)
    assert (order.indices[16:], order.in_turns) == ([15, 17, 19, 13], 4)
    assert [seconds[index] for index in order.indices[:16]] == sorted(seconds)[:16]


def test_a_task_that_would_end_last_by_itself_starts_at_once():
    assert order_of_work([3, 100, 1, 2, 4], 2).indices == [1, 2, 3, 0, 4]


def test_quick_tasks_are_kept_back_to_fill_a_core_that_would_idle():
    seconds = [100] * 3 + [10] * 14
    ordered = [seconds[index] for index in order_of_work(seconds, 2).indices]
    assert ordered[0] == 10 and end_of(ordered, 2) == end_of(seconds, 2) == 220


@given(st.lists(st.floats(0, 1000), max_size=40), st.integers(1, 8))
def test_every_task_has_one_place(seconds, cores):
    order = order_of_work(seconds, cores)
    assert sorted(order.indices) == list(range(len(seconds))) and order.in_turns <= 2 * cores


def test_clients_with_a_setback_take_turns_and_are_named_while_they_run(tmp_path):
    seen = []

    class OneCore:
        slots = 1

        async def run(self, plan, key, *_):
            seen.append(f"{engine.running[key].client} {engine.running[key].step}")
            return Entry(plan.name, {}, 1)

    def steps(name):
        for step in ("synthesis", "route"):
            yield Plan(step, {"design": name}, (), ())

    engine = Engine(Cache(tmp_path), OneCore(), 60, Toolbox([]))
    clients = {4: Client("a"), 2: Client("b", setback=2), 1: Client("c", setback=2)}
    asyncio.run(together(engine.drive(steps(each.name), rank, client=each) for rank, each in clients.items()))
    assert seen == ["a synthesis", "a route", "b synthesis", "c synthesis", "b route", "c route"]
    assert not engine.running and not engine.has_queue
