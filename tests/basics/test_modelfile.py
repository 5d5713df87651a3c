from dataclasses import replace

import numpy as np
import pytest

from postagger.basics.errors import ModelError
from postagger.basics.files import atomic_write
from postagger.basics.modelfile import FORMAT_VERSION, MODEL_STARTS, ModelFile

FILE = ModelFile("kind", {"é": [1, "\ud800"]}, {"b": np.eye(2), "a": np.arange(3, dtype=np.int8)})


def test_a_file_comes_back_whole(tmp_path):
    FILE.save(tmp_path / "model")
    read = ModelFile.read(tmp_path / "model")
    assert (read.kind, read.fields) == (FILE.kind, FILE.fields)
    assert read.array("b", np.float64, 2, None).tolist() == [[1, 0], [0, 1]]
    assert read.to_bytes() == FILE.to_bytes()


def test_every_cut_and_every_changed_byte_is_noticed():
    data = FILE.to_bytes()
    for place in range(len(data)):
        changed = data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]
        for damaged in (data[:place], changed, data + b"\0"):
            with pytest.raises(ModelError, match=r"^my\.model: "):
                ModelFile.from_bytes(damaged, "my.model")


def test_parts_travel_with_their_model():
    part = ModelFile("inner", {"n": 1}, {"a": np.arange(5, 9)})
    whole = FILE.with_part("z", part).with_part("m", FILE.with_part("deep", part))
    read = ModelFile.from_bytes(whole.to_bytes(), "my.model")
    assert read.arrays["a"].tolist() == read.parts["m"].arrays["a"].tolist() == [0, 1, 2]
    for found in (read.parts["z"], read.parts["m"].parts["deep"]):
        assert (found.kind, found.fields, found.source) == ("inner", {"n": 1}, "my.model")
        assert found.arrays["a"].tolist() == [5, 6, 7, 8]
    assert read.to_bytes() == whole.to_bytes()


def test_a_file_keeps_its_format_until_it_gets_a_part():
    old = ModelFile.from_bytes(replace(FILE, version=1).to_bytes())
    assert old.to_bytes()[16] == 1
    assert old.with_part("part", FILE).to_bytes()[16] == FILE.to_bytes()[16] == 2


def test_a_newer_format_asks_for_an_upgrade():
    data = replace(FILE, version=FORMAT_VERSION + 1).to_bytes()
    assert data.startswith(MODEL_STARTS)
    with pytest.raises(ModelError, match="Upgrade postagger"):
        ModelFile.from_bytes(data)


def test_objects_are_never_loaded():
    data = ModelFile("kind", {}, {"a": np.array([print], object)}).to_bytes()
    with pytest.raises(ModelError, match="has type"):
        ModelFile.from_bytes(data)


def test_a_failed_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "out"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_write(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("out", "old")]
