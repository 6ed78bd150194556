/* A library that knows nothing of kbench. */
void twice(const unsigned *x, unsigned *y, int n) {
    for (int i = 0; i < n; i++)
        y[i] = 2 * x[i];
}
