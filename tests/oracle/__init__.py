"""NumPy 2 and ml_dtypes as outside judges of kbench's bits. See scripts/oracle."""
