#!/usr/bin/env python
"""Rank routes for every row of a table: `precursa screen` as a Ray job, with the same options."""

import sys

from precursa.cli.main import main

if __name__ == "__main__":
    sys.argv.insert(1, "screen")
    main()
