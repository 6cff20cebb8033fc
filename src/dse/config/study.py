"""Loads a config as a `Study`, or as a space of designs to explore."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from dse.config import document, schema
from dse.config.architectures import DesignMaker
from dse.config.declared import Declared, Location
from dse.config.document import Document
from dse.config.metrics import metric_definitions, value_labels
from dse.config.targets import built_in_targets, make_targets
from dse.engine.cluster.settings import ClusterSettings
from dse.errors import InputError, suggestion
from dse.files import data_dir
from dse.model.design import Variant
from dse.model.study import Study
from dse.model.target import Target
from dse.search.clock import trials_expected
from dse.sources.files.file_lists import find

MANIFEST = "design.yaml"

_NO_CONFIG = Path("built-in")


def config_path(path: Path) -> Path:
    """The config's file. Where no such file exists, `configs/<name>.yaml` means the built-in one."""
    if path.exists():
        return path
    built_in = {f"configs/{config.name}": config for config in data_dir("configs").glob("*.yaml")}
    if path.as_posix() not in built_in:
        nearby = [str(config) for config in path.parent.glob("*.yaml")]
        raise InputError(f"{path}: no such file. {suggestion(str(path), {*built_in, *nearby})}")
    return built_in[path.as_posix()]


def _manifest(path: Path, known: dict[str, Declared]) -> None:
    source = document.read(path / MANIFEST if path.is_dir() else path)
    for index, keys in enumerate(source.validate(schema.Manifest, source.data).architectures):
        known[keys.name] = _with_base(Declared(keys, Location(source, ("architectures", index)), {}), known)


def built_in_architectures() -> dict[str, Declared]:
    known: dict[str, Declared] = {}
    for path in sorted(data_dir("designs").glob(f"*/{MANIFEST}")):
        _manifest(path, known)
    return known


def _has_files(keys: schema.Architecture) -> bool:
    return bool(keys.sources or keys.variants or keys.generate or (keys.hls and keys.hls.sources))


def _with_base(declared: Declared, known: dict[str, Declared]) -> Declared:
    keys = declared.keys
    if _has_files(keys) and not keys.base:
        return declared
    base = keys.base or keys.name
    if base not in known:
        raise declared.error(
            ("base",), f"no architecture is named '{base}', and it has no `sources`. {suggestion(base, known)}"
        )
    return declared.based_on(known[base])


def declared_architectures(source: Document, config: schema.Config) -> list[Declared]:
    is_all_own = all(_has_files(keys) and not keys.base for keys in config.architectures)
    known = {} if is_all_own else built_in_architectures()
    for pattern in config.include:
        try:
            paths = find(pattern, source.path.parent)
        except InputError as error:
            raise source.error(("include",), str(error)) from None
        for path in paths:
            _manifest(path, known)
    chosen: dict[str, Declared] = {}
    for index, keys in enumerate(config.architectures):
        origin = Location(source, ("architectures", index))
        names = [] if _has_files(keys) or keys.base else [name for name in known if matches(name, [keys.name])]
        for name in names or [keys.name]:
            declared = _with_base(Declared(keys.model_copy(update={"name": name}), origin, {}), known)
            if chosen.setdefault(name, declared).keys != declared.keys:
                raise source.error(origin.key_path, f"two architectures are named '{name}'")
        known |= chosen
    return list(chosen.values())


def matches(name: str, patterns: Sequence[str]) -> bool:
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns)


def check_patterns(kind: str, patterns: Sequence[str], names: Sequence[str], source: Document) -> None:
    for pattern in patterns:
        if not any(matches(name, [pattern]) for name in names):
            raise InputError(f"{source.path}: no {kind} matches '{pattern}'. {suggestion(pattern, set(names[:500]))}")


def declared_targets(
    source: Document, config: schema.Config, patterns: Sequence[str], any_built_in: bool
) -> list[Target]:
    entries = list(config.targets)
    if any_built_in:
        unlisted = [p for p in patterns if not any(matches(keys.name, [p]) for keys in entries)]
        entries += [schema.Target(name=name) for name in built_in_targets() if matches(name, unlisted)]
    entry_names: dict[str, str] = {}
    targets = []
    for index, keys in enumerate(entries):
        for target in make_targets(source, ("targets", index), keys, config):
            if target.name in entry_names:
                raise source.error(("targets", index), f"two targets are named '{target.name}'")
            entry_names[target.name] = keys.name
            targets.append(target)
    names = [*entry_names, *entry_names.values(), *(built_in_targets() if any_built_in else ())]
    check_patterns("target", patterns, names, source)
    return [
        target
        for target in targets
        if not patterns or matches(target.name, patterns) or matches(entry_names[target.name], patterns)
    ]


