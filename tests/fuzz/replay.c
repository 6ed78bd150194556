/* Stands in for libFuzzer's main(): runs a target once on each file. */
#include "core/file.h"
#include "fuzz.h"

enum { LARGEST_SEED = 1 << 20 };

int main(int argc, char **argv) {
    EXPECT(argc > 1);
    for (int i = 1; i < argc; i++) {
        size_t size = 0;
        AUTO_FREE char *data = read_file(argv[i], LARGEST_SEED, &size);
        EXPECT(data);
        fprintf(stderr, "%s\n", argv[i]);
        LLVMFuzzerTestOneInput((const uint8_t *)data, size);
    }
    return 0;
}
