"""The README's picture: the app as it opens. Run: make screenshot"""

import asyncio
import os
import re
import sys
import tempfile
from pathlib import Path

from drift_explorer.engine.workers import InProcess
from tests.tui.driving import Driver, still_app


async def picture():
    app = still_app(InProcess())
    async with app.run_test(size=(120, 36)) as pilot:
        await Driver(pilot).settle()
        # Its web fonts would be fetched from elsewhere.
        return re.sub(r"@font-face \{.*?\}", "", app.export_screenshot(simplify=True), flags=re.S)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["XDG_CONFIG_HOME"]:
        Path(sys.argv[1]).write_text(asyncio.run(picture()), "utf-8")
