# conda env create && conda activate compilers-course && course lab
# Versions are stated in pyproject.toml alone; pip adds whatever else the course needs.
name: compilers-course
channels:
  - conda-forge
dependencies:
  - python>=3.11
  - jupyterlab
  - ipywidgets
  - python-graphviz
  - networkx
  - cffi
  - pip
  - pip:
      - --prefer-binary
      - -e .[test]
