"""Fitting candidates on splits."""

import os

# Otherwise MKL's rounding depends on where in memory a matrix starts, and so on who else is in a
# stack. It reads this at its first product.
os.environ.setdefault("MKL_CBWR", "AUTO")
