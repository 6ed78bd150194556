#include "report/fields.h"

const char *const status_words[] = {[STATUS_OK] = "ok",
                                    [STATUS_FAILED] = "failed",
                                    [STATUS_SKIPPED] = "skipped",
                                    [STATUS_REFUSED] = "refused",
                                    NULL};
const char *const side_words[] = {
    [SIDE_NONE] = "", [SIDE_BASE] = "base", [SIDE_HEAD] = "head", NULL};
static const char *const role_words[] = {
    [RESULT_OF_KERNEL] = "kernel", [RESULT_OF_GOLDEN_FILE] = "golden file", NULL};
static const char *const origin_words[] = {
    [FROM_NOTHING] = "", [FROM_REFERENCE] = "reference", [FROM_EXACT_VALUE] = "exact value", NULL};
const char *const golden_words[] = {
    [GOLDEN_NONE] = "none", [GOLDEN_MATCH] = "match", [GOLDEN_MISMATCH] = "mismatch", NULL};
const char *const verdict_words[] = {[VERDICT_NONE] = "",
                                     [VERDICT_FASTER] = "faster",
                                     [VERDICT_SLOWER] = "slower",
                                     [VERDICT_UNCHANGED] = "unchanged",
                                     [VERDICT_UNDECIDED] = "could not tell",
                                     NULL};

