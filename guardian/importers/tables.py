"""CSV files, as people and spreadsheets save them."""

import csv
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path

from guardian_core.errors import InputError

DELIMITERS = ",;\t|"
LINES_ABOVE = 50  # of titles and notes, before the table starts
MOST_LINES, LONGEST_LINE = 1_000_000, 100_000


class Table:
    def __init__(self, path: Path, most_bytes: int) -> None:
        if path.stat().st_size > most_bytes:
            raise InputError(f"{path}: over {most_bytes // 10**6} MB; split it up")
        try:
            with path.open(encoding="utf-8-sig") as file:
                lines = iter(partial(file.readline, LONGEST_LINE), "")
                self.path, self.lines = path, list(islice(lines, MOST_LINES + 1))
        except UnicodeDecodeError:
            raise InputError(f"{path}: not UTF-8 text; save it as 'CSV UTF-8'") from None
        if len(self.lines) > MOST_LINES:
            raise InputError(f"{path}: over {MOST_LINES:,} lines; split it up")
        if LONGEST_LINE in map(len, self.lines):
            raise InputError(f"{path}: a line reaches {LONGEST_LINE:,} characters; give a CSV file")

    def rows(self, delimiter: str, skipped: int = 0) -> Iterator[tuple[int, list[str]]]:
        """Each row that is not blank, with the number of its line."""
        reader = csv.reader(self.lines[skipped:], delimiter=delimiter, skipinitialspace=True)
        try:
            for cells in reader:
                if "".join(cells).strip():
                    yield skipped + reader.line_num, cells
        except csv.Error as error:
            line = skipped + reader.line_num
            raise InputError(f"{self.path}, line {line}: {error}; check the quotes") from None

    def records(self, one_of: Collection[str]) -> Iterator[tuple[int, dict[str, str]]]:
        """The rows below the header that names such a column, by names like `speed_mps`."""
        header, delimiter, columns = self._header(one_of)
        for line, cells in self.rows(delimiter, header):
            if "".join(cells[len(columns) :]).strip():
                raise InputError(
                    f"{self.path}, line {line}: more cells than the header has; "
                    "quote cells that have a comma, such as a decimal one"
                )
            if _names(cells) != columns:
                yield line, dict.fromkeys(columns, "") | dict(zip(columns, cells, strict=False))

    @contextmanager
    def blaming(self, line: int) -> Iterator[None]:
        """Turns an error into a message that names the line."""
        try:
            yield
        except (ValueError, InputError) as error:
            raise InputError(f"{self.path}, line {line}: {error}") from None

    def _header(self, one_of: Collection[str]) -> tuple[int, str, list[str]]:
        for index, line in enumerate(self.lines[:LINES_ABOVE]):
            for delimiter in DELIMITERS:
                cells = csv.reader([line[:9999]], delimiter=delimiter, skipinitialspace=True)
                columns = _names(next(cells, []))
                if set(one_of) & set(columns):
                    return index, delimiter, columns
        raise InputError(f"{self.path}: no header names {' or '.join(one_of)}; name the column so")


def number(column: str, cell: str) -> float:
    """NaN for an empty cell. A comma is a decimal one."""
    try:
        return float(cell.strip().replace(",", ".").replace("\N{MINUS SIGN}", "-") or "nan")
    except ValueError:
        raise ValueError(f"{column} {cell[:40]!r} is not a number; write plain digits") from None


def _names(cells: list[str]) -> list[str]:
    return ["_".join(cell.lower().replace("-", " ").split()) for cell in cells]
