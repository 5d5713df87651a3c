import gc
import os
import threading

import pytest

from postagger.basics.collector import collector_paused


@pytest.fixture(autouse=True)
def collector_on():
    gc.enable()
    yield
    gc.enable()


def test_the_collector_ends_as_it_began():
    with pytest.raises(KeyError), collector_paused():
        with collector_paused():
            assert not gc.isenabled()
        assert not gc.isenabled()
        raise KeyError
    assert gc.isenabled()
    gc.disable()
    with collector_paused():
        pass
    assert not gc.isenabled()


def test_a_pause_that_ends_just_as_another_begins_leaves_it_on(monkeypatch):
    first, is_enabled = collector_paused(), gc.isenabled
    first.__enter__()

    def look_and_be_overtaken():
        found = is_enabled()
        first.__exit__(None, None, None)
        return found

    monkeypatch.setattr(gc, "isenabled", look_and_be_overtaken)
    with collector_paused():
        pass
    assert is_enabled()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_a_child_forked_during_another_threads_pause_collects():
    paused, forked = threading.Event(), threading.Event()

    def pause():
        with collector_paused():
            paused.set()
            forked.wait()

    (thread := threading.Thread(target=pause)).start()
    paused.wait()
    if not (child := os.fork()):
        os._exit(0 if gc.isenabled() else 1)
    forked.set()
    thread.join()
    assert os.waitpid(child, 0)[1] == 0
