import numpy as np

from postagger.kernels.keys import ABSENT, NO_KEY, KeyIndex, numbered


def test_keys_are_numbered_as_by_a_dict():
    rng = np.random.default_rng(0)
    keys = rng.choice([NO_KEY, *rng.integers(1 << 56, size=700)], (500, 3))
    numbers = {key: n for n, key in enumerate(dict.fromkeys(keys[keys != NO_KEY].tolist()))}
    distinct, ids = numbered(keys)
    assert distinct.tolist() == list(numbers)
    assert ids.ravel().tolist() == [numbers.get(key, ABSENT) for key in keys.ravel().tolist()]
    assert KeyIndex(distinct).find(np.array([5, distinct[9]])).tolist() == [ABSENT, 9]
    assert KeyIndex(distinct[:0]).find(np.array([5])).tolist() == [ABSENT]
