"""Makes a `Target` from its keys in a config: built-in values, the flow's options, strategies and constraints."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import get_args

from dse.config import document, schema
from dse.config.document import Document, KeyPath
from dse.errors import InputError, suggestion
from dse.flows.base import AnyFlow
from dse.flows.registry import installed_flows
from dse.model.target import (
    DEFAULT_STRATEGY,
    FASTEST,
    FOR_CLOCK,
    Algorithm,
    Constraints,
    DesignPoint,
    Search,
    Settings,
    Strategy,
    Target,
)
from dse.sources.files.file_lists import find

_read_once = cache(document.read)


@dataclass(frozen=True)
class BuiltInTarget:
    """An entry of a flow's `targets.yaml`."""

    flow: str
    description: str
    options: dict[str, object]


def built_in_targets() -> dict[str, BuiltInTarget]:
    targets: dict[str, BuiltInTarget] = {}
    for flow in installed_flows().values():
        for name, keys in _read_once(flow.folder / "targets.yaml").data.items():
            options = dict(keys)
            description = options.pop("description", "")
            targets.setdefault(name, BuiltInTarget(flow.name, description, options))
    return targets


def all_built_in() -> list[Target]:
    config = schema.Config.model_construct(constraints=None)
    source = Document(Path("built-in"))
    return [make_target(source, (), schema.Target(name=name), config) for name in built_in_targets()]


def make_targets(source: Document, key_path: KeyPath, keys: schema.Target, config: schema.Config) -> list[Target]:
    """The targets of one entry of a config: one for each combination of the parts that it lists.

    A combination that is not sold is left out, as long as each of its values is in another one that is.
    """
    flow, _ = _starting_point(source, key_path, keys)
    given = keys.model_extra or {}
    axes = {key: given[key] for key in flow.swept_options if isinstance(given.get(key), list)}
    for key, values in axes.items():
        if not values or len(set(map(str, values))) < len(values):
            raise source.error((*key_path, key), "the list must hold at least one value, and none twice")
    base = keys.base or (keys.name if keys.name in built_in_targets() else None)
    targets = []
    sold: set[tuple[str, str]] = set()
    refusals: dict[tuple[str, str], InputError] = {}
    for values in product(*axes.values()):
        point = dict(zip(axes, values, strict=True))
        label = ", ".join(f"{key}={value}" for key, value in point.items() if len(axes[key]) > 1)
        name = f"{keys.name}({label})" if label else keys.name
        texts = [(key, str(value)) for key, value in point.items()]
        try:
            targets.append(
                make_target(source, key_path, keys.model_copy(update=point | {"name": name, "base": base}), config)
            )
            sold.update(texts)
        except InputError as refusal:
            if not axes:
                raise
            refusals = dict.fromkeys(texts, refusal) | refusals
    for value, error in refusals.items():
        if value not in sold:
            raise error
    return targets


def make_target(source: Document, key_path: KeyPath, keys: schema.Target, config: schema.Config) -> Target:
    """The target that a config describes at `key_path`."""
    flow, inherited = _starting_point(source, key_path, keys)
    options = _options(source, key_path, keys, flow, inherited)
    strategies = built_in_strategies(flow, options)
    for name, custom in keys.custom_strategies.items():
        strategies[name] = _strategy(source, (*key_path, "custom_strategies", name), flow, custom, strategies)

    def check_strategy(at: KeyPath, name: str) -> None:
        if name not in strategies:
            raise source.error(at, f"{keys.name} has no strategy '{name}'. {suggestion(name, strategies)}")

    for name in keys.strategies or ():
        check_strategy((*key_path, "strategies"), name)
    wanted = keys.constraints or config.constraints or schema.Constraints()
    wanted_at = (*key_path, "constraints") if keys.constraints else ("constraints",)
    check_strategy((*wanted_at, "strategy"), wanted.strategy)
    searched = _searched(keys, strategies)
    is_left_to_us = "strategy" not in wanted.model_fields_set and DEFAULT_STRATEGY not in keys.custom_strategies
    tried_first = FOR_CLOCK if is_left_to_us and FOR_CLOCK in searched else None
    tried_last = FASTEST if is_left_to_us and FASTEST in searched else None
    return Target(
        name=keys.name,
        flow=flow.name,
        options=options,
        strategies=tuple(strategies.values()),
        searched=searched,
        constraints=replace(
            _constraints(wanted, config, flow.small_budget), tried_first=tried_first, tried_last=tried_last
        ),
        optional=keys.optional,
    )


