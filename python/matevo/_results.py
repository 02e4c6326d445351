"""A job's folder, read as Python objects."""

import csv
import html
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy

from matevo import _core
from matevo._session import Session

TEXT_COLUMNS = ("labelling", "behaviour")  # digits that are no numbers
REPORT_HEIGHT = 800


class Record(dict[str, Any]):
    """A dict whose keys are attributes too. pandas.DataFrame takes a table, or a list of them."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"there is no '{name}'; there are {', '.join(self)}") from None

    def __dir__(self) -> list[str]:
        return [*self, *super().__dir__()]


def from_json(value: Any) -> Any:
    """Lists of numbers become arrays, in which null is NaN."""
    if isinstance(value, dict):
        return Record({key: from_json(item) for key, item in value.items()})
    if not isinstance(value, list):
        return value
    if all(item is None or isinstance(item, (int, float)) for item in value):
        return numpy.array(value, dtype=float if None in value else None)
    items = [from_json(item) for item in value]
    regular = all(isinstance(item, numpy.ndarray) and item.shape == items[0].shape for item in items)
    return numpy.array(items) if regular else items


def _text(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from taking it for a formula."""
    return cell[1:] if cell[:1] == "'" and cell[1:2] in tuple("=+-@\t\r") else cell


def _column(name: str, cells: tuple[str, ...]) -> Any:
    if name not in TEXT_COLUMNS and not any("_" in cell for cell in cells):
        for kind in (int, float):
            try:
                return numpy.array([kind(cell or "nan") for cell in cells])
            except ValueError:
                pass
    return numpy.array([_text(cell) for cell in cells], dtype=str)


def read_table(lines: Iterable[str]) -> Record:
    names, *rows = csv.reader(lines)
    whole = [row for row in rows if len(row) == len(names)]  # a job may be writing the last
    columns = zip(*whole) if whole else [()] * len(names)
    return Record({_text(name): _column(name, cells) for name, cells in zip(names, columns)})


class Result:
    """What a job's folder holds. The attributes are the keys of its result.json, and then its
    tables and arrays by name: `history` is history.csv. It stands for the folder wherever a path
    is wanted, and shows as its report in a notebook."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).absolute()
        with Session(quiet=True) as session:
            text = session.call(_core.result, os.fsencode(folder))
        self.data: Record = from_json(json.loads(text))

    def table(self, name: str) -> Record:
        """NAME.csv as a dict of columns, in which an empty cell is NaN."""
        with open(self.folder / f"{name}.csv", newline="", encoding="utf-8") as file:
            return read_table(file)

    def array(self, name: str) -> Any:
        """NAME.npy, mapped from the disk. Changing it leaves the file as it is."""
        return numpy.load(self.folder / f"{name}.npy", mmap_mode="c")

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name in ("data", "folder"):
            raise AttributeError(name)
        if name in self.data:
            return self.data[name]
        for ending, read in (("npy", self.array), ("csv", self.table)):
            if (self.folder / f"{name}.{ending}").exists():
                return vars(self).setdefault(name, read(name))
        raise AttributeError(f"the result has no '{name}'; it has {', '.join(self._names())}")

    def __getitem__(self, key: str) -> Any:
        return self.data[key]

    def _names(self) -> list[str]:
        files = (path.stem for path in self.folder.iterdir() if path.suffix in (".csv", ".npy"))
        return list(dict.fromkeys([*self.data, *sorted(files)]))

    def __dir__(self) -> list[str]:
        return [*self._names(), *super().__dir__()]

    def __fspath__(self) -> str:
        return str(self.folder)

    def __repr__(self) -> str:
        reason = self.data.get("stop_reason") or "unfinished"
        return f"<matevo {self.data.get('job')} in {self.folder}: {reason}>"

    def _repr_html_(self) -> str | None:
        page = self.folder / "report.html"
        if not page.exists():
            return None
        return (
            f'<iframe sandbox title="The report" style="width:100%;height:{REPORT_HEIGHT}px;border:0"'
            f' srcdoc="{html.escape(page.read_text(encoding="utf-8"))}"></iframe>'
        )


def load(folder: str | os.PathLike[str]) -> Result:
    """The result in a folder, whoever wrote it. Of a job that is still going, it is that so far."""
    return Result(folder)
