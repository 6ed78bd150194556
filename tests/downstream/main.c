#include <kbench.h>
#include <stdio.h>

/* libkbench has a function of this name inside, which must not clash. */
int variant_count;

int main(void) {
    float x[] = {4, 9, 16}, out[3];
    char *args[] = {(char *)x, (char *)out};
    ptrdiff_t n = 3, steps[] = {sizeof(float), sizeof(float)};
    kbench_sqrt_f32(args, &n, steps, NULL);
    puts(kbench_variant());
    return !(out[0] == 2 && out[1] == 3 && out[2] == 4);
}