def _starting_point(
    source: Document, key_path: KeyPath, keys: schema.Target
) -> tuple[type[AnyFlow], dict[str, object]]:
    """The target's flow, and the options that it takes over from a built-in target of that flow."""
    built_in = built_in_targets()
    base_name = keys.base or keys.name
    base = built_in.get(base_name)
    if base is None and (keys.base or not keys.flow):
        advice = suggestion(base_name, built_in)
        raise source.error(key_path, f"no built-in target is named '{base_name}', and no `flow` is given. {advice}")
    flows = installed_flows()
    if keys.flow and keys.flow not in flows:
        raise source.error((*key_path, "flow"), f"no flow is named '{keys.flow}'. {suggestion(keys.flow, flows)}")
    if base and keys.flow in (None, "", base.flow):
        return flows[base.flow], base.options
    assert keys.flow
    return flows[keys.flow], {}


def _options(
    source: Document, key_path: KeyPath, keys: schema.Target, flow: type[AnyFlow], inherited: dict[str, object]
) -> Settings:
    """The flow's options, with the paths among them taken relative to the config."""
    given: dict[str, object] = dict(keys.model_extra or {})
    for key in given.keys() & flow.options_type.model_fields.keys():
        annotation = flow.options_type.model_fields[key].annotation
        if annotation is Path or Path in get_args(annotation):
            paths = _paths(source, (*key_path, key), given[key], keys.optional)
            given[key] = paths if annotation == list[Path] else paths[0]
    merged = flow.merge_options(inherited, given)
    return source.validate(flow.options_type, merged, key_path, tuple(schema.Target.model_fields))


def _paths(source: Document, key_path: KeyPath, patterns: object, optional: bool) -> list[Path]:
    folder = source.path.resolve().parent
    paths = []
    for pattern in map(str, schema.listed(patterns)):
        try:
            paths += find(pattern, folder)
        except InputError as error:
            if not optional:
                raise source.error(key_path, str(error)) from None
            paths.append(folder / pattern)
    if not paths:
        raise source.error(key_path, "no file is named")
    return paths


def built_in_strategies(flow: type[AnyFlow], options: Settings) -> dict[str, Strategy]:
    source = _read_once(flow.strategies_file(options))
    strategies: dict[str, Strategy] = {}
    for name, keys in source.data.items():
        strategies[name] = _strategy(source, (name,), flow, source.validate(schema.Strategy, keys, (name,)), strategies)
    return strategies


def _strategy(
    source: Document, key_path: KeyPath, flow: type[AnyFlow], keys: schema.Strategy, known: dict[str, Strategy]
) -> Strategy:
    """Read a strategy, starting from the settings of the one that it refines, or else from the default's."""
    if keys.after and keys.after not in known:
        raise source.error(
            (*key_path, "after"), f"no strategy is named '{keys.after}'. {suggestion(keys.after, known)}"
        )
    parent = known.get(keys.after or DEFAULT_STRATEGY)
    inherited = parent.settings.model_dump() if parent else {}
    given = inherited | (keys.model_extra or {})
    return Strategy(
        name=str(key_path[-1]),
        settings=source.validate(flow.settings_type, given, key_path, tuple(schema.Strategy.model_fields)),
        description=keys.description,
        after=keys.after,
        goal=keys.goal,
        slow=keys.slow,
        changes_architecture=keys.changes_architecture or bool(parent and parent.changes_architecture),
    )


def _searched(keys: schema.Target, strategies: dict[str, Strategy]) -> tuple[str, ...]:
    """The strategies that a search may use, with the user's own before the built-in ones."""
    if keys.strategies:
        own = [name for name in keys.custom_strategies if name in keys.strategies]
        return tuple(dict.fromkeys([*own, *keys.strategies]))
    harmless = [name for name, strategy in strategies.items() if not strategy.changes_architecture]
    return tuple(dict.fromkeys([DEFAULT_STRATEGY, *keys.custom_strategies, *harmless]))


def _constraints(keys: schema.Constraints, config: schema.Config, small_budget: int) -> Constraints:
    points = [point for point in get_args(DesignPoint) if {"all", point} & set(keys.design_points)]
    frequencies = tuple(dict.fromkeys(keys.frequency + keys.period))
    unconstrained = not (frequencies or points or keys.search)
    algorithms: list[Algorithm] = ["adaptive"] if unconstrained else list(dict.fromkeys(keys.search))
    search = Search(
        objective=keys.objective,
        budget=keys.budget or (small_budget if unconstrained else None),
        tool_seconds=keys.tool_time,
        max_area=keys.max_area,
        range_mhz=(keys.minerva.range[0], keys.minerva.range[1]),
        parallel_runs=keys.minerva.n,
        precision_range=keys.minerva.r,
    )
    of_study = config.constraints.power_clock if config.constraints else None
    return Constraints(
        frequencies_mhz=frequencies,
        strategy=keys.strategy,
        seeds=keys.seeds,
        algorithms=tuple(algorithms),
        search=search,
        design_points=tuple(points),
        power_clock_mhz=keys.power_clock or config.power_clock or of_study,
        zero_delay_power=config.power == "zero-delay",
        sdc_sets_clock=unconstrained,
    )
