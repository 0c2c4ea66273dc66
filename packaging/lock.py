"""Print the report of a `pip install` as pip constraints."""

import json
import sys
from pathlib import Path

print("# Written by `make lock`, and used as pip constraints.")
packages = (item["metadata"] for item in json.loads(Path(sys.argv[1]).read_bytes())["install"])
for name, version in sorted((package["name"].lower(), package["version"]) for package in packages):
    if name != "gaprl":
        # Without a label such as +cpu, the pin admits whichever build a machine is offered.
        print(f"{name}=={version.partition('+')[0]}")
