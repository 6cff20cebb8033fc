"""Proving a design against its Python model."""

from dse.engine.plan import Failure, Files, Steps
from dse.errors import suggestion
from dse.model.design import Model, ModelSettings
from dse.model.status import Status
from dse.sim.evidence import Proof, as_row
from dse.sim.jobs import MODEL_FOLDER, RESULT, TRACE, ModelJob, ModelResult
from dse.sim.plans import circuit_simulation, clocking_of
from dse.sources.elaboration import Circuit


def prove_by_model(model: Model, circuit: Circuit) -> Steps[Proof]:
    _check_port_names(model.settings, circuit)
    files: Files = {f"{MODEL_FOLDER}/{name}": content for name, content in model.files.items()}
    job = ModelJob(clocking_of(circuit), model.settings)
    outcome = yield circuit_simulation("dse.sim.check_model", job, circuit, files, (TRACE, RESULT))
    result = outcome.record(RESULT, ModelResult)
    return Proof(outcome.files[TRACE], as_row(result.figures), checked=True)


def _check_port_names(settings: ModelSettings, circuit: Circuit) -> None:
    named = {
        "input": [*settings.inputs, settings.start],
        "output": [*settings.outputs, settings.done, settings.ready],
    }
    for direction, names in named.items():
        ports = [port.name for port in circuit.data_ports(direction)]
        for name in names:
            if name and name not in ports:
                message = f"the model names '{name}', which is no {direction}. {suggestion(name, ports)}"
                raise Failure(Status.ERROR, message)
