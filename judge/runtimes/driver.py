"""Runs one test of a frozen suite: a function, or a method of a unittest.TestCase.

The arguments are the suite's files, and then the test's name. Only a test that
ran to its end is answered with the token from standard input.
"""

import asyncio
import importlib.util
import inspect
import os
import sys
import unittest
from collections.abc import Callable, Iterator
from types import ModuleType


def load(path: str) -> ModuleType:
    name = os.path.splitext(os.path.basename(path))[0]
    spec = importlib.util.spec_from_file_location(name, path)
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def call(function: Callable[[], object]) -> None:
    outcome = function()
    if inspect.iscoroutine(outcome):
        asyncio.run(outcome)


def run_case(case: unittest.TestCase) -> None:
    result = unittest.TestResult()
    unittest.TestSuite([case]).run(result)
    for _, trace in result.errors + result.failures:
        sys.exit(trace)
    if result.testsRun != 1 or result.skipped or result.expectedFailures or result.unexpectedSuccesses:
        sys.exit("the test was skipped, or is marked to fail")


def find(module: ModuleType, test: str) -> Iterator[Callable[[], None]]:
    owner, _, method = test.rpartition(".")
    for name, item in list(vars(module).items()):
        # What the suite imported from the service is not a test.
        if getattr(item, "__module__", None) != module.__name__:
            continue
        if name == test and inspect.isfunction(item):
            yield lambda item=item: call(item)
        elif inspect.isclass(item) and issubclass(item, unittest.TestCase) and owner in ("", name) and hasattr(item, method):
            yield lambda item=item: run_case(item(method))


def main() -> None:
    *paths, test = sys.argv[1:]
    token = sys.stdin.readline().strip()
    # The service comes last, so that none of its files stands in for the standard library.
    sys.path += [*dict.fromkeys(os.path.dirname(path) for path in paths), os.getcwd()]
    found = [run for path in paths for run in find(load(path), test)]
    if not found:
        sys.exit(f"the suite has no test called {test}")
    for run in found:
        run()
    print(f"\npass {token}", file=sys.__stdout__)


main()
