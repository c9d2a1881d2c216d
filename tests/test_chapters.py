import jupytext
import nbformat
import pytest

from book.build import CHAPTERS, execute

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
    assert any("image/png" in output.get("data", ()) for output in outputs(saved))
    assert not [o for o in outputs(saved) if o.output_type == "error" or o.get("name") == "stderr"]


@each_chapter
def test_the_chapter_runs_without_warnings(chapter, tmp_path, monkeypatch):
    monkeypatch.setenv("LEXSENSE_SIZE", "small")
    notebook = execute(chapter, tmp_path)
    assert list(tmp_path.glob("*.png"))
    assert [output.text for output in outputs(notebook) if output.get("name") == "stderr"] == []
