#include "report/escape.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "core/memory.h"
#include "core/text.h"

/* The length of the UTF-8 sequence at `text`, or 0 if it is malformed or one that XML forbids. */
static int sequence_length(const unsigned char *text) {
    static const unsigned least[] = {0, 0, 0x80, 0x800, 0x10000};
    int length = __builtin_clz(~((unsigned)text[0] << 24));
    if (length < 2 || length > 4)
        return 0;
    unsigned code = text[0] & 0x7fU >> length;
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    bool surrogate = code >= 0xd800 && code < 0xe000;
    bool forbidden = surrogate || code == 0xfffe || code == 0xffff || code > 0x10ffff;
    return code < least[length] || forbidden ? 0 : length;
}

/* What a format writes for each ASCII character; NULL keeps it. */
typedef const char *const spellings[128];

static void print_spelt(FILE *out, const char *text, spellings spelling, bool json) {
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        int length = *at < 0x80 ? 1 : sequence_length(at);
        if (length == 0)
            fputs("\uFFFD", out);
        else if (length > 1)
            fwrite(at, 1, length, out);
        else if (spelling[*at])
            fputs(spelling[*at], out);
        else if (*at >= ' ')
            putc_unlocked(*at, out);
        else if (json)
            fprintf(out, "\\u%04x", *at);
        else
            fprintf(out, "\xe2\x90%c", 0x80 + *at);
        at += MAX(length, 1);
    }
}

void print_json_text(FILE *out, const char *text) {
    static spellings json = {['"'] = "\\\"", ['\\'] = "\\\\", ['\n'] = "\\n", ['<'] = "\\u003c"};
    if (!text) {
        fputs("null", out);
        return;
    }
    fputc('"', out);
    print_spelt(out, text, json, true);
    fputc('"', out);
}

void print_json_number(FILE *out, double value) {
    char text[32] = "null";
    for (int digits = 15; digits <= 17 && isfinite(value); digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (digits == 17 || strtod(text, NULL) == value)
            break;
    }
    fputs(text, out);
}

void print_xml_text(FILE *out, const char *text) {
    static spellings xml = {['<'] = "&lt;",   ['>'] = "&gt;",   ['&'] = "&amp;", ['"'] = "&quot;",
                            ['\n'] = "&#10;", ['\r'] = "&#13;", ['\t'] = "&#9;"};
    print_spelt(out, text, xml, false);
}

void print_csv_text(FILE *out, const char *text) {
    static spellings csv = {['"'] = "\"\"", ['\n'] = "\n", ['\r'] = "\r", ['\t'] = "\t"};
    if (!text || !*text)
        return;
    char first = text[strspn(text, " \t\r\n")];
    bool formula = first && strchr("=+-@", first);
    bool quoted = formula || strpbrk(text, ",;\"\t\r\n");
    fprintf(out, "%s%s", quoted ? "\"" : "", formula ? "'" : "");
    print_spelt(out, text, csv, false);
    fputs(quoted ? "\"" : "", out);
}

/* More backticks than the text has in a row, and at least `least`. */
static char *fence_for(const char *text, size_t least) {
    size_t length = least;
    for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
        length = MAX(length, strspn(at, "`") + 1);
    return memset(allocate(length + 1, 1), '`', length);
}

static void print_span(FILE *out, const char *text, spellings spelling) {
    AUTO_FREE char *fence = fence_for(text, 1);
    const char *padding = fence[1] || !*text ? " " : "";
    fprintf(out, "%s%s", fence, padding);
    print_spelt(out, text, spelling, false);
    fprintf(out, "%s%s", padding, fence);
}

void print_markdown_code(FILE *out, const char *text) {
    static spellings line = {['\n'] = " ", ['\r'] = " ", ['\t'] = " "};
    print_span(out, text, line);
}

void print_markdown_cell(FILE *out, const char *text) {
    static spellings cell = {['\n'] = " ", ['\r'] = " ", ['\t'] = " ", ['|'] = "\\|"};
    print_span(out, text, cell);
}

void print_markdown_block(FILE *out, const char *text) {
    AUTO_FREE char *fence = fence_for(text, 3);
    fprintf(out, "%stext\n", fence);
    print_plain_text(out, text, "");
    fprintf(out, "\n%s\n", fence);
}

void print_plain_text(FILE *out, const char *text, const char *indent) {
    AUTO_FREE char *new_line = format_text("\n%s", indent);
    spellings plain = {['\n'] = new_line, ['\t'] = "\t"};
    print_spelt(out, text, plain, false);
}
