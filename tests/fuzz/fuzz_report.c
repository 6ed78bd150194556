/* A report that reads must print in every format, and its JSON must read again. */
#include "core/text.h"
#include "fuzz.h"
#include "report/comparison.h"
#include "report/formats.h"
#include "report/shards.h"

static void check_round_trip(const struct history *history) {
    struct text_stream text;
    print_json_report(text_open(&text), history);
    AUTO_FREE char *json = text_close(&text);
    struct archive again = {0};
    EXPECT(archive_parse(&again, json, strlen(json), "again"));
    EXPECT(again.count == history->archive->count);
    archive_free(&again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    AUTO_FREE char *text = input_text(data, size);
    struct archive archive = {0};
    if (archive_parse(&archive, text, size, "input") && check_shards(&archive)) {
        struct history history = history_of(&archive);
#define PRINT(name, ...) print_##name##_report(nowhere(), &history);
        FORMATS(PRINT)
        struct comparison comparison = compare_histories(&history, &history);
        EXPECT(!comparison.vanished.count);
        print_comparison(nowhere(), &comparison, true);
        comparison_free(&comparison);
        check_round_trip(&history);
        history_free(&history);
    }
    archive_free(&archive);
    return 0;
}
