"""Weighted regression on a basis of functions, with a ridge or Lasso penalty or none."""
