import re

import jupytext
import nbformat
import pytest

from book.build import CHAPTERS
from book.explorer import WIDGET
from book.site import REFERENCE, REFERENCES

each_chapter = pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda path: path.stem)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def outputs(notebook):
    return [output for cell in code_cells(notebook) for output in cell.outputs]


@each_chapter
def test_the_pair_has_not_drifted_apart(chapter):
    script, saved = jupytext.read(chapter), nbformat.read(chapter.with_suffix(".ipynb"), 4)
    assert [(c.cell_type, c.source) for c in saved.cells] == [
        (c.cell_type, c.source) for c in script.cells
    ], "run `make notebooks`"
    assert saved.metadata.jupytext.formats == "ipynb,py:percent"


@each_chapter
def test_the_saved_notebook_is_fit_to_read(chapter):
    path = chapter.with_suffix(".ipynb")
    saved = nbformat.read(path, 4)
    assert path.stat().st_size < 1_000_000
    assert all(cell.execution_count for cell in code_cells(saved))
    assert WIDGET not in path.read_text("utf-8")
    assert any("image/png" in output.get("data", ()) for output in outputs(saved))
    assert not [o for o in outputs(saved) if o.output_type == "error" or o.get("name") == "stderr"]


@each_chapter
def test_the_chapter_and_its_answers_run_without_warnings(chapter, run_chapter):
    shown = outputs(run_chapter(chapter))
    assert [output.text for output in shown if output.get("name") == "stderr"] == []
    stills = [o for o in shown if "explorer" in o.get("metadata", ()) and "image/png" in o.data]
    assert stills or chapter == CHAPTERS[0]


@pytest.mark.parametrize("chapter", CHAPTERS[1:], ids=lambda path: path.stem)
def test_a_chapter_opens_with_a_question_and_ends_with_exercises(chapter):
    first, *_, last = (cell.source for cell in jupytext.read(chapter).cells)
    assert re.match(r"# \d+\. .*\n\n\*\*[^#]*?\?\*\*\n", first)
    assert "## Summary" in last and "```python" in last
    kinds = re.findall(r"\*\*\d\. (.*?)\.\*\*", last)
    assert set(kinds) == {"On paper", "In code", "Open"} and len(kinds) == last.count("<details>")


def test_citations_and_references_match():
    text = " ".join(c.source for path in CHAPTERS for c in jupytext.read(path).cells)
    citation = r"[A-Z]\w+(?: et al\.| and [A-Z]\w+)? (?:19|20)\d\d[ab]?"
    cited = set(re.findall(citation, " ".join(text.split())))
    assert cited == set(REFERENCE.findall(REFERENCES.read_text("utf-8")))