def _study(source: Document, designs: Sequence[str], targets: Sequence[str], any_built_in_target: bool) -> Study:
    config = source.validate(schema.Config, source.data if source.data is not None else {})
    architectures = declared_architectures(source, config)
    chosen_targets = declared_targets(source, config, targets, any_built_in_target)
    if (count := sum(declared.combinations() for declared in architectures)) > schema.MAX_DESIGNS:
        message = f"{count:,} combinations, over the limit of {schema.MAX_DESIGNS:,}. `dse explore` can search them"
        raise source.error(("architectures",), message)
    metrics = metric_definitions(source, config, architectures)
    makers = [DesignMaker(declared, config.timeout, metrics) for declared in architectures]
    every_variant = _variants(makers)
    variants = _selected(source, every_variant, designs)
    _check_reference(source, config.reference, every_variant)
    is_config = source.path != _NO_CONFIG
    trials = len(variants) * sum(map(trials_expected, chosen_targets))
    if trials > schema.MAX_TRIALS:
        raise source.error(("constraints",), f"{trials:,} trials, over the limit of {schema.MAX_TRIALS:,}")
    return Study(
        name=config.name or source.path.stem,
        variants=tuple(variants),
        targets=tuple(chosen_targets),
        timeout_s=config.timeout,
        config=source.path if is_config else None,
        partial=bool(designs or targets),
        reference=config.reference,
        metrics=metrics,
        labels=value_labels(source, config, architectures),
        declared_variants=tuple(every_variant) if is_config else (),
        declared_targets=tuple(declared_targets(source, config, (), False) if targets else chosen_targets),
        # The designs that a selection leaves out may be the ones that use a name.
        final_checks=() if designs else tuple(maker.check_names for maker in makers),
    )


def _variants(makers: Sequence[DesignMaker]) -> list[Variant]:
    variants: dict[str, Variant] = {}
    for maker in makers:
        for variant in maker.variants():
            if variants.setdefault(variant.name, variant) is not variant:
                raise maker.declared.error((), f"two designs are named '{variant.name}'")
    return list(variants.values())


def _selected(source: Document, variants: list[Variant], patterns: Sequence[str]) -> list[Variant]:
    """The variants whose own name or whose architecture's matches a pattern. Without patterns, all of them."""
    if not patterns:
        return variants
    names = dict.fromkeys(name for variant in variants for name in (variant.architecture, variant.name))
    check_patterns("design", patterns, list(names), source)
    return [each for each in variants if matches(each.architecture, patterns) or matches(each.name, patterns)]


def _check_reference(source: Document, reference: str | None, variants: Sequence[Variant]) -> None:
    names = [variant.name for variant in variants]
    if reference is not None and reference not in names:
        raise source.error(("reference",), f"no design is named '{reference}'. {suggestion(reference, names[:500])}")


def load_study(path: Path | str, designs: Sequence[str] = (), targets: Sequence[str] = ()) -> Study:
    """Read a config. `designs` and `targets` are names or globs that select from it."""
    return _study(document.read(config_path(Path(path))), designs, targets, False)


def load_cluster(path: Path | str) -> ClusterSettings | None:
    """The config's `cluster` settings. They are no part of the study, as they change no result."""
    source = document.read(config_path(Path(path)))
    return source.validate(schema.Config, source.data).cluster


def select(path: Path | None, designs: Sequence[str], targets: Sequence[str], name: str) -> Study:
    """Load some designs of a config, or else built-in ones as a study of that name, for any built-in target."""
    if path:
        return _study(document.read(config_path(path)), designs, targets, True)
    known = list(built_in_architectures())
    patterns = [pattern.partition("(")[0] for pattern in designs]
    for pattern in patterns:
        if not any(matches(design, [pattern]) for design in known):
            raise InputError(
                f"no built-in design matches '{pattern}'. {suggestion(pattern, known)} For your own, give --config."
            )
    source = Document(_NO_CONFIG, {"name": name, "architectures": patterns, "targets": ["osu018", "ecp5"]})
    return _study(source, designs, targets, True)


def load_space(path: Path, designs: Sequence[str] = (), targets: Sequence[str] = ()) -> tuple[Study, list[DesignMaker]]:
    """Load a study without listing its designs, and a maker for each architecture that the patterns select."""
    source = document.read(config_path(path))
    config = source.validate(schema.Config, source.data if source.data is not None else {})
    architectures = declared_architectures(source, config)
    check_patterns("architecture", designs, [declared.keys.name for declared in architectures], source)
    study = Study(
        name=config.name or source.path.stem,
        variants=(),
        config=source.path,
        targets=tuple(declared_targets(source, config, targets, False)),
        timeout_s=config.timeout,
        reference=config.reference,
        metrics=metric_definitions(source, config, architectures),
        labels=value_labels(source, config, architectures),
    )
    chosen = [declared for declared in architectures if not designs or matches(declared.keys.name, designs)]
    return study, [DesignMaker(declared, config.timeout, study.metrics) for declared in chosen]
