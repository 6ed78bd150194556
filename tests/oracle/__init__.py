"""NumPy 2 as an outside judge of kbench's bits. See scripts/oracle."""
