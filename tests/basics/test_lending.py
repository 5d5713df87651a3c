import pytest

from postagger.basics.lending import Lender


def test_a_cache_is_with_one_borrower_at_a_time_and_is_then_reused():
    lender = Lender(list)
    with lender.loan() as first, lender.loan() as second:
        assert first is not second
    with lender.loan() as third:
        assert third is first


def test_a_cache_that_is_overfull_or_was_interrupted_is_dropped():
    lender = Lender(list, is_overfull=lambda cache: len(cache) > 1)
    with lender.loan() as cache:
        cache += "ab"
    with pytest.raises(KeyboardInterrupt), lender.loan() as cache:
        assert cache == []
        cache += "a"
        raise KeyboardInterrupt
    with lender.loan() as cache:
        assert cache == []
