"""What the writers of tables share."""

from typing import Any

from postagger.basics.errors import InputError
from postagger.formats.format import Style, Write, Writer
from postagger.text.frames import NamedColumns
from postagger.text.text import Text
from postagger.text.tokens import ANALYSES


class TableWriter(Writer):
    """Writes the token table of texts, or with `render_table` any other."""

    def __init__(self, write: Write, style: Style) -> None:
        super().__init__(write, style)
        self.names: list[str] | None = None  # of the columns, once the first rows have come

    def render(self, text: Text) -> Any:
        left_out = set(ANALYSES) - set(self.style.columns or ANALYSES)
        columns = {
            name: text.columns[name] for name in ANALYSES if name in text.columns.keys() - left_out
        }
        return self.render_table(text.replace(columns=columns).table())

    def render_table(self, table: NamedColumns) -> tuple[list[str], Any]:
        return list(table), self.render_rows(table)

    def put(self, rendered: tuple[list[str], Any]) -> None:
        names, rows = rendered
        if self.names is None:
            self.names = names
            self.start(names, rows)
        elif names != self.names:
            raise InputError(
                f"One input gives the columns {', '.join(self.names)}, and another "
                f"{', '.join(names)}. Write them to separate files."
            )
        self.put_rows(rows)

    def render_rows(self, table: NamedColumns) -> Any:
        raise NotImplementedError

    def start(self, names: list[str], first_rows: Any) -> None:
        raise NotImplementedError

    def put_rows(self, rows: Any) -> None:
        raise NotImplementedError
