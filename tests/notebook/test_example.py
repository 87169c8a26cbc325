import sys

import nbformat
from nbclient import NotebookClient
from traitlets.config import Config


def test_the_example_runs_and_shows_maths_and_pictures(examples):
    notebook = nbformat.read("notebook.ipynb", as_version=4)
    # The kernel is reached through files in the working directory, where the system allows it.
    config = Config({"KernelManager": {"transport": "tcp" if sys.platform == "win32" else "ipc"}})
    NotebookClient(notebook, timeout=300, config=config).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    shown = [output.data for output in outputs if "data" in output]
    assert ["image/png" in each for each in shown].count(True) == 2
    assert ["text/latex" in each for each in shown].count(True) == len(shown) - 2 == 7
    assert "Taken from the notebook: C, x, y.\n" in [output.get("text") for output in outputs]
