"""Progress: a bar in a terminal or a notebook, and a line now and then in a log."""

import io
import sys

from tqdm import tqdm

SECONDS_BETWEEN_LINES = 20.0


def progress_bar(title: str, total: int, unit: str, shown: bool | None, done: int = 0) -> tqdm:
    """A quick job writes nothing to a log.

    `shown=None` is for a step that the caller cannot silence. Its bar waits two seconds, is wiped
    at the end, and stays out of notebooks.
    """
    settings: dict = {"desc": title, "total": total, "unit": unit, "initial": done}
    if isinstance(sys.stderr, io.TextIOWrapper) and not sys.stderr.isatty():
        pace = dict.fromkeys(("delay", "mininterval", "maxinterval"), SECONDS_BETWEEN_LINES)
        return _Lines(**settings, **pace, miniters=1, disable=shown is not None and not shown)
    if shown is None:
        return tqdm(**settings, leave=False, delay=2, disable=None)
    return tqdm(**settings, disable=not shown)


class _Lines(tqdm):
    def close(self) -> None:
        self.disable = True  # tqdm would write its last line again

    def display(self, *_: object, **__: object) -> None:
        print(self.format_meter(**self.format_dict | {"ncols": 0}), file=self.fp, flush=True)
