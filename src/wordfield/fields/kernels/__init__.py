"""The compiled forms of the field's formulas. Importing a kernel loads Numba."""
