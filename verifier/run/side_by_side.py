"""Runs several lanes of steps at once, and each lane's steps in turn."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

from checks.model import Step
from verifier.process import TICK_S
from verifier.run.steps import Result

MAX_AT_ONCE = 4  # most tools use several cores themselves


def side_by_side(
    lanes: Sequence[Sequence[Step]],
    run: Callable[[Step, Callable[[], bool]], Result | None],
    on_end: Callable[[Step, Result], None],
    on_tick: Callable[[], None],
) -> None:
    """Run the lanes. Only `run` is called in other threads, with a function that says no once we are interrupted."""
    interrupted = threading.Event()
    pool = ThreadPoolExecutor(MAX_AT_ONCE)

    def run_first(lane: Sequence[Step]) -> Result | None:
        return run(lane[0], lambda: not interrupted.is_set())

    try:
        pending = {pool.submit(run_first, lane): lane for lane in lanes}
        while pending:
            on_tick()
            for future in wait(pending, TICK_S, FIRST_COMPLETED).done:
                step, *rest = pending.pop(future)
                if result := future.result():
                    on_end(step, result)
                if rest:
                    pending[pool.submit(run_first, rest)] = rest
    finally:
        interrupted.set()
        pool.shutdown(cancel_futures=True)
