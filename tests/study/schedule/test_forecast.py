"""The estimate of the time that is left, and the earlier times that it comes from."""

import pytest

from dse.engine.cache import Cache
from dse.engine.engine import Client, Engine, Run
from dse.engine.tools import Toolbox
from dse.study.observer import TimeLeft
from dse.study.schedule.forecast import Forecast, Job
from dse.study.schedule.run_times import FILE, Expected, RunTimes, Work


def work(design, gates=1000, architecture="mul", kind="ecp5"):
    return Work(kind, architecture, design, gates)


@pytest.fixture
def study(tmp_path):
    """Makes the forecast of some designs on two cores, with the seconds that an earlier sweep took for each."""

    def make(**earlier):
        times = RunTimes(tmp_path)
        for design, seconds in earlier.items():
            if seconds:
                times.add(work(design, kind=design), seconds)
        times.save()
        engine = Engine(Cache(tmp_path), None, 60, Toolbox([]))
        engine.slots = 2
        jobs = {design: Job(work(design, kind=design), [Client()], 100, 1) for design in earlier}
        return engine, jobs, Forecast(engine, RunTimes(tmp_path), list(jobs.values()))

    return make


def test_cached_and_running_steps_are_taken_off_the_earlier_times(study):
    engine, jobs, forecast = study(a=100, b=100, c=100, d=100)
    assert forecast.time_left(0) == TimeLeft(200)
    engine.used["synthesis"], engine.running["route"] = 40, Run("a", "route", since=0)
    jobs["a"].clients[0].finished.add("synthesis")
    jobs["a"].clients[0].awaited.append("route")
    assert forecast.time_left(20) == TimeLeft(170)


def test_one_long_job_is_not_shared_between_cores(study):
    assert study(a=100, b=10)[2].time_left(0) == TimeLeft(100)


def test_a_slower_machine_is_learnt_from_the_first_job_and_its_time_is_kept(study, tmp_path):
    engine, jobs, forecast = study(a=300, b=100)
    engine.started["route"] = 600
    jobs["a"].clients[0].finished.add("route")
    forecast.client_ended(jobs["a"], has_failed=False)
    assert forecast.time_left(600).seconds == pytest.approx(200, rel=0.01)
    forecast.save()
    assert RunTimes(tmp_path).expected(jobs["a"].work).seconds == 600


def test_untimed_or_overdue_work_makes_it_a_lower_bound(study):
    assert study(a=100, b=None)[2].time_left(0) == TimeLeft(100, is_lower_bound=True)
    engine, jobs, forecast = study(a=100)
    engine.running["route"] = Run("a", "route", since=0)
    jobs["a"].clients[0].awaited.append("route")
    assert [forecast.time_left(now).is_lower_bound for now in (50, 200)] == [False, True]


def test_a_new_design_takes_the_time_of_the_nearest_in_size(tmp_path):
    times = RunTimes(tmp_path)
    times.add(work("small", 1000), 10)
    times.add(work("rom", 2000, architecture="rom"), 500)
    assert times.expected(work("new", 2000)) == Expected(pytest.approx(15), is_known=True)
    assert times.expected(work("huge", 299_000)) == Expected(5000, is_known=False)
    assert times.expected(work("small", kind="osu018")) is None


@pytest.mark.parametrize("damage", [b"", b"\xff[", b'[{"work": 1}]'])
def test_a_damaged_file_of_times_is_written_again(tmp_path, damage):
    (tmp_path / FILE).write_bytes(damage)
    times = RunTimes(tmp_path)
    times.add(work("a"), 5)
    times.save()
    assert RunTimes(tmp_path).expected(work("a")).seconds == 5
