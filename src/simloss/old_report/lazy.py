"""A mapping for values that are slow to make and often not needed."""

import functools
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import TypeVar

Value = TypeVar("Value")


class Lazy(Mapping[str, Value]):
    """Each value is made when it is first asked for; one that turns out None is missing."""

    def __init__(self, keys: Collection[str], make: Callable[[str], Value | None]) -> None:
        self._keys, self._make = keys, functools.cache(make)

    def __getitem__(self, key: str) -> Value:
        if key not in self._keys or (found := self._make(key)) is None:
            raise KeyError(key)
        return found

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)
