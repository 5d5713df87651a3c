"""Lending caches, so that each is with one thread at a time."""

from collections.abc import Callable


class Lender[Cache]:
    """`with lender.loan() as cache:` gives an idle cache, or a new one if all are in use.

    A list's pop and append are atomic, so there is no lock that a fork could leave held. A cache
    is dropped if it is overfull, or if an exception may have left it half updated.
    """

    def __init__(
        self, make: Callable[[], Cache], is_overfull: Callable[[Cache], bool] | None = None
    ) -> None:
        self.make, self.is_overfull = make, is_overfull
        self.idle: list[Cache] = []

    def loan(self) -> Loan[Cache]:
        loan: Loan[Cache] = Loan()  # with no __init__, a loan costs a third of @contextmanager's
        loan.lender = self
        return loan


class Loan[Cache]:
    __slots__ = ("cache", "lender")
    lender: Lender[Cache]

    def __enter__(self) -> Cache:
        try:
            self.cache = self.lender.idle.pop()
            return self.cache
        except IndexError:
            pass  # an error in making one should not be chained to this
        self.cache = self.lender.make()
        return self.cache

    def __exit__(self, failure: object, error: object, traceback: object) -> None:
        is_overfull = self.lender.is_overfull
        if failure is None and not (is_overfull and is_overfull(self.cache)):
            self.lender.idle.append(self.cache)
