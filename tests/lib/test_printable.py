import io
from xml.etree import ElementTree

import pytest

from lexsense import Corpus, LexsenseError, MixtureSenses, WordVectors, plot_drift
from lexsense.cli import main
from lexsense.errors import printable

AWKWARD = "\x1b[2j\x07" + "x" * 9000


@pytest.mark.parametrize("text", ["café", "می\u200cخواهم", "a $b$ <c>", "/folder" * 25])
def test_ordinary_text_is_shown_as_it_is(text):
    assert printable(text) == text


def test_controls_are_escaped_and_the_ends_are_kept():
    assert printable("a\x1b\n\u202e\udc80") == r"a\x1b \u202e\udc80"
    assert printable("a b " * 99 + "end", 9) == "a b … end"


def test_messages_and_output_are_clean(tmp_path, capsys):
    vectors = WordVectors(["tea", AWKWARD], [[1, 0], [1, 1]])
    with pytest.raises(LexsenseError, match="is not in the vocabulary") as error:
        vectors["y" * 9000]
    vectors.save(tmp_path / "v")
    assert main(["neighbours", str(tmp_path / "v"), "tea"]) == 0
    assert main(["neighbours", str(tmp_path / "no\x1b[2J"), "tea"]) == 1
    for shown in (str(error.value), *capsys.readouterr()):
        assert 0 < len(shown) < 300 and "\x1b" not in shown and "\x07" not in shown


@pytest.mark.filterwarnings("error:constrained_layout")
def test_an_awkward_word_leaves_the_plot_whole(lines, vectors):
    odd = {"apple": AWKWARD, "fruit1": f"{AWKWARD}y"}
    corpus = Corpus([odd.get(word, word) for word in line[:-1].split()] for line in lines)
    renamed = WordVectors([odd.get(word, word) for word in vectors], vectors.matrix)
    model = MixtureSenses(focus=[AWKWARD], steps=4, min_count=250).fit(corpus, renamed).model_
    figure = plot_drift(model, AWKWARD, {"\x07": [odd["fruit1"], "tech1", "sea1"]})
    figure.savefig(svg := io.BytesIO(), format="svg")
    assert ElementTree.fromstring(svg.getvalue()).tag.endswith("svg")
    assert all(axes.get_position().width > 0.3 for axes in figure.axes)