#define FIELD(name, kind, need, ...)                                                               \
    { .key = name, .type = FIELD_##kind, .presence = FIELD_##need, __VA_ARGS__ }
#define IN_REPORT(member) .offset = offsetof(struct report, member)
#define IN_RESULT(member) .offset = offsetof(struct result, member)
#define IN_INTERVAL(member) .offset = offsetof(struct interval, member)

static const struct field cache_fields[] = {
    FIELD("l1", COUNT, REQUIRED, IN_REPORT(machine.caches[0])),
    FIELD("l2", COUNT, REQUIRED, IN_REPORT(machine.caches[1])),
    FIELD("l3", COUNT, REQUIRED, IN_REPORT(machine.caches[2])),
    {0}};

static const struct field machine_fields[] = {
    FIELD("cpu", TEXT, REQUIRED, IN_REPORT(machine.cpu)),
    FIELD("features", TEXT, REQUIRED, IN_REPORT(machine.features)),
    FIELD("caches", GROUP, REQUIRED, .members = cache_fields),
    FIELD("cores", COUNT, REQUIRED, IN_REPORT(machine.cores)),
    FIELD("os", TEXT, REQUIRED, IN_REPORT(machine.os)),
    FIELD("emulated", FLAG, REQUIRED, IN_REPORT(machine.emulated)),
    {0}};

static const struct field build_fields[] = {
    FIELD("version", TEXT, REQUIRED, IN_REPORT(build.version)),
    FIELD("compiler", TEXT, REQUIRED, IN_REPORT(build.compiler)),
    FIELD("flags", TEXT, REQUIRED, IN_REPORT(build.flags)),
    FIELD("id", TEXT, OPTIONAL, IN_REPORT(build.id)),
    {0}};

static const struct field run_fields[] = {
    FIELD("date", DATE, REQUIRED, IN_REPORT(run.date)),
    FIELD("seed", TEXT, REQUIRED, IN_REPORT(run.seed)),
    FIELD("command", TEXT, REQUIRED, IN_REPORT(run.command)),
    FIELD("commit", TEXT, NULLABLE, IN_REPORT(run.commit)),
    FIELD("label", TEXT, NULLABLE, IN_REPORT(run.label)),
    FIELD("shard", SHARD, NULLABLE, IN_REPORT(run.shard)),
    FIELD("job", TEXT, OPTIONAL, IN_REPORT(run.job)),
    FIELD("threshold", REAL, OPTIONAL, IN_REPORT(run.threshold)),
    {0}};

const struct field report_fields[] = {FIELD("machine", GROUP, REQUIRED, .members = machine_fields),
                                      FIELD("build", GROUP, REQUIRED, .members = build_fields),
                                      FIELD("run", GROUP, REQUIRED, .members = run_fields),
                                      {0}};

static const struct field interval_fields[] = {FIELD("median", REAL, REQUIRED, IN_INTERVAL(median)),
                                               FIELD("low", REAL, REQUIRED, IN_INTERVAL(low)),
                                               FIELD("high", BOUND, REQUIRED, IN_INTERVAL(high)),
                                               {0}};

static const struct field branch_fields[] = {
    FIELD("reached", COUNT, REQUIRED, IN_RESULT(branches.reached)),
    FIELD("found", COUNT, REQUIRED, IN_RESULT(branches.found)),
    FIELD("distinct", COUNT, OPTIONAL, IN_RESULT(branches.distinct)),
    FIELD("distinct_reached", COUNT, OPTIONAL, IN_RESULT(branches.distinct_reached)),
    {0}};

const struct field error_fields[] = {
    FIELD("ulp", BOUND, REQUIRED, IN_RESULT(error.in[MEASURE_ULP].size)),
    FIELD("at", TEXT, OPTIONAL, IN_RESULT(error.in[MEASURE_ULP].at)),
    FIELD("rel", REAL, OPTIONAL, IN_RESULT(error.in[MEASURE_REL].size)),
    FIELD("rel_at", TEXT, OPTIONAL, IN_RESULT(error.in[MEASURE_REL].at)),
    FIELD("abs", REAL, OPTIONAL, IN_RESULT(error.in[MEASURE_ABS].size)),
    FIELD("abs_at", TEXT, OPTIONAL, IN_RESULT(error.in[MEASURE_ABS].at)),
    FIELD("from", WORD, OPTIONAL, IN_RESULT(error.from), .words = origin_words),
    FIELD("needs", TEXT, OPTIONAL, IN_RESULT(error.needs)),
    FIELD("profile", POINTS, OPTIONAL, IN_RESULT(error.profile)),
    {0}};

const struct field result_fields[] = {
    FIELD("name", TEXT, REQUIRED, IN_RESULT(name)),
    FIELD("case", TEXT, REQUIRED, IN_RESULT(case_name)),
    FIELD("op", TEXT, REQUIRED, IN_RESULT(op)),
    FIELD("dtype", TEXT, REQUIRED, IN_RESULT(dtype)),
    FIELD("impl", TEXT, REQUIRED, IN_RESULT(impl)),
    FIELD("kernel", TEXT, OPTIONAL, IN_RESULT(kernel)),
    FIELD("role", WORD, OPTIONAL, IN_RESULT(role), .words = role_words),
    FIELD("side", WORD, OPTIONAL, IN_RESULT(side), .words = side_words),
    FIELD("n", COUNT, REQUIRED, IN_RESULT(n)),
    FIELD("status", WORD, REQUIRED, IN_RESULT(status), .words = status_words),
    FIELD("hash", HASH, NULLABLE, IN_RESULT(hash)),
    FIELD("golden", WORD, REQUIRED, IN_RESULT(golden), .words = golden_words),
    FIELD("ns", GROUP, OPTIONAL, IN_RESULT(ns), .members = interval_fields),
    FIELD("bytes_per_second", REAL, OPTIONAL, IN_RESULT(bytes_per_second)),
    FIELD("of_ceiling", REAL, OPTIONAL, IN_RESULT(of_ceiling)),
    FIELD("speedup", REAL, OPTIONAL, IN_RESULT(speedup)),
    FIELD("verdict", WORD, OPTIONAL, IN_RESULT(verdict), .words = verdict_words),
    FIELD("ratio", GROUP, OPTIONAL, IN_RESULT(ratio), .members = interval_fields),
    FIELD("threshold", REAL, OPTIONAL, IN_RESULT(threshold)),
    FIELD("covers", TEXT, OPTIONAL, IN_RESULT(covers)),
    FIELD("winner", FLAG, OPTIONAL, IN_RESULT(winner)),
    FIELD("checks", COUNT, OPTIONAL, IN_RESULT(checks)),
    FIELD("branches", GROUP, OPTIONAL, .members = branch_fields),
    FIELD("error", GROUP, OPTIONAL, .members = error_fields),
    FIELD("note", TEXT, OPTIONAL, IN_RESULT(note)),
    FIELD("relaxed", TEXT, OPTIONAL, IN_RESULT(relaxed)),
    FIELD("detail", TEXT, OPTIONAL, IN_RESULT(detail)),
    FIELD("replay", TEXT, OPTIONAL, IN_RESULT(replay)),
    {0}};
