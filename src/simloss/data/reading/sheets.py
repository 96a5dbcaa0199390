"""Run as a script: the sheets of the workbook on standard input, as JSON, within a memory limit.

calamine allocates the whole rectangle around a sheet's cells and aborts the process if it cannot,
so one stray cell in a far corner would take gigabytes, or simloss with it.
"""

import io
import json
import sys
from contextlib import suppress

from python_calamine import CalamineWorkbook

if __name__ == "__main__":
    content = sys.stdin.buffer.read()
    with suppress(ImportError, ValueError):  # a system without such limits
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (300 * 10**6 + 100 * len(content),) * 2)
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets: dict[str, list[object]] = {name: [] for name in workbook.sheet_names}
    for name, rows in sheets.items():
        if sys.argv[1].casefold() in ("", name.strip().casefold()):
            cells = workbook.get_sheet_by_name(name).to_python(skip_empty_area=False)
            rows += [(n, row) for n, row in enumerate(cells, 1) if row.count("") < len(row)]
    print(json.dumps(sheets, default=str))
