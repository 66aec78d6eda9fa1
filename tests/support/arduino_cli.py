"""A stand-in for arduino-cli 1.5, which no package provides. It builds and uploads nothing.

It prints what the real one does, as read in its source. The environment tells it what happens:
CALLS names the file that lists its calls, NEW_PORT is where the board comes back, and FAIL_COMPILE
and FAIL_UPLOAD hold the error of a tool that fails.
"""

import json
import os
import shutil
import sys
from pathlib import Path


def main(command, *words):
    calls = Path(os.environ["CALLS"])
    with calls.open("a", encoding="utf-8") as file:
        print(command, *words, file=file)
    if command == "version":
        print("arduino-cli  Version: 1.5.1")
    elif command == "compile":
        print("Downloading platform arduino:samd@1.8.14...")
        if failure := os.environ.get("FAIL_COMPILE"):
            sys.exit(f"Error during build: {failure}")
        for identity in Path(words[-1]).glob("src/ck_identity.c"):
            shutil.copy(identity, calls.parent)
    else:
        upload(os.environ.get("NEW_PORT") or words[words.index("--port") + 1], "json" in words)


def upload(port, as_json):
    if failure := os.environ.get("FAIL_UPLOAD"):
        error = "Failed uploading: uploading error: exit status 1"
        result = {"error": error, "output": {"stdout": "", "stderr": failure}}
        sys.exit(json.dumps(result, indent=2) if as_json else f"{failure}\n{error}")
    result = {"stdout": "", "stderr": "", "updated_upload_port": {"address": port}}
    print(json.dumps(result, indent=2) if as_json else f"New upload port: {port} (serial)")


if __name__ == "__main__":
    main(*sys.argv[1:])
