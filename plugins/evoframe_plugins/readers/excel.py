"""Spreadsheets."""

from pathlib import Path
from typing import Any

from evoframe.api import Reader, ReadOptions, Sheet, UsageError, check_size, find_layout
from evoframe_plugins.readers.stray_cells import strays_by_sheet, strays_in

_TOP_ROWS = 500


class Excel(Reader):
    """One sheet of an Excel or OpenDocument workbook."""

    name = "excel"
    suffixes = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

    def read(self, path: Path, options: ReadOptions) -> Sheet:
        import pandas as pd
        from python_calamine import CalamineError, CalamineWorkbook

        try:
            # Given a stream, calamine goes by the content and not by the suffix.
            with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as workbook:
                chosen, notices = _choose_sheet(workbook, options.sheet, strays_by_sheet(path))
                rows = [[_plain(cell) for cell in row] for row in chosen.to_python()]
        except CalamineError as error:
            raise UsageError(f"this is not a readable workbook ({error}).{_remedy(path)}") from None

        top_line = chosen.start[0] + 1
        top = _top_as_text(rows, top_line, options.skip_lines or 0)
        check_size(top[top_line], list(top.values())[1:], len(rows) - 1, options)
        layout = find_layout(top, options)
        frame = pd.DataFrame(rows[layout.first_line - top_line :], columns=layout.names, dtype=object)
        return Sheet(
            frame,
            lines=range(layout.first_line, layout.first_line + len(frame)),
            free_form=True,
            reading={"sheet": chosen.name, **layout.reading},
            notices=[*notices, *layout.notices],
        )


def _remedy(path: Path) -> str:
    """Programs that "export to Excel" often write text or a web page under a workbook's suffix."""
    with path.open("rb") as stream:
        start = stream.read(64).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if start.startswith((b"<", b"PK\3", b"\xd0\xcf")):
        return " Open it in a spreadsheet program, and save it again as .xlsx or .csv."
    return ' If it is text, set reader = "csv".' if start else ""


def _top_as_text(rows: list[list[Any]], top_line: int, skipped: int) -> dict[int, list[str]]:
    return {
        line: ["" if cell is None else str(cell) for cell in row]
        for line, row in enumerate(rows[: skipped + _TOP_ROWS], top_line)
    }


def _choose_sheet(workbook: Any, wanted: str | int | None, strays: dict[str, str]) -> tuple[Any, list[str]]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    names = workbook.sheet_names
    if wanted is None:
        candidates = [
            about.name
            for about in workbook.sheets_metadata
            if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet
        ]
    elif wanted not in names and str(wanted).isdecimal() and 1 <= int(wanted) <= len(names):
        candidates = [names[int(wanted) - 1]]
    else:
        candidates = [name for name in names if name.strip().casefold() == str(wanted).strip().casefold()]
        if not candidates:
            choices = ", ".join(
                name for name in names if name in strays or workbook.get_sheet_by_name(name).start is not None
            )
            raise UsageError(f'there is no sheet "{wanted}". The sheets with cells are: {choices or "none"}.')
    loaded = {name: None if name in strays else workbook.get_sheet_by_name(name) for name in candidates}
    filled = [name for name, sheet in loaded.items() if sheet is None or sheet.start is not None]
    if not filled:
        raise UsageError("the workbook is empty." if wanted is None else f'the sheet "{candidates[0]}" is empty.')
    # A page of notes comes last.
    first, *rest = sorted(
        filled, key=lambda name: (sheet := loaded[name]) is not None and min(sheet.height, sheet.width) < 2
    )
    if why := strays.get(first) or strays_in(loaded[first]):
        raise UsageError(f'the sheet "{first}" {why}')
    others = ", ".join(f'"{name}"' for name in rest)
    return loaded[first], [f'Read the sheet "{first}". Set `sheet` to read another: {others}.'] if others else []


def _plain(cell: Any) -> Any:
    if isinstance(cell, bool):  # as a key, True equals 1
        return str(cell).upper()
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    return None if cell == "" else cell
