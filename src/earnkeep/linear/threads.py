"""NumPy's and SciPy's wheels each bring a BLAS, whose idle threads spin on the other's cores."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import scipy.linalg  # noqa: F401 (only a library that is loaded can be limited)
from threadpoolctl import ThreadpoolController


@contextmanager
def one_pool() -> Iterator[None]:
    """Leave the cores to NumPy, which has the large products. SciPy has only small factors."""
    with _scipys_own().limit(limits=1):
        yield


@contextmanager
def one_thread() -> Iterator[None]:
    """As in the workflow's jobs. A search is thousands of small products, which threads slow."""
    with _pools().limit(limits=1):
        yield


@cache
def _pools() -> ThreadpoolController:
    return ThreadpoolController()


@cache
def _scipys_own() -> ThreadpoolController:
    pools = _pools()
    own = [pool["filepath"] for pool in pools.info() if "scipy.libs" in pool["filepath"]]
    return pools.select(filepath=own)
