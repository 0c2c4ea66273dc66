"""`python -m gaprl_bringup` is the `gaprl` command."""

import sys

from gaprl_bringup.cli import main

if __name__ == "__main__":
    sys.exit(main())
