"""The largest inputs that Explorer takes. Past them it refuses at once."""

from explorer.errors import InputError

MAX_FILE_BYTES = 8 * 2**30  # of a table that is read whole; Parquet is not
MAX_UNPACKED_BYTES = 4 * 2**30
MAX_COLUMNS = 10_000
MAX_ROWS = 200_000_000


def check_bytes(name: str, size: int, limit: int, verb: str = "is") -> None:
    if size > limit:
        raise InputError(
            f"{name} {verb} {size / 2**30:,.1f} GB, over the limit of {limit / 2**30:g} GB. "
            "Save it as Parquet, which is read a column at a time."
        )


def check_shape(name: str, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"{name} has {columns:,} columns, over the limit of {MAX_COLUMNS:,}.")
    if rows > MAX_ROWS:
        raise InputError(f"{name} has {rows:,} rows, over the limit of {MAX_ROWS:,}.")
