"""The sense model's file: a zip of NumPy arrays with a JSON header. See docs/formats.md."""

import json
import zipfile
from typing import TYPE_CHECKING

import numpy as np
import torch

from lexsense.errors import LexsenseError
from lexsense.senses.hagcnm.fast_network import FastHAGCNM
from lexsense.senses.mixture.network import SenseMixture
from lexsense.support.files import DAMAGE, PathLike, replacing

if TYPE_CHECKING:
    from lexsense.senses.model import SenseModel

FORMAT, VERSION = "lexsense senses", 1
_NETWORKS = {network.KIND: network for network in (FastHAGCNM, SenseMixture)}


def write_model(model: "SenseModel", path: PathLike) -> None:
    network = model.network
    header = {
        "format": FORMAT,
        "version": VERSION,
        "kind": network.KIND,
        "settings": network.settings(),
        "words": model.vectors.words,
        "focus": list(model._paths),
        "examples": model._examples,
        "glosses": model._glosses,
    }
    arrays = {
        f"network/{name}": value.cpu().numpy() for name, value in network.state_dict().items()
    }
    arrays |= {f"path/{row}": positions for row, positions in model._paths.items()}
    arrays |= {"frequencies": model.frequencies, "shares": model._shares}
    with replacing(path) as scratch:
        with scratch.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)
        if scratch.is_file():
            with zipfile.ZipFile(scratch, "a") as archive:  # undated, so a seed fixes the bytes
                text = json.dumps(header, ensure_ascii=False)
                archive.writestr(zipfile.ZipInfo("header.json"), text, zipfile.ZIP_DEFLATED, 1)


def read_model[Model: "SenseModel"](model_class: type[Model], path: PathLike) -> Model:
    try:
        with open(path, "rb") as file, np.load(file, allow_pickle=False) as archive:
            header = json.loads(archive["header.json"])
            if header["format"] == FORMAT and header["version"] > VERSION:
                raise LexsenseError(
                    f"{path} is in format version {header['version']}; upgrade lexsense to read it."
                )
            state = {
                name.removeprefix("network/"): torch.from_numpy(archive[name])
                for name in archive.files
                if name.startswith("network/")
            }
            shares = archive["shares"]
            with torch.random.fork_rng(devices=[]):
                kind = _NETWORKS[header["kind"]]
                network = kind.from_settings(state["base"], shares.shape[1], header["settings"])
            network.load_state_dict(state)
            paths = {row: archive[f"path/{row}"] for row in header["focus"]}
            model = model_class(header["words"], network.eval(), archive["frequencies"], paths)
            model._shares[:] = shares
            model._examples = {int(row): found for row, found in header["examples"].items()}
            model._glosses = {int(row): found for row, found in header.get("glosses", {}).items()}
            return model
    except LexsenseError:
        raise
    except OSError as error:
        raise LexsenseError(f"Cannot read {path}: {error.strerror}.") from None
    except DAMAGE:
        raise LexsenseError(
            f"{path} is damaged, or is not a model that 'lexsense senses' wrote."
        ) from None
