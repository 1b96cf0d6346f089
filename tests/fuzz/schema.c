/* Fuzzes the reader of the text in which a result file describes what a `reduce` function returns.
 */
#include "sweep/batch.h"
#include "sweep/reduce/layout.h"
#include "tests/fuzz/target.h"
#include "workloads/registry.h"

#include <string.h>

/* Requires the printed schema to read back as the same schema. */
static void check_reads_back(const ss_reduce_schema *schema, ss_pool *pool)
{
    ss_reduce_schema again = {0};
    ss_error err;
    const char *text = ss_reduce_schema_text(schema, pool, &err);
    SS_FUZZ_REQUIRE(text && ss_reduce_schema_parse(&again, text, &err) == SS_OK, err.message);
    const char *text_again = ss_reduce_schema_text(&again, pool, &err);
    SS_FUZZ_REQUIRE(text_again && strcmp(text, text_again) == 0, text);
    SS_FUZZ_REQUIRE(again.columns == schema->columns && again.columns <= SS_REDUCE_MAX_VALUES,
                    text);
}

static void check_layouts(const ss_reduce_schema *schema, ss_pool *pool)
{
    for (const ss_workload *const *inner = ss_workloads; *inner; inner++) {
        ss_reduce_layout layout;
        ss_error err;
        if (ss_batch_check_workload(*inner, "reduce", &err) ||
            ss_reduce_layout_make(&layout, *inner, schema, pool, &err))
            SS_FUZZ_REQUIRE(err.status == SS_REFUSED, err.message);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    SS_FUZZ_REQUIRE(text, "out of memory");
    ss_reduce_schema schema = {0};
    ss_pool pool = {0};
    ss_error err;
    if (ss_reduce_schema_parse(&schema, text, &err) == SS_OK) {
        check_reads_back(&schema, &pool);
        check_layouts(&schema, &pool);
    } else {
        SS_FUZZ_REQUIRE(err.status == SS_REFUSED, err.message);
    }
    ss_pool_free(&pool);
    free(text);
    return SS_FUZZ_TRIED;
}
