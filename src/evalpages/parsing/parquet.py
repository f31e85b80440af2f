"""The cells of a Parquet file. pyarrow is large, so it comes with the extra `parquet`."""

from datetime import date, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

from evalpages.model import limits
from evalpages.model.errors import EvalpagesError
from evalpages.parsing.held_files import open_file

_BATCH_ROWS = 100  # few, so that repeated texts cannot unpack far past the limit unnoticed


def read_parquet(path: Path) -> list[dict[str, Any]]:
    """Each row by column name. An empty cell is an empty text, as in a CSV file."""
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        cause = 'is Parquet, which needs an extra: pip install "evalpages[parquet]"'
        raise EvalpagesError(cause) from None
    rows = []
    try:
        with open_file(path) as packed, parquet.ParquetFile(packed) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            _check_size(sum(group.total_byte_size for group in groups))
            _check_size(file.metadata.num_rows * file.metadata.num_columns * limits.CELL_BYTES)
            size = 0
            for batch in file.iter_batches(_BATCH_ROWS):
                size += batch.nbytes
                _check_size(size)
                for row in batch.to_pylist():
                    rows.append({name: _cell(value) for name, value in row.items()})
    except (ArrowException, OSError, ValueError, OverflowError) as error:
        raise EvalpagesError(f"is not a readable Parquet file: {error}") from None
    return rows


def _check_size(size: int) -> None:
    if size > limits.FILE_BYTES:
        raise EvalpagesError(f"unpacks past the limit of {limits.FILE_BYTES // limits.MB:,} MB")


def _cell(value: Any) -> Any:
    if value is None or isinstance(value, bytes):
        return ""
    if isinstance(value, timedelta):
        return f"{value.total_seconds()} s"
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Decimal):
        return float(value)
    return value
