#!/usr/bin/env python
"""`precursa tune` as a Ray job: `ray job submit -- jobs/tune.py OPTIONS`."""

import sys

from precursa.cli.main import main

if __name__ == "__main__":
    sys.argv.insert(1, "tune")
    main()
