"""Loaded before numpy. With a BLAS thread for each core, parallel tests crowd each other out."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
