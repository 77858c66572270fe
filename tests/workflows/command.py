import subprocess
import sys


def run(*arguments, cwd=None):
    command = [sys.executable, "-m", "kinegrade", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd, check=False)
