"""Calling a config's `_target_` with its arguments, and with the facts that it asks for."""

import functools
import inspect
import pkgutil
from collections.abc import Callable, Iterable, Mapping
from inspect import Parameter

from simloss.errors import ConfigError

Arguments = Mapping[str, object]
_OPEN = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def resolve(target: str) -> Callable[..., object]:
    try:
        return pkgutil.resolve_name(target)
    except (ImportError, AttributeError, ValueError) as error:
        raise ConfigError(
            f"cannot import {target} ({error}). Name your module's folder with --config-dir, or "
            "in Python add it to sys.path."
        ) from error


def construct(target: str, arguments: Arguments, facts: Arguments) -> object:
    """Hydra's `instantiate` would do, but it cannot hand `facts` to the nested targets too."""
    factory = resolve(target)
    keywords = {name: _built(value, facts) for name, value in arguments.items()}
    positional = keywords.pop("_args_", [])
    if not isinstance(positional, list):
        raise ConfigError(f"_args_ of {target} must be a list.")
    if keywords.pop("_partial_", False):
        return functools.partial(factory, *positional, **keywords)
    if not positional:
        known = {**facts, **keywords}
        for name in _only_by_position(factory):
            if name not in known:
                break
            positional.append(known[name])
            keywords.pop(name, None)
    names = _keywords(factory)
    offered = {name: fact for name, fact in facts.items() if name in names}
    while True:
        try:
            return factory(*positional, **offered | keywords)
        except TypeError as error:  # no signature shows that a class gives its base a fact itself
            doubled = str(error).rpartition("argument ")[2].strip("'")
            if "multiple values" not in str(error) or offered.pop(doubled, None) is None:
                raise


def takes(target: str, name: str) -> bool:
    factory = resolve(target)
    return name in _keywords(factory) or name in _only_by_position(factory)


def unknown_arguments(target: str, names: Iterable[str]) -> list[str]:
    """Those of `names` that the target is sure to refuse."""
    signatures = _signatures(resolve(target))
    if all(any(p.kind == Parameter.VAR_KEYWORD for p in each) for each in signatures):
        return []
    return [name for name in names if not name.startswith("_") and not takes(target, name)]


def _built(value: object, facts: Arguments) -> object:
    if isinstance(value, list):
        return [_built(each, facts) for each in value]
    if not isinstance(value, dict):
        return value
    if "_target_" not in value:
        return {name: _built(each, facts) for name, each in value.items()}
    arguments = dict(value)
    return construct(str(arguments.pop("_target_")), arguments, facts)


@functools.cache
def _signatures(factory: Callable[..., object]) -> list[list[Parameter]]:
    """The parameters of a function, or of a class's constructor and then of its bases'."""
    if not inspect.isclass(factory):
        return [] if inspect.isbuiltin(factory) else [_parameters(factory)]
    constructors = [vars(base).get("__init__") for base in factory.__mro__]
    return [_parameters(each)[1:] for each in constructors if inspect.isfunction(each)]


def _parameters(function: Callable[..., object]) -> list[Parameter]:
    return list(inspect.signature(function).parameters.values())


def _keywords(factory: Callable[..., object]) -> set[str]:
    """The names that it takes, and that its bases take for as long as `**kwargs` passes up."""
    names = set()
    for parameters in _signatures(factory):
        names |= {each.name for each in parameters if each.kind not in _OPEN}
        if all(each.kind != Parameter.VAR_KEYWORD for each in parameters):
            break
    return names


def _only_by_position(factory: Callable[..., object]) -> list[str]:
    """What a base takes, where the constructor starts with `*args` and has no `**kwargs`."""
    own, *bases = _signatures(factory) or [[]]
    if [each.kind for each in own if each.kind != Parameter.KEYWORD_ONLY] != [_OPEN[0]]:
        return []
    named = ([p.name for p in base if p.kind == Parameter.POSITIONAL_OR_KEYWORD] for base in bases)
    return next(filter(None, named), [])
