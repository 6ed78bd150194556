#include "manifest/manifest.h"

#include <fnmatch.h>

#include "core/memory.h"
#include "core/text.h"
#include "verify/known_failures.h"

enum { LONGEST_OP_NAME = 64, LONGEST_PATTERN = 1024, MOST_LISTED = 4096, MOST_ENTRIES = 10000 };

struct reader {
    struct scanner scanner;
    struct manifest *manifest;
    struct excerpt library;
    struct op_entry *entry; /* the last, or NULL */
    const char *line;       /* where its first word starts */
};

static bool scan_path(struct scanner *scanner, struct excerpt *path) {
    bool quoted = scan_sign(scanner, '"');
    *path = scan_until(scanner, quoted ? "\"" : "");
    if (!path->length)
        return scan_unexpected(scanner, "a library's file");
    return !quoted || scan_sign(scanner, '"') || scan_unexpected(scanner, "a closing quote");
}

static bool read_library(struct reader *reader) {
    return scan_path(&reader->scanner, &reader->library);
}

static bool entry_is_whole(const struct document *source, const struct op_entry *entry) {
    if (!entry)
        return true;
    if (!entry->signature_count)
        return REFUSE_AT(
            source, entry->name.at,
            "it needs a prototype, such as void f(const float x[n], float y[n], int n)");
    return !entry->prepare.at || entry->reference.at ||
           REFUSE_AT(source, entry->prepare.at, "prepare goes with a reference line");
}

/* The name is also that of a golden file. */
static bool read_op(struct reader *reader) {
    struct manifest *manifest = reader->manifest;
    struct excerpt name = scan_word(&reader->scanner, "-.+");
    if (!entry_is_whole(&manifest->source, reader->entry))
        return false;
    if (!name.length)
        return scan_unexpected(&reader->scanner, "the op's name");
    if (name.length > LONGEST_OP_NAME || strchr("-.", *name.at))
        return REFUSE_AT(&manifest->source, name.at,
                         "an op's name has up to %d characters, and starts with a letter or digit",
                         LONGEST_OP_NAME);
    if (manifest->count == MOST_ENTRIES)
        return REFUSE_AT(&manifest->source, name.at, "more than the limit of %d ops", MOST_ENTRIES);
    APPEND(manifest->entries, manifest->count, (struct op_entry){.name = name, reader->library});
    reader->entry = &manifest->entries[manifest->count - 1];
    return true;
}

static bool line_has_parenthesis(struct scanner scanner) {
    scan_until(&scanner, "(");
    return *scanner.at == '(';
}

/* Two slashes may be C's comment or NumPy's division, so they are never passed over here. */
static bool read_expression(struct scanner *scanner, struct excerpt *expression) {
    const struct document *source = scanner->source;
    *expression = scan_until(scanner, ";");
    const char *written = source->text + (expression->at - source->code);
    const char *slashes = memmem(written, strcspn(written, "#;\n"), "//", 2);
    if (slashes)
        return REFUSE_AT(source, expression->at + (slashes - written),
                         "an expression has no //: a floor division needs a reference function, "
                         "and a comment here starts with #");
    return expression->length || scan_unexpected(scanner, "an expression");
}

static bool read_helper(struct reader *reader, struct helper *helper) {
    struct scanner *scanner = &reader->scanner, ahead = *scanner;
    if (helper->at)
        return REFUSE_AT(scanner->source, reader->line, "the op has such a line already, line %d",
                         source_line(scanner->source, helper->at));
    helper->at = scan_next(scanner);
    if (helper == &reader->entry->reference && scan_sign(scanner, '='))
        return read_expression(scanner, &helper->expression);
    helper->symbol = scan_word(&ahead, "$.");
    struct scanner after_symbol = ahead;
    if (*scan_next(&ahead) == '(' || (*ahead.at && strchr("*+-/", *ahead.at)))
        return REFUSE_AT(
            scanner->source, helper->at,
            "expected a function's name; an expression is written as reference = a*x + y");
    if (excerpt_is(scan_word(&ahead, ""), "from") || !line_has_parenthesis(*scanner))
        *scanner = after_symbol;
    else if ((helper->signature = signature_parse(scanner)))
        helper->symbol = helper->signature->symbol;
    else
        return false;
    if (!helper->symbol.length)
        return scan_unexpected(scanner, "a function's name");
    ahead = *scanner;
    if (!excerpt_is(scan_word(&ahead, ""), "from"))
        return true;
    *scanner = ahead;
    return scan_path(scanner, &helper->library);
}

