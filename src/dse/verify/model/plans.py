"""Verifying a design against its Python model."""

from dse.engine.plan import Failure, Files, Steps
from dse.errors import suggestion
from dse.model.design import Model, ModelSettings, Value
from dse.model.status import Status
from dse.sim.clocking import TRACE
from dse.sources.elaboration import Circuit
from dse.verify.cross_check.plans import stimulus_from
from dse.verify.cross_check.recording import Stimulus
from dse.verify.jobs import EXPECTED, MODEL_FOLDER, RESULT, STIMULUS, ModelJob, ModelResult
from dse.verify.plans import RtlVerification, as_row, circuit_simulation, clocking_of

_NO_CHECK = "the driver has no check: none fails with noise on the design's outputs. Use `bench.expect`"


def verify_by_model(
    model: Model, circuit: Circuit, workload: dict[str, Value], own_metrics: tuple[str, ...] = ()
) -> Steps[tuple[RtlVerification, Stimulus]]:
    """Run the circuit against the model. Returns the result, and the stimulus for a cross-check."""
    _check_port_names(model.settings, circuit)
    files: Files = {f"{MODEL_FOLDER}/{name}": content for name, content in model.files.items()}
    job = ModelJob(clocking_of(circuit), model.settings, workload, circuit.masking, own_metrics)
    outcome = yield circuit_simulation(
        "dse.verify.model.check_model", job, circuit, files, (TRACE, RESULT, STIMULUS, EXPECTED)
    )
    result = outcome.record(RESULT, ModelResult)
    notes = tuple(result.notes) if result.can_fail else (_NO_CHECK,)
    trace = None if result.is_partial else outcome.files[TRACE]
    verification = RtlVerification(
        trace,
        as_row(result.figures),
        notes,
        checked=result.can_fail,
        is_partial=result.is_partial,
        random_duty=result.random_duty,
    )
    return verification, stimulus_from(outcome)


def _check_port_names(settings: ModelSettings, circuit: Circuit) -> None:
    named = {
        "input": [*settings.inputs, settings.start],
        "output": [*settings.outputs, settings.done, settings.ready],
    }
    for direction, names in named.items():
        ports = [port.name for port in circuit.data_ports(direction)]
        if circuit.masking:
            ports += circuit.masking.secrets if direction == "input" else circuit.masking.outputs
        for name in names:
            if name and name not in ports:
                message = f"the model names '{name}', which is no {direction}. {suggestion(name, ports)}"
                raise Failure(Status.ERROR, message)
