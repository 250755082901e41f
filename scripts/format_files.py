"""Writes the Parquet file and the workbook that tests/formats reads. Needs pyarrow and openpyxl."""

import datetime
import decimal
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

FOLDER = Path(__file__).parent.parent / "tests" / "formats" / "files"
DAYS = [datetime.date(2024, 2, day) for day in (1, 2, 28, 29)]
SITES = ["NA", "Zürich", 'The "Elms"', "NA"]


def write_parquet() -> None:
    price = [decimal.Decimal(text) for text in ("1.50", "0.25", "-3.00", "10.00")]
    table = pa.table(
        {
            "notes": pa.array([[1], [], None, [2, 3]]),
            "Ill": pa.array([True, False, None, True]),
            "Body Mass": pa.array([61.5, None, float("nan"), -99.0], pa.float32()),
            "visits": pa.array([3, 0, 12, 1], pa.int64()),
            "site": pa.array(SITES).dictionary_encode(),
            "diet": pa.array(["fish", None, "", "meat"], pa.large_string()),
            "day": pa.array(DAYS),
            "price": pa.array(price),
        }
    )
    codecs = ["none", "snappy", "zstd", "gzip", "lz4"]
    pq.write_table(
        table,
        FOLDER / "clinic.parquet",
        compression={name: codecs[at % 5] for at, name in enumerate(table.column_names)},
        row_group_size=3,
    )


def write_workbook() -> None:
    book = openpyxl.Workbook()
    book.active.sheet_state = "hidden"
    clinic = book.create_sheet("Clinic")
    for row in [
        ["Second wave"],
        [],
        [None, "notes", "Ill", "Body\nMass", "visits", "site", "diet", "day", "price"],
        [None, "two\nlines", True, 61.5, 3, SITES[0], "fish", DAYS[0], 1.5],
        [None, "=1/0", "no", None, 0.0, SITES[1], None, DAYS[1], 0.25, None, "aside"],
        [],
        [None, None, None, "#N/A", "12", SITES[2], "NA", DAYS[2], -3],
        [None, None, 1, -99, 1, SITES[3], " meat", DAYS[3], 10],
    ]:
        clinic.append(row)
    columns: dict[str, list[object]] = {
        "Series": [1.234, None, None, 2],
        "Formula": [1, "=B2+1"],
        "Date": [1, DAYS[0]],
    }
    for name, cells in columns.items():
        sheet = book.create_sheet(name)
        for cell in ["y", *cells]:
            sheet.append([None, cell])
    book.active = clinic
    book.save(FOLDER / "clinic.xlsx")


if __name__ == "__main__":
    write_parquet()
    write_workbook()