static bool read_reference(struct reader *reader) {
    return read_helper(reader, &reader->entry->reference);
}

static bool read_prepare(struct reader *reader) {
    return read_helper(reader, &reader->entry->prepare);
}

bool rule_add_words(const struct document *source, const struct rule *rule,
                    struct contract *contract) {
    struct scanner scanner = {source, rule->words.at, false};
    while (scanner.at < rule->words.at + rule->words.length) {
        struct excerpt word = scan_until(&scanner, " ,;");
        AUTO_FREE char *text = excerpt_text(word);
        if (*scan_next(&scanner) == '=' || (word.length && text[word.length - 1] == '='))
            return REFUSE_AT(source, word.at, "a word and its value have no spaces, as in ulp=1");
        if (!contract_parse(text, contract))
            return source_blame(source, word.at);
        scan_sign(&scanner, ',');
    }
    return true;
}

static bool read_contract(struct reader *reader) {
    struct scanner *scanner = &reader->scanner;
    struct rule rule = {.words = scan_until(scanner, ":;")};
    if (rule.words.length && scan_sign(scanner, ':')) {
        rule.impls = rule.words;
        rule.words = scan_until(scanner, ";");
    }
    if (!rule.words.length)
        return scan_unexpected(scanner, "contract words");
    APPEND(reader->entry->rules, reader->entry->rule_count, rule);
    return rule_add_words(scanner->source, &rule, &(struct contract){0});
}

static bool read_known_failure(struct reader *reader) {
    struct scanner *scanner = &reader->scanner;
    struct rule rule = {scan_until(scanner, " :"), .is_known_failure = true};
    scan_sign(scanner, ':');
    rule.words = scan_until(scanner, " ;");
    if (!rule.impls.length || !rule.words.length)
        return scan_unexpected(scanner, "an implementation and a check");
    if (after_prefix(rule.words.at, "check:"))
        rule.words = (struct excerpt){rule.words.at + strlen("check:"),
                                      rule.words.length - (int)strlen("check:")};
    AUTO_FREE char *glob = excerpt_text(rule.words);
    APPEND(reader->entry->rules, reader->entry->rule_count, rule);
    return names_a_check(glob) || source_blame(scanner->source, rule.words.at);
}

static double listed_count(struct excerpt pattern) {
    double product = 1, items = 1;
    for (int i = 0; i < pattern.length; i++) {
        items = pattern.at[i] == '{' ? 1 : items + (pattern.at[i] == ',');
        product *= pattern.at[i] == '}' ? items : 1;
    }
    return product;
}

static void expand(const char *pattern, char ***globs, size_t *count) {
    const char *open = strchr(pattern, '{'), *close = open ? strchr(open, '}') : NULL;
    if (!close) {
        APPEND(*globs, *count, copy_text(pattern));
        return;
    }
    AUTO_FREE char *list = format_text("%.*s", (int)(close - open - 1), open + 1);
    for (char *rest = list, *item; (item = next_field(&rest, ","));) {
        AUTO_FREE char *one =
            format_text("%.*s%s%s", (int)(open - pattern), pattern, item, close + 1);
        expand(one, globs, count);
    }
}

char **expand_lists(struct excerpt pattern, size_t *count) {
    AUTO_FREE char *text = excerpt_text(pattern);
    char **globs = NULL;
    *count = 0;
    expand(text, &globs, count);
    return globs;
}

