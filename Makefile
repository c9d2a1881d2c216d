# Every target first builds the environment in .env/, if it is missing or out of date.
ENV ?= $(CURDIR)/.env
INSTALLER ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
READY := $(ENV)/.ready
PYTHON := "$(ENV)/bin/python"

export PATH := $(ENV)/bin:$(PATH)
# NLTK refuses to read a data file that is a hard link, which is what the installers make.
export MAMBA_ALWAYS_COPY := true
export CONDA_ALWAYS_COPY := true

.PHONY: book test lab bench notebooks wikipedia results figures environment

book: $(READY)
	cd notebooks && $(PYTHON) -m book.build && $(PYTHON) -m book.site

test: $(READY)
	$(PYTHON) -m ruff check .
	$(PYTHON) -m ruff format --check .
	$(PYTHON) -m mypy
	$(PYTHON) -m pytest

lab: $(READY)
	$(PYTHON) -m jupyterlab --ServerApp.root_dir=. notebooks/00_preface.ipynb $(LAB_FLAGS)

bench: $(READY)
	cd notebooks && $(PYTHON) -m experiments speed && $(PYTHON) -m book.figures

notebooks: $(READY)
	cd notebooks && $(PYTHON) -m book.build --save

wikipedia: $(READY)
	$(if $(LEXSENSE_DATA),,$(error Set LEXSENSE_DATA to a folder that holds enwiki/; see docs/data.md))
	cd notebooks && LEXSENSE_CORPUS="$$LEXSENSE_DATA/enwiki" LEXSENSE_SIZE=full \
		$(PYTHON) -m book.build --output ../build/wikipedia

results: $(READY)
	cd notebooks && $(PYTHON) -m experiments $(ONLY)

figures: $(READY)
	cd notebooks && $(PYTHON) -m book.figures

environment: $(READY)

$(READY): environment.yml
	$(if $(INSTALLER),,$(error Install micromamba, mamba or conda first, or follow "Without Make" in README.md))
	rm -rf "$(ENV)"
	"$(INSTALLER)" env create --yes --prefix "$(ENV)" --file environment.yml
	$(PYTHON) -m pip install --no-deps --editable .
# Copying made the packages' bytecode stale. A few of their test files are meant not to compile.
	$(PYTHON) -m compileall -qq -j0 "$(ENV)/lib" || true
	touch "$@"
