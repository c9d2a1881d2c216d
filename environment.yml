name: lexsense
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - numpy>=2
  - scipy
  - numba
  - pandas
  - pytorch-cpu
  - scikit-learn
  - matplotlib-base
  - adjusttext
  - nltk
  - nltk_data
  - tqdm
  - pooch
  - jupyterlab
  - jupytext
  - ipykernel
  - nbclient
  - pytest
  - ruff
  - mypy
  - pip
  - pip:
      # conda-forge's gensim 4.4.0 prints "Exception ignored" throughout training.
      - gensim>=4.4
