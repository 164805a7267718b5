"""A parameter class for each analysis, in a module named after it."""
