name: lexsense
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  # The library
  - joblib
  - matplotlib-base
  - nltk
  - numba
  - numpy>=2.2
  - orjson
  - pandas
  - platformdirs
  - psutil
  - pyarrow
  - puremagic
  - pytorch-cpu
  - regex
  - scikit-learn
  - scipy
  - threadpoolctl
  - tqdm
  - xopen
  # The book
  - filelock
  - ipykernel
  - ipywidgets
  - jupyterlab
  - jupytext
  - nbclient
  - nltk_data
  - pooch
  # The assignments
  - nbgrader
  # The website
  - mathjax=3
  - myst-nb
  - sphinx-book-theme
  # The tests
  - distributed
  - hatchling
  - jieba
  - mypy
  - pytest
  - ruff
  - pip
  - pip:
      # conda-forge's gensim 4.4.0 prints "Exception ignored" all through training; this one seldom does.
      - gensim>=4.4
      - better-profanity
      - import-linter>=2.18
      - playwright
