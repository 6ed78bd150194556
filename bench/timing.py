"""Paired timing: contestants take turns on the same buffers, forwards and then backwards."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

SAMPLE_SECONDS = 0.001
# The last cache takes several passes to settle on a new set of buffers.
WARM_UP_CALLS = 6
# A call this long outlasts whatever the last contestant left in the caches.
NO_WARM_UP_SECONDS = 0.004
# A call this long varies little, and would use up the time that close contests need.
FEW_ROUNDS_SECONDS = 0.03
FEW_ROUNDS, LEAST_ROUNDS, MOST_ROUNDS = 2, 5, 15
CASE_SECONDS = 0.2


@dataclass
class Form:
    """One way in which a contestant can compute a case."""

    text: str
    run: Callable[[int], object]  # makes that many calls, and returns the last result, if any


def _seconds_per_call(form: Form, calls: int) -> float:
    start = time.perf_counter()
    form.run(calls)
    return (time.perf_counter() - start) / calls


def _estimate(form: Form) -> float:
    calls = 1
    while (seconds := _seconds_per_call(form, calls)) * calls < SAMPLE_SECONDS / 2:
        calls *= 4
    return seconds


def _sample(form: Form, estimate: float) -> float:
    calls = max(1, round(SAMPLE_SECONDS / estimate))
    if estimate < NO_WARM_UP_SECONDS:
        form.run(max(WARM_UP_CALLS, calls // 2))
    return round(1e9 * _seconds_per_call(form, calls), 2)


def fastest(forms: list[Form]) -> tuple[Form, float]:
    """The quickest form, and roughly its seconds per call. Each heat keeps the faster half."""
    estimates = [_estimate(form) for form in forms]
    # One call from cold caches can take a few times as long as the next.
    left = [k for k, seconds in enumerate(estimates) if seconds < 3 * min(estimates)]
    samples: dict[int, list[float]] = {k: [] for k in left}
    while len(left) > 1:
        for k in left * (1 if len(left) > 4 else 2):
            samples[k].append(_sample(forms[k], estimates[k]))
        left = sorted(left, key=lambda k: statistics.median(samples[k]))[: (len(left) + 1) // 2]
    (best,) = left
    return forms[best], min(samples[best]) / 1e9 if samples[best] else estimates[best]


def race(entries: dict[str, tuple[Form, float]], effort: int) -> dict[str, list[float]]:
    """Nanoseconds per call in each round. Samples with the same index make a pair."""
    samples: dict[str, list[float]] = {name: [] for name in entries}
    order = list(entries)
    deadline = time.perf_counter() + CASE_SECONDS * effort
    for done in range(MOST_ROUNDS * effort):
        if done >= LEAST_ROUNDS * effort and time.perf_counter() > deadline:
            break
        for name in order:
            form, estimate = entries[name]
            if done < FEW_ROUNDS * effort or estimate < FEW_ROUNDS_SECONDS:
                samples[name].append(_sample(form, estimate))
        order.reverse()
    return samples
