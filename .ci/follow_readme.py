"""Run the README's code word for word: follow_readme.py install|use FOLDER.

"install" is the lines that call pip, which need a clone. "use" is all the rest.
"""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

README = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")


def blocks(language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", README, re.MULTILINE | re.DOTALL)


def visit(line: str, folder: str) -> None:
    """Start the explorer, ask for its page, and press Ctrl-C."""
    with subprocess.Popen(
        ["bash", "-c", line],
        cwd=folder,
        env=os.environ | {"BROWSER": "true"},
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as server:
        try:
            url = next((out for out in server.stdout if out.startswith("http://127.0.0.1:")), None)
            if url is None:
                sys.exit("The explorer did not start.")
            with build_opener(ProxyHandler({})).open(url.strip(), timeout=120) as reply:
                if b"<canvas" not in reply.read():
                    sys.exit(f"{url.strip()} is not the explorer's page.")
            os.killpg(server.pid, signal.SIGINT)
            if server.wait(60) not in (130, -signal.SIGINT):
                sys.exit(f"After Ctrl-C the explorer ended with status {server.returncode}.")
        finally:
            if server.poll() is None:
                os.killpg(server.pid, signal.SIGKILL)


def main(part: str, folder: str) -> None:
    # A job that a shell put in the background ignores Ctrl-C, and its children would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    lines = "".join(blocks("sh")).splitlines()
    lines = [line for line in lines if ("pip install" in line) == (part == "install")]
    if not lines:
        sys.exit(f"The README has no commands to {part}.")
    for line in lines:
        print(f"$ {line}", flush=True)
        began = time.monotonic()
        if "wordfield explore" in line:
            visit(line, folder)
        else:
            subprocess.run(["bash", "-c", line], cwd=folder, check=True)
        print(f"({time.monotonic() - began:.0f} s)", flush=True)
    if part == "use":
        for code in blocks("python"):
            subprocess.run([sys.executable, "-c", code], cwd=folder, check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
