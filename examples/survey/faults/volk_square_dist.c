/* Asked for one distance, a_sse3 writes more. With an argument, u_avx2 reads past its one point. */
#include <stdio.h>
#include <sys/mman.h>
#include <volk/volk.h>

int main(int count, char **arguments) {
    _Alignas(16) lv_32fc_t from[2] = {0}, points[8] = {1};
    _Alignas(16) float distances[8] = {-1, -1, -1, -1, -1, -1, -1, -1};
    char *pages = mmap(0, 8192, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + 4096, 4096, PROT_NONE);
    if (count > 1)
        volk_32fc_x2_square_dist_32f_manual(distances, (void *)(pages + 4088), points, 8, "u_avx2");
    else
        volk_32fc_x2_square_dist_32f_manual(distances, from, points, 1, "a_sse3");
    for (int i = 0; i < 8; i++)
        printf("%g ", distances[i]);
    puts("");
}
