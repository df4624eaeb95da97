"""Running a lesson with no JupyterLab."""

import subprocess
import tempfile
from typing import Any

from nbclient import NotebookClient


def run_lesson(notebook: Any) -> None:
    """Run a notebook in place. Its widgets keep only what works without a kernel."""
    with tempfile.TemporaryDirectory() as folder:
        client = NotebookClient(notebook, timeout=120, record_timing=False, coalesce_streams=True)
        client.execute(cwd=folder, stderr=subprocess.DEVNULL)
    notebook.metadata.pop("widgets", None)
