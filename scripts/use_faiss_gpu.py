"""Swap faiss-cpu for faiss-gpu in this Python's environment:  python scripts/use_faiss_gpu.py

The two install the same files, so neither may be there when the other goes in. Installing precursa again brings
faiss-cpu back, and this is then run again.
"""

import subprocess
import sys
import tempfile

# For Linux on x86-64. It brings its own CUDA 12 libraries, which also run on the driver that PyTorch's CUDA 13 needs.
FAISS_GPU = "faiss-gpu==1.15.1"


def pip(*arguments: str) -> None:
    if status := subprocess.call([sys.executable, "-m", "pip", *arguments]):
        raise SystemExit(status)


def main() -> None:
    with tempfile.TemporaryDirectory() as wheels:
        pip("download", "--dest", wheels, FAISS_GPU)  # first, so that a failure leaves the FAISS that works
        pip("uninstall", "--yes", "faiss-cpu", "faiss-gpu")
        pip("install", "--no-index", "--find-links", wheels, FAISS_GPU)


if __name__ == "__main__":
    main()
