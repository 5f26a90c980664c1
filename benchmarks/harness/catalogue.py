"""Finds the cases, and picks those that were asked for."""

import importlib
import pkgutil
from fnmatch import fnmatchcase

import cases
from harness.bench import BenchmarkError
from harness.case import Case


def all_cases() -> list[Case]:
    found: dict[str, Case] = {}
    for module in pkgutil.iter_modules(cases.__path__, prefix="cases."):
        for case in importlib.import_module(module.name).CASES:
            if case.name in found:
                raise BenchmarkError(f"{module.name} defines a second case named {case.name}")
            found[case.name] = case
    return list(found.values())


def select_cases(patterns: list[str]) -> list[Case]:
    """The cases whose names match any of the patterns; with none, the default cases."""
    known = all_cases()
    if not patterns:
        return [case for case in known if case.default]
    for pattern in patterns:
        if not any(fnmatchcase(case.name, pattern) for case in known):
            raise BenchmarkError(f"no case matches '{pattern}'; see --list")
    return [case for case in known if any(fnmatchcase(case.name, each) for each in patterns)]
