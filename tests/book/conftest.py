import re
from functools import cache

import jupytext
import pytest

from book import build


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    return tmp_path_factory.mktemp("build")


@pytest.fixture(scope="session")
def run_chapter(built):
    """Runs a chapter at the small size, once, with its exercises' code answers as further cells."""

    @cache
    def run(chapter):
        exercises = jupytext.read(chapter).cells[-1].source
        answers = re.findall("```python\n(.*?)```", exercises, re.DOTALL)
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("LEXSENSE_SIZE", "small")
            notebook = build.execute(chapter, built / "figures", *answers)
        build.save(notebook, built / "notebooks" / f"{chapter.stem}.ipynb")
        return notebook

    return run
