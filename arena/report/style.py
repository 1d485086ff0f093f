"""How every table looks in a terminal."""

from rich import box
from rich.table import Column, Table
from rich.text import Text


def plain_table(title: str, *columns: Column) -> Table:
    return Table(*columns, title=Text(title, "bold"), title_justify="left", box=box.SIMPLE_HEAD, padding=(0, 0, 0, 1))


def number_column(header: str) -> Column:
    return Column(Text(header), justify="right", overflow="fold")
