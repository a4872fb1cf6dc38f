"""Runs one property on inputs from hypothesis."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis import strategies as st

from pqoffline.testing.properties.trial import NotApplicable, Trial, Violation

MESSAGES = st.binary(max_size=300)
POSITIONS = st.integers(0, 1 << 24)  # taken modulo a length


class Failure(NamedTuple):
    detail: str
    values: dict[str, object]
    cause: BaseException | None


class _Found(BaseException):
    """Ends hypothesis's search at once, which an Exception would not."""


@dataclass(frozen=True)
class Property:
    check: Callable[..., None]
    inputs: dict[str, st.SearchStrategy[Any]]

    @property
    def name(self) -> str:
        return self.check.__name__

    def run(self, trial: Trial, examples: int, seed: int) -> Failure | None:
        """The first failure. Raises NotApplicable."""
        if not self.inputs:
            return self._attempt(trial, {})

        # A failure is neither replayed nor shrunk: it may depend on a key that is now spent, or on
        # the signer's randomness. Hypothesis starts with the simplest inputs anyway.
        @hypothesis.seed(seed)
        @hypothesis.settings(
            max_examples=examples,
            phases=[Phase.generate],
            deadline=None,
            database=None,
            verbosity=Verbosity.quiet,
            suppress_health_check=list(HealthCheck),
        )
        @hypothesis.given(st.fixed_dictionaries(self.inputs))
        def search(values: dict[str, Any]) -> None:
            try:
                failure = self._attempt(trial, values)
            except NotApplicable as reason:
                raise _Found(reason) from None
            if failure:
                raise _Found(failure)

        try:
            search()
        except _Found as found:
            outcome: Failure | NotApplicable = found.args[0]
            if isinstance(outcome, NotApplicable):
                raise outcome from None
            return outcome
        return None

    def _attempt(self, trial: Trial, values: dict[str, Any]) -> Failure | None:
        trial.evidence.clear()
        try:
            self.check(trial, **values)
        except NotApplicable:
            raise
        except Violation as error:
            return Failure(str(error), values | trial.evidence, error.__cause__)
        except Exception as error:
            detail = f"it raises {type(error).__name__} ({error})"
            return Failure(detail, values | trial.evidence, error)
        return None


def for_all(**inputs: st.SearchStrategy[Any]) -> Callable[[Callable[..., None]], Property]:
    """Make a property of a function of the trial and these inputs. With none, it runs once."""
    return lambda check: Property(check, inputs)