static bool is_modest(const struct document *source, struct excerpt pattern) {
    return (pattern.length <= LONGEST_PATTERN && listed_count(pattern) <= MOST_LISTED) ||
           REFUSE_AT(source, pattern.at,
                     "a pattern has up to %d characters, and lists up to %d names", LONGEST_PATTERN,
                     MOST_LISTED);
}

static bool read_prototype(struct reader *reader) {
    struct signature *signature = signature_parse(&reader->scanner);
    if (!signature)
        return false;
    APPEND(reader->entry->signatures, reader->entry->signature_count, signature);
    return is_modest(reader->scanner.source, signature->symbol);
}

static const struct {
    const char *keyword;
    bool (*read)(struct reader *reader);
} lines[] = {{"library", read_library},     {"op", read_op},
             {"reference", read_reference}, {"contract", read_contract},
             {"prepare", read_prepare},     {"known-failure", read_known_failure}};

static bool refuse_line(const struct reader *reader, struct excerpt word) {
    AUTO_FREE char *typed = excerpt_text(word);
    struct nearest nearest = {.typed = typed};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        nearest_offer(&nearest, lines[i].keyword);
    set_unknown_failure(&nearest, "word");
    if (!nearest_is_close(&nearest))
        set_failure("%s; a line is a C prototype, or starts with library, op, reference, contract, "
                    "prepare or known-failure",
                    last_failure());
    return source_blame(reader->scanner.source, word.at);
}

static bool read_line(struct reader *reader) {
    struct scanner *scanner = &reader->scanner, start = *scanner;
    struct excerpt word = scan_word(scanner, "-");
    bool (*read)(struct reader * reader) = NULL;
    reader->line = word.at;
    if (!word.length)
        return !*word.at || *word.at == '\n' || scan_unexpected(scanner, "a word or a prototype");
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        read = excerpt_is(word, lines[i].keyword) ? lines[i].read : read;
    if (excerpt_is(word, "typedef"))
        return REFUSE_AT(scanner->source, word.at,
                         "a manifest has no typedef; write the type itself");
    if (!read && !line_has_parenthesis(start) && !is_type_name(word) && !excerpt_is(word, "extern"))
        return refuse_line(reader, word);
    if (!reader->entry && read != read_library && read != read_op)
        return REFUSE_AT(scanner->source, word.at, "this needs a line such as 'op axpy' above it");
    if (!read)
        *scanner = start;
    if (!(read ?: read_prototype)(reader))
        return false;
    scan_sign(scanner, ';');
    const struct op_entry *entry = reader->entry;
    return (!*scan_next(scanner) || *scanner->at == '\n' ||
            scan_unexpected(scanner, "the end of the line")) &&
           (!entry || !entry->rule_count ||
            is_modest(scanner->source, entry->rules[entry->rule_count - 1].impls));
}

bool manifest_parse(const char *path, const char *text, struct manifest *manifest) {
    *manifest = (struct manifest){.source = source_create(path, text)};
    struct reader reader = {{&manifest->source, manifest->source.code, false},
                            .manifest = manifest};
    do
        if (!read_line(&reader))
            return false;
    while (scan_sign(&reader.scanner, '\n'));
    return entry_is_whole(&manifest->source, reader.entry) &&
           (manifest->count ||
            FAIL("%s has no op; one starts with a line such as 'op axpy'", path));
}

void manifest_free(struct manifest *manifest) {
    for (struct op_entry *it = manifest->entries; it && it < manifest->entries + manifest->count;
         it++) {
        for (size_t i = 0; i < it->signature_count; i++)
            free(it->signatures[i]);
        free(it->signatures);
        free(it->reference.signature);
        free(it->prepare.signature);
        free(it->rules);
    }
    free(manifest->entries);
    source_free(&manifest->source);
}
