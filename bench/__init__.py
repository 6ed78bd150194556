"""The peer benchmark: kbench beside NumPy, PyTorch, JAX, Numba and numexpr. See scripts/peers."""
