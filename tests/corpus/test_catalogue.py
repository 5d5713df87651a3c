import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from click.testing import CliRunner

import postagger
from postagger.basics.errors import InputError
from postagger.cli.main import cli
from postagger.corpus import catalogue
from postagger.corpus.download import blob_hash

TREEBANK = b"1\tHello\t_\tINTJ\tUH\t_\t_\t_\t_\t_\n\n" * 50
FILE = "en_ewt/en_ewt-ud-test.conllu"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        fault = self.path.split("/")[1]
        self.send_response(404 if fault == "missing" else 200)
        self.send_header("Content-Length", str(len(TREEBANK)))
        self.end_headers()
        self.wfile.write({"cut": TREEBANK[:99], "altered": TREEBANK.lower()}.get(fault, TREEBANK))

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.delenv("POSTAGGER_CORPORA", raising=False)
    monkeypatch.setattr(catalogue, "cache_folder", lambda: tmp_path / "cache")
    return tmp_path / "cache"


@pytest.fixture
def server(monkeypatch):
    """Stands in for the public address, with small parts for two treebanks."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.address = [], f"http://127.0.0.1:{server.server_port}"
        entries = catalogue.entries()
        for folder, files in ("en_ewt", ["test"]), ("ru_syntagrus", ["train-a", "train-b"]):
            small = entries[folder]._replace(files=dict.fromkeys(files, blob_hash(TREEBANK)))
            monkeypatch.setitem(entries, folder, small)
        monkeypatch.setattr(catalogue, "_UD_FILES", server.address)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def run(*arguments):
    return CliRunner().invoke(cli, ["corpus", *arguments], catch_exceptions=False)


def test_get_downloads_once_and_shows_the_licence(server, cache):
    done = run("get", "ewt")
    assert (done.exit_code, done.stdout) == (0, f"{cache / FILE}\n")
    assert "CC BY-SA 4.0" in done.stderr
    run("get", "en_ewt:test")
    assert server.asked == [
        "/UD_English-EWT/15d613d8447b3478787d4c278730a1e48a945efb/en_ewt-ud-test.conllu"
    ]
    assert list(postagger.read_corpus("ewt:test")) == [(["Hello"], ["INTJ"])] * 50
    (row,) = (line for line in run("list").stdout.splitlines() if "en_ewt" in line)
    assert row.split()[-2:] == ["test", "test"]


def test_a_part_in_several_files_with_a_non_commercial_licence(server):
    assert "for non-commercial use only. Credit: Kira" in run("get", "ru_syntagrus").stderr
    assert [address[-15:] for address in server.asked] == ["-train-a.conllu", "-train-b.conllu"]
    assert len(list(postagger.read_corpus("ru_syntagrus:train"))) == 100


def test_every_name_means_one_corpus():
    for entry in catalogue.entries().values():
        assert all(catalogue.look_up(name)[0] == entry for name in (entry.folder, *entry.names))
    assert catalogue.look_up("French:dev") == (catalogue.entries()["fr_sequoia"], ["dev"])


def test_get_mends_a_damaged_copy(server, cache):
    (path,) = catalogue.get("ewt")
    path.write_bytes(TREEBANK[:10])
    catalogue.get("ewt", mirror=f"{server.address}/copy/")
    assert (path.read_bytes(), server.asked[-1]) == (TREEBANK, f"/copy/{FILE}")


@pytest.mark.parametrize(
    ("fault", "cause"), [("cut", "cut off"), ("altered", "expected hash"), ("missing", "404")]
)
def test_a_failed_download_leaves_nothing(server, cache, fault, cause):
    done = run("get", "ewt", "--mirror", f"{server.address}/{fault}")
    _, message = done.stderr.splitlines()
    assert done.exit_code == 1
    assert cause in message
    assert message.endswith(str(cache / FILE))
    assert not [path for path in cache.rglob("*") if path.is_file()]


def test_reading_never_downloads(server, cache):
    with pytest.raises(InputError) as raised:
        postagger.read_corpus("ewt:test")
    for part in ("postagger corpus get ewt:test", server.address, str(cache / FILE)):
        assert part in str(raised.value)
    assert server.asked == []


def test_the_named_folder_comes_first(server, tmp_path, monkeypatch):
    catalogue.get("ewt")
    own = tmp_path / "own" / FILE
    own.parent.mkdir(parents=True)
    own.write_bytes(TREEBANK.replace(b"Hello", b"Hi"))
    monkeypatch.setenv("POSTAGGER_CORPORA", str(tmp_path / "own"))
    assert catalogue.resolve("ewt:test") == str(own)
    assert catalogue.get("ewt") == [own]
    assert "Hi" in CliRunner().invoke(cli, ["tag", "ewt:test", "-m", "english-hmm"]).stdout
    assert b"Hi" in own.read_bytes()


def test_a_path_that_exists_is_not_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "brown").mkdir()
    assert [catalogue.resolve(path) for path in ("brown", "a:b")] == ["brown", "a:b"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("ewt", "name a part: ewt:train, ewt:dev, ewt:test"),
        ("gum:train", "Choose from dev"),
        ("nltk:nothing", "no tagged corpus"),
        ("nltk:reader", "no tagged corpus"),
    ],
)
def test_wrong_names(name, message):
    with pytest.raises(InputError, match=message):
        postagger.read_corpus(name)


def test_hashes_are_those_of_the_real_files(shared):
    for name in ("ewt", "gum", "bosque", "idt", "gsd", "vtb", "french", "turkish"):
        entry, parts = catalogue.look_up(name)
        for part in parts:
            ((path, digest),) = entry.paths(part).items()
            assert blob_hash((shared / "corpora" / path).read_bytes()) == digest


@pytest.mark.parametrize(
    ("reader", "package"),
    [("timit_tagged", "timit"), ("multext_east", "mte_teip5"), ("treebank_chunk", "treebank")],
)
def test_get_asks_nltk_for_the_package_that_holds_the_reader(monkeypatch, reader, package):
    import nltk

    asked = []
    monkeypatch.setattr(nltk.data, "path", [])
    monkeypatch.setattr(nltk, "download", lambda package, **options: asked.append(package))
    assert f"could not download {package}." in run("get", f"nltk:{reader}").stderr
    assert asked == [package]


def test_get_asks_nltk_for_what_it_lacks(tmp_path, monkeypatch):
    import nltk

    def download(package, **options):
        folder = tmp_path / "corpora" / package
        folder.mkdir(mode=0o700, parents=True)
        for name, text in (
            ("train.txt", "Dogs NNS B-NP\nbark VBP B-VP\n"),
            ("test.txt", "No UH O\n"),
        ):
            (folder / name).write_text(text)
            (folder / name).chmod(0o600)
        return True

    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    with pytest.raises(InputError, match="postagger corpus get nltk:conll2000"):
        postagger.read_corpus("nltk:conll2000")
    monkeypatch.setattr(nltk, "download", lambda package, **options: False)
    assert "could not download conll2000" in run("get", "nltk:conll2000").stderr
    monkeypatch.setattr(nltk, "download", download)
    assert run("get", "nltk:conll2000").exit_code == 0
    sentences = list(postagger.read_corpus("nltk:conll2000:train.txt"))
    assert sentences == [(["Dogs", "bark"], ["NNS", "VBP"])]


def need_nltk_data(*resources):
    import nltk

    try:
        for resource in resources:
            nltk.data.find(resource)
    except LookupError:
        pytest.skip(f"needs {' and '.join(resources)} under NLTK_DATA")


def test_the_penn_sample_comes_without_traces(tmp_path):
    need_nltk_data("corpora/treebank")
    from nltk.corpus import treebank

    theirs = [pair for pair in treebank.tagged_words("wsj_0003.mrg") if pair[1] != "-NONE-"]
    # In a new process, where nltk.corpus is still a lazy stand-in for the module.
    convert = ["-m", "postagger", "corpus", "convert", "nltk:treebank:wsj_0003.mrg", "-o"]
    subprocess.run([sys.executable, *convert, tmp_path / "penn.jsonl"], check=True)
    ours = postagger.read_corpus(tmp_path / "penn.jsonl")
    assert [pair for sentence in ours for pair in zip(*sentence, strict=True)] == theirs
    with pytest.raises(InputError, match="NLTK cannot read"):
        postagger.read_corpus("nltk:treebank:nothing.mrg")


def test_brown_through_nltk_is_the_published_split(shared, cache):
    need_nltk_data("corpora/brown", "taggers/universal_tagset")
    assert catalogue.get("brown:test") == [cache / "brown" / "bc.test"]
    published = postagger.read_corpus(shared / "corpora" / "brown" / "bc.test")
    assert list(postagger.read_corpus("brown:test")) == list(published)


def test_training_by_name_carries_the_language_and_credit(server, tmp_path):
    run("get", "ru_syntagrus")
    train = ["train", "ru_syntagrus", "--tagger", "simple", "--tokenizer", "neutral", "-o"]
    assert "non-commercial" in CliRunner().invoke(cli, [*train, str(tmp_path / "m")]).stderr
    said = CliRunner().invoke(cli, ["info", str(tmp_path / "m")]).stdout
    assert "CC BY-NC-SA 4.0, for non-commercial use only. Credit: Kira Droganova" in said
    assert postagger.load(tmp_path / "m").language == "ru"
