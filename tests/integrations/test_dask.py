import os
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

import postagger
from postagger.basics.errors import InputError
from postagger.cli.main import cli

distributed = pytest.importorskip("distributed")

import dask.bag  # noqa: E402

from postagger.integrations import dask as ours  # noqa: E402


@pytest.fixture(scope="module")
def client():
    settings = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_port": 0}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def tagger():
    return postagger.load("english-simple")


@pytest.fixture
def folder(tmp_path, samples):
    paragraphs = (samples / "sample.txt").read_text("utf-8").split("\n\n")
    for number in range(12):
        path = tmp_path / "in" / f"part{number % 3}" / f"{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"File {number}. {paragraphs[number % len(paragraphs)]}", "utf-8")
    return tmp_path / "in"


def tree(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {p.relative_to(folder): p.read_bytes() for p in files if p.parent.name != ".postagger"}


def test_the_command_gives_the_local_bytes(client, folder, tmp_path):
    command = ["tag", str(folder), "-m", "english-simple", "--to", "conllu", "--confidence", "-o"]
    remote = [str(tmp_path / "remote"), "--scheduler", client.scheduler.address]
    for ending in ([str(tmp_path / "local")], remote):
        result = CliRunner().invoke(cli, command + ending)
        assert result.exit_code == 0, result.output
    assert tree(tmp_path / "remote") == tree(tmp_path / "local")
    assert len(tree(tmp_path / "local")) == 12


@pytest.mark.parametrize("format", ["csv", "conllu"])
def test_tables_and_markup(client, lemma_model, tmp_path, format):
    folder = tmp_path / "in"
    folder.mkdir()
    (folder / "a.csv").write_text('id,review\n007,"The mice\nwent."\n8,\n')
    (folder / "b.jsonl").write_text('{"id": "x", "review": "Birds sang."}\n')
    (folder / "c.html").write_text("<p>The <b>m</b>ice</p><script>hidden()</script>")
    (folder / "d.md").write_text("# Birds\n\n```\nhidden\n```\n")
    (folder / "a.csv").chmod(0o600)
    settings = {"text": "review", "keep": "id", "columns": "lemma,upos", "target_format": format}
    postagger.tag_files(folder, f"{tmp_path}/local/", lemma_model, **settings)
    ours.tag_folder(folder, tmp_path / "called", lemma_model, scheduler=client, **settings)
    command = ["tag", str(folder), "-m", lemma_model, "-o", str(tmp_path / "typed"), "--to", format]
    command += ["--text", "review", "--keep", "id", "--columns", "lemma,upos"]
    result = CliRunner().invoke(cli, [*command, "--scheduler", client.scheduler.address])
    assert result.exit_code == 0, result.output
    local = tree(tmp_path / "local")
    assert tree(tmp_path / "called") == tree(tmp_path / "typed") == local and len(local) == 4
    written = b"".join(local.values())
    assert written.count(b"mouse") == 2 and b"007" in written and b"hidden" not in written
    for name in local:
        assert (tmp_path / "typed" / name).stat().st_mode == (
            tmp_path / "local" / name
        ).stat().st_mode
    settings["keep"] = ""
    again = ours.tag_folder(folder, tmp_path / "called", lemma_model, scheduler=client, **settings)
    assert again.skipped == 0


@pytest.mark.parametrize("format", ["csv", "conllu", "vertical"])
def test_a_relative_path_is_written_as_it_was_given(client, tagger, folder, monkeypatch, format):
    monkeypatch.chdir(folder.parent)
    postagger.tag_files("in", "local", tagger, target_format=format)
    ours.tag_folder("in", "remote", tagger, scheduler=client, target_format=format)
    assert tree(folder.parent / "remote") == tree(folder.parent / "local")


def test_a_bag_has_lemmas_and_missing_values(client, lemma_model):
    bag = dask.bag.from_sequence(["The mice", None, float("nan")], npartitions=1)
    for columns, expected in [(None, ("mouse", "NOUN")), (["upos"], (None, "NOUN"))]:
        first, *rest = ours.tag_bag(bag, lemma_model, columns=columns).compute(scheduler=client)
        assert ((first[0][1].lemma, first[0][1].upos), rest) == (expected, [[], []])


def test_a_rerun_skips_only_what_is_unchanged(client, tagger, folder, tmp_path):
    def run(tagger=tagger, **settings):
        return ours.tag_folder(folder, tmp_path / "out", tagger, scheduler=client, **settings)[:2]

    assert run() == (12, 0)
    assert run() == (0, 12)
    edited = folder / "part0/0.txt"
    times = edited.stat()
    edited.write_bytes(edited.read_bytes().replace(b"File", b"Mile"))
    os.utime(edited, ns=(times.st_atime_ns, times.st_mtime_ns))  # the same size and time
    (tmp_path / "out/part1/1.txt").unlink()
    (tmp_path / "out/part2/2.txt").write_text("cut short")
    assert run() == (3, 9)
    assert (tmp_path / "out/part0/0.txt").read_bytes().startswith(b"Mile/")
    assert run(confidence=True) == (12, 0)
    assert run(tagger.with_lexicon({"File": ["X"]}), confidence=True) == (12, 0)


def test_a_bad_file_is_reported_and_the_others_finish(client, tagger, folder, tmp_path):
    (folder / "bad").write_bytes(b"\xff")
    with pytest.raises(InputError, match="bad:1: byte 0"):
        ours.tag_folder(folder, tmp_path / "out", tagger, scheduler=client)
    assert len(tree(tmp_path / "out")) == 12


def test_bags(client, tagger):
    def loads():
        from postagger.integrations.dask import _unpickled

        return _unpickled.cache_info().misses

    penn, items = tagger.with_tagset("penn"), ["It works. So?", ["A", "dog"], "", "Café"] * 10
    before = client.run(loads)
    tagged = ours.tag_bag(dask.bag.from_sequence(items, npartitions=8), penn)
    assert tagged.compute(scheduler=client) == [
        penn.tag_text(item) if isinstance(item, str) else penn.tag(item) for item in items
    ]
    assert max(count - before[worker] for worker, count in client.run(loads).items()) == 1


def test_shards_add_up_to_the_same_model(client, samples):
    corpus = list(postagger.read_corpus(samples / "sample.conllu"))
    with dask.config.set(scheduler=client):
        counts = ours.count_bag(dask.bag.from_sequence(corpus, npartitions=11))
    assert counts.tagger("hmm").to_bytes() == postagger.train(corpus, "hmm").to_bytes()


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_worker_killed_while_it_writes(client, tagger, folder, tmp_path, samples):
    (folder / "long.txt").write_bytes((samples / "sample.txt").read_bytes() * 4000)
    output = tmp_path / "out"

    def writer_of_long_file():
        import psutil

        return os.getpid() * any("long.txt." in f.path for f in psutil.Process().open_files())

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(ours.tag_folder, folder, output, tagger, scheduler=client)
        while not (victim := max(client.run(writer_of_long_file).values())):
            assert not running.done(), running.result()
            threading.Event().wait(0.01)
        os.kill(victim, signal.SIGKILL)
        outcome = running.result()
    postagger.tag_files(folder, tmp_path / "local", tagger)
    assert outcome.tagged + outcome.skipped == 13
    assert tree(output) == tree(tmp_path / "local")


@pytest.mark.parametrize("is_listening", [False, True], ids=["refused", "silent"])
def test_an_unreachable_scheduler(tagger, folder, tmp_path, monkeypatch, is_listening):
    monkeypatch.setattr(ours, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as ours_alone:
        ours_alone.bind(("127.0.0.1", 0))
        if is_listening:
            ours_alone.listen()
        address = f"tcp://127.0.0.1:{ours_alone.getsockname()[1]}"
        with pytest.raises(InputError, match=f"{address}: no Dask scheduler answers"):
            ours.tag_folder(folder, tmp_path / "out", tagger, scheduler=address)
