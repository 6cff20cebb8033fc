"""Describes what a `dse` offers its users. `python interface.py > interface.json` ran on the released commit."""

import inspect
import json

import click
from click.testing import CliRunner

import dse
from dse.cli import main


def run_json(*arguments):
    return json.loads(CliRunner().invoke(main, list(arguments), catch_exceptions=False).stdout)


def commands(group=main, prefix=""):
    """Each command with each of its flags, choices and arguments."""
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield prefix + name
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix}{name} ")
        for parameter in command.params:
            for flag in parameter.opts:
                yield f"{prefix}{name} {flag}" + " ..." * parameter.multiple
                for choice in getattr(parameter.type, "choices", ()):
                    yield f"{prefix}{name} {flag}={choice}"


def config_keys():
    schema = run_json("list", "--schema")
    for section in [schema, *schema["$defs"].values()]:
        for key in section.get("properties", ()):
            yield f"{section['title']}.{key}"


def built_in_names():
    for kind, names in run_json("list", "--json").items():
        yield from (f"{kind}: {name}" for name in names)
    for target, strategies in run_json("list", "--strategies", "--json").items():
        yield from (f"{target}: {name}" for name in strategies)


def api():
    for name in dse.__all__:
        yield name
        if inspect.isfunction(function := getattr(dse, name)):
            for position, parameter in enumerate(inspect.signature(function).parameters):
                yield f"{name}({position}: {parameter})"


def describe():
    return {
        "commands": list(commands()),
        "config keys": list(config_keys()),
        "built-in names": list(built_in_names()),
        "api": list(api()),
    }


if __name__ == "__main__":
    print(json.dumps(describe(), indent=0))
