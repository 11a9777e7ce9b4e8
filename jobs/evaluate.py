#!/usr/bin/env python
"""`precursa evaluate` as a Ray job: `ray job submit -- jobs/evaluate.py OPTIONS`."""

import sys

from precursa.cli.main import main

if __name__ == "__main__":
    sys.argv.insert(1, "evaluate")
    main()
