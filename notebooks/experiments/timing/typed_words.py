"""Time new words in the drift explorer, as a program of its own: MODULE_OF_DRIFT OUT.json"""

import io
import json
import sys
import time
from importlib import import_module
from pathlib import Path

shared, views = import_module("book.shared"), import_module(sys.argv[1])
draw, seconds = views.drift(shared.our_senses(), shared.corpus(), shared.base_vectors()), []
draw(shared.known("apple", 1)[0], 100)  # the chapter has drawn this one before anything is typed
for word in shared.known("rock light bar star court cell match", 3):
    started = time.perf_counter()
    draw(word, 100)[0].savefig(io.BytesIO(), format="png", dpi=80)
    seconds.append(time.perf_counter() - started)
Path(sys.argv[2]).write_text(json.dumps(seconds), "utf-8")
