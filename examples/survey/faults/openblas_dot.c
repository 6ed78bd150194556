/* With OPENBLAS_CORETYPE=Haswell or SkylakeX, a strided complex dot product reads one step past the
 * last element. Here that is an unmapped page. The argument c or z chooses the type. */
#include <cblas.h>
#include <sys/mman.h>

int main(int count, char **arguments) {
    char *pages = mmap(0, 8192, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + 4096, 4096, PROT_NONE);
    double dot[2];
    if (count > 1 && *arguments[1] == 'z')
        cblas_zdotu_sub(1, pages, 1, pages + 4096 - 16, 2, dot);
    else
        cblas_cdotu_sub(1, pages, 1, pages + 4096 - 8, 2, dot);
}
