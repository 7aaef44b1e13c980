import os
import subprocess
import sys

DRAWING_AFTER_A_COMMAND = """
import sys
from evoframe.cli import main
sys.argv = ["evoframe", "--help"]
try: main()
finally: import matplotlib; print(matplotlib.get_configdir())
"""


def test_matplotlib_is_quiet_about_a_folder_that_it_cannot_make(tmp_path):
    (tmp_path / "file").touch()
    environment = os.environ | {"MPLCONFIGDIR": str(tmp_path / "file" / "folder")}
    done = subprocess.run([sys.executable, "-c", DRAWING_AFTER_A_COMMAND], env=environment, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
