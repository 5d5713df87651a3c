import base64
import csv
import html
import io
import json
import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

import postagger

SCRIPT = "<script>window.ran=1</script>"
AWKWARD_TAGS = ['"><img src=x onerror="window.ran=1">', r"$\frac$", "명사", "a\x01b", "=1+1"]
# The page sits in a frame as narrow as a phone, which a browser's window cannot be.
PROBE = """
<iframe style="width:360px" srcdoc="%s"></iframe><pre id="seen"></pre>
<script>
onload = async () => {
  const page = frames[0].document;
  const choose = (choices) => {
    for (const [id, value] of Object.entries(choices)) page.getElementById(id).value = value;
    page.getElementById("filters").dispatchEvent(new Event("change"));
    return [...page.querySelectorAll("article")].filter((x) => x.offsetHeight)
      .map((x) => [x.dataset.gold, x.dataset.predicted, Number(x.dataset.times)]);
  };
  const filtered = %s.map(choose);
  page.getElementById("gold").selectedIndex = 1;  // as after Back, with no change event
  frames[0].dispatchEvent(new Event("pageshow"));
  await new Promise((done) => setTimeout(done, 50));
  const listed = page.querySelectorAll("article:not([hidden])");
  const restored = [...new Set([...listed].map((x) => x.dataset.gold))];
  const hidden = (sides) => [...page.querySelectorAll(".scrolls")].filter(sides).length;
  const tablesCut = hidden((box) => box.scrollWidth > box.clientWidth + 1);
  const overflow = page.documentElement.scrollWidth - page.documentElement.clientWidth;
  for (const rule of page.styleSheets[0].cssRules) {
    if (rule.media) rule.media.mediaText = rule.media.mediaText === "print" ? "all" : "not all";
  }
  document.getElementById("seen").textContent = JSON.stringify({
    filtered, restored, tablesCut, overflow,
    cutInPrint: hidden((box) => getComputedStyle(box).overflowY !== "visible"),
    ran: Boolean(frames[0].ran),
    pictures: [...page.images].map((image) => image.naturalWidth),
  });
};
</script>
"""


