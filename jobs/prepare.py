#!/usr/bin/env python
"""Curate recipes and print the report: `precursa prepare` as a Ray job, with the same options."""

import sys

from precursa.cli.main import main

if __name__ == "__main__":
    sys.argv.insert(1, "prepare")
    main()
