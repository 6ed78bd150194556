/* A damaged golden file must fail its audit, and any other must print and read back the same. */
#include "core/text.h"
#include "fuzz.h"
#include "golden/golden.h"
#include "result/result.h"

static void check_round_trip(const struct golden_file *file) {
    struct text_stream text;
    golden_print(text_open(&text), file);
    AUTO_FREE char *printed = text_close(&text);
    struct golden_file again = {0};
    EXPECT(golden_parse(printed, &again) && again.count == file->count);
    for (size_t i = 0; i < file->count; i++) {
        const struct hash *hash = golden_find(&again, file->lines[i].name);
        EXPECT(hash && memcmp(hash, &file->lines[i].hash, sizeof *hash) == 0);
    }
    golden_file_free(&again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    AUTO_FREE char *text = input_text(data, size);
    struct goldens goldens = {allocate(family_count(), sizeof *goldens.files), family_count(),
                              NULL};
    const struct family *family = family_find("sqrt");
    struct golden_file *file = &goldens.files[family->index];
    if (golden_parse(text, file)) {
        struct results results = {0};
        golden_audit(&goldens, family, &results);
        EXPECT(results.count || !file->damaged_lines);
        results_free(&results);
        if (!file->damaged_lines)
            check_round_trip(file);
    }
    goldens_free(&goldens);
    return 0;
}
