"""Shares work among this machine's cores, or a Dask cluster's."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from importlib.util import find_spec
from multiprocessing import get_context
from typing import Any, TypeVar

from guardian.outputs import progress
from guardian_core.errors import InputError

Job = TypeVar("Job")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Workers:
    cluster: str | None = None
    """The address of a Dask scheduler."""

    def map(self, run: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
        for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
            os.environ[variable] = "1"  # for the workers, which have a core each
        with ExitStack() as stack:
            if self.cluster:
                pool = stack.enter_context(self._client()).get_executor(pure=False)
            else:
                pool = stack.enter_context(ProcessPoolExecutor(mp_context=get_context("spawn")))
            return list(progress(pool.map(run, jobs), "running", len(jobs)))

    def _client(self) -> Any:
        if not find_spec("distributed"):
            raise InputError("--cluster needs Dask; install guardian's [cluster] extra")
        from distributed import Client

        try:
            return Client(self.cluster, timeout=10)
        except (OSError, ValueError):
            raise InputError(
                f"no Dask scheduler answers at {self.cluster}; start one there"
            ) from None
