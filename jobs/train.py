#!/usr/bin/env python
"""`precursa train` as a Ray job: `ray job submit jobs/train.py`, or `ray job submit -- jobs/train.py OPTIONS`."""

import sys

from precursa.cli.main import main

if __name__ == "__main__":
    sys.argv.insert(1, "train")
    main()