def in_browser(report, choices, folder):
    browser = shutil.which("chromium")
    if not browser:
        pytest.skip("needs chromium on PATH")
    probe = folder / "probe.html"
    filled = PROBE % (html.escape(report.to_html()), json.dumps(choices))
    probe.write_text('<meta charset="utf-8">' + filled, "utf-8")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync dump-dom virtual-time-budget=1000"
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags += " no-sandbox"  # it will not start as root otherwise
    command = [browser, *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={folder}/user"]
    done = subprocess.run([*command, probe.as_uri()], capture_output=True, timeout=300, check=True)
    return json.loads(html.unescape(re.search('id="seen">(.*?)</pre>', done.stdout.decode())[1]))


def drawn_texts(page):
    pictures = re.findall(r'src="data:image/svg\+xml;base64,(.*?)"', page)
    trees = [ElementTree.fromstring(base64.b64decode(picture)) for picture in pictures]
    return [[node.text for node in tree.iterfind(".//{*}text")] for tree in trees]


def offered_tables(page):
    found = re.findall(r'download="([^"]*)\.csv" href="data:text/csv;[^,]*,(.*?)"', page)
    texts = {name: base64.b64decode(data).decode("utf-8-sig") for name, data in found}
    return {name: list(csv.reader(io.StringIO(text))) for name, text in texts.items()}


@pytest.fixture(scope="module")
def awkward():
    """1,254 tags, and markup in words, tags and names."""
    tags = [f"NNG+XSV+{number}" for number in range(1249)] + AWKWARD_TAGS * 9
    gold = [([SCRIPT, "w" * 300], [tag, tag]) for tag in tags]
    given = [([SCRIPT, "w" * 300], [tag, tags[at - 1]]) for at, tag in enumerate(tags)]
    return postagger.evaluate(None, gold, predictions={SCRIPT: given})


def test_errors_can_be_filtered(sample, tmp_path):
    report = postagger.evaluate(
        {"a_long_name" * 9: "english-hmm"},
        sample,
        kinds=["simple"],
        folds=2,
        learning_curve=True,
        tagset="xpos",
    )
    choices = [{}, {"tagger": "simple", "gold": "VB"}, {"predicted": "NN"}, {"gold": ""}]
    choices.append({"tagger": "", "predicted": ""})
    seen = in_browser(report, choices, tmp_path)
    first, second = ([list(x[:3]) for x in scores.errors(999)] for scores in report.scores)
    assert seen["filtered"] == [
        first,
        [error for error in second if error[0] == "VB"],
        [["VB", "NN", report["simple"].confusion["VB"]["NN"]]],
        [error for error in second if error[1] == "NN"],
        first + second,
    ]
    assert len(seen["pictures"]) == 6  # three curves, the bars and two heat maps
    assert min(seen["pictures"]) > 0
    assert seen["restored"] == [min(gold for gold, _, _ in first + second)]
    assert (seen["overflow"], seen["tablesCut"], seen["cutInPrint"]) == (0, 0, 0)


def test_a_corpus_cannot_run_scripts_or_widen_the_page(awkward, tmp_path):
    seen = in_browser(awkward, [{"gold": AWKWARD_TAGS[0]}], tmp_path)
    assert not seen["ran"]
    assert seen["overflow"] == 0
    assert {gold for gold, _, _ in seen["filtered"][0]} == {AWKWARD_TAGS[0]}
    assert 0 < min(seen["pictures"]) <= max(seen["pictures"]) < 1100


def test_the_page_is_escaped_and_self_contained(awkward):
    page = awkward.to_html()
    assert SCRIPT not in page
    assert html.escape(SCRIPT) in page
    assert "://" not in page
    assert "the 30 most confused of 1,254 tags" in page
    assert {r"$\frac$", "명사", r"a\x01b"} <= set(drawn_texts(page)[-1])
    tags = [row[0] for row in offered_tables(page)["each-tag-script-window-ran-1-script"]]
    assert {"'=1+1", AWKWARD_TAGS[0], "명사"} <= set(tags)
    assert len(tags) == 1 + 1254


def test_figures_stand_alone_and_tables_are_offered(hmm, sample):
    report = postagger.evaluate({"_weak": "english-simple", "strong": hmm}, sample)
    page = report.to_html()
    *curves, weak, strong = drawn_texts(page)
    assert all({"_weak", "strong"} <= set(texts) for texts in curves)
    assert {"F1 (%)", "Gold tag (words)"} <= set(curves[-1])
    assert {"Errors of strong", "Gold tag", "Predicted tag"} <= set(strong)
    tags = report["strong"].tags
    assert [text for text in weak if text in tags] == [text for text in strong if text in tags]
    most = str(max(scores.errors(1)[0].times for scores in report.scores))
    assert weak[-1] == strong[-1] == most  # the top of the key
    assert re.findall('<img src="(.*?)"', page) == re.findall(r'\.svg" href="(.*?)"', page)

    offered = offered_tables(page)
    assert len(offered) == page.count("<table") + 2  # and each whole matrix
    header, _, row = offered["accuracy"]
    assert header[1:4] == ["Words", "Words: 95% interval from", "Words: 95% interval to"]
    due = [report["strong"].word_accuracy, *report["strong"].word_interval]
    assert [float(cell) / 100 for cell in row[1:4]] == pytest.approx(due, abs=6e-5)
    assert sum(int(row[2]) for row in offered["confusion-strong"][1:]) == report.words


@pytest.mark.filterwarnings("error")
def test_a_notebook_shows_the_page_even_of_one_right_word(hmm):
    report = postagger.evaluate(hmm, [(["the"], ["DET"])])
    assert (
        html.unescape(re.search('srcdoc="(.*)"', report._repr_html_(), re.S)[1]) == report.to_html()
    )


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_a_page_is_as_private_as_its_corpus(hmm, tmp_path):
    (gold := tmp_path / "gold.slash").write_text("the/DET secret/VERB\n")
    gold.chmod(0o600)
    postagger.evaluate(hmm, gold).save_html(tmp_path / "page.html")
    assert (tmp_path / "page.html").stat().st_mode & 0o777 == 0o600
