"""Readers that turn a file or a table in memory into plain columns, with no meaning attached."""

from explorer.data.tables.reading import from_memory, is_table_file, read_table, read_tables
from explorer.data.tables.table import Table

__all__ = ["Table", "from_memory", "is_table_file", "read_table", "read_tables"]
