"""One line of progress: a bar in a notebook, text in a terminal, and otherwise nothing."""

import html
import os
import sys
from typing import Any


def in_notebook() -> bool:
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


class Progress:
    def __init__(self) -> None:
        self.bar: Any = None
        self.line_shown = False

    def show(self, done: float, total: float, unit: str, detail: str) -> None:
        words = f"{done:.0f}{f'/{total:.0f}' if total else ''} {unit}{detail and ', '}{detail}"
        if in_notebook():
            amount = f' value="{done}" max="{total}"' if total else ""
            markup = f"<progress{amount}></progress> {html.escape(words)}"
            self.draw({"text/html": markup, "text/plain": words})
        elif sys.stderr.isatty() and os.isatty(2):
            fitting = words[: (os.get_terminal_size(2).columns or 80) - 1]
            print(f"\r{fitting}\033[K", end="", file=sys.stderr, flush=True)
            self.line_shown = True

    def draw(self, forms: dict[str, str]) -> None:
        if self.bar:
            self.bar.update(forms, raw=True)
        else:
            self.bar = sys.modules["IPython.display"].display(forms, raw=True, display_id=True)

    def clear(self) -> None:
        if self.line_shown:
            print("\r\033[K", end="", file=sys.stderr, flush=True)
            self.line_shown = False

    def close(self) -> None:
        self.clear()
        if self.bar:
            self.draw({"text/html": "", "text/plain": ""})
