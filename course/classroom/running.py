"""Running a lesson with no JupyterLab."""

import subprocess
import tempfile
from typing import Any

from nbclient import NotebookClient


def run_lesson(notebook: Any) -> None:
    """Run a notebook in place, and keep of each widget only what works without a kernel."""
    with tempfile.TemporaryDirectory() as folder:
        client = NotebookClient(notebook, timeout=120, record_timing=False, coalesce_streams=True)
        client.execute(cwd=folder, stderr=subprocess.DEVNULL)
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
