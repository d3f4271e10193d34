"""A real Jupyter kernel for a test."""

import ast
import os
from contextlib import contextmanager

import nbformat
from nbclient import NotebookClient


class Kernel:
    def __init__(self, client):
        self.client = client
        self.cells = {cell.id: cell for cell in client.nb.cells}

    def run_all(self):
        for index, cell in enumerate(self.client.nb.cells):
            self.client.execute_cell(cell, index)

    def run(self, source):
        """Run a new cell and return its outputs."""
        cells = self.client.nb.cells
        cells.append(nbformat.v4.new_code_cell(source))
        return self.client.execute_cell(cells[-1], len(cells) - 1).outputs

    def output(self, cell_id):
        """All that a cell of the notebook printed or displayed, as plain text."""
        return text_of(self.cells[cell_id].outputs)

    def value(self, expression):
        """The value of an expression after the last cell. It must be made of plain Python values."""
        [printed] = [output for output in self.run(f"print(repr({expression}))") if output.get("name") == "stdout"]
        return ast.literal_eval(printed.text)


def text_of(outputs):
    parts = [o.get("text") or o.get("data", {}).get("text/plain") or "\n".join(o.get("traceback", [])) for o in outputs]
    return "\n".join(part.rstrip("\n") for part in parts)


@contextmanager
def kernel(folder, notebook=None, allow_errors=False, **variables):
    client = NotebookClient(notebook or nbformat.v4.new_notebook(), allow_errors=allow_errors, coalesce_streams=True)
    client.kernel_name = "python3"
    client.reset_execution_trackers()
    with client.setup_kernel(cwd=str(folder), env=os.environ | variables):
        yield Kernel(client)
