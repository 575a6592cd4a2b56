"""`python -m selfmodel_ros` is `selfmodel`."""

import sys

from selfmodel_ros.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
