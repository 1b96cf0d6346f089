/* A real result file, on which the tests of the scheduler run their simulated ranks. */
#pragma once

#include "runner/output.h"
#include "runner/prepare.h"
#include "tests/check.h"

#include <string.h>
#include <unistd.h>

typedef struct {
    char path[64];
    ss_plan plan;
    ss_output output;
    ss_checkpoint checkpoint;
} test_result;

/* Plans the job and creates its file, in which no unit is done. `result` must be all zeros. */
static inline void test_result_create(test_result *result, char *job)
{
    snprintf(result->path, sizeof result->path, "scheduler-%d.h5", (int)getpid());
    const ss_prepare_request request = {.job_path = "job.cfg", .result_path = result->path};
    const ss_bytes text = {.data = (unsigned char *)job, .size = strlen(job)};
    const ss_provenance provenance = {.job = job, .inputs = {"", "", ""}, .device = "none"};
    const ss_output_job output_job = {&result->plan, NULL, &provenance};
    const char *path;
    ss_error err;
    result->checkpoint.partition = &result->plan.partition;
    assert_ok(ss_prepare_job(&request, &text, &result->plan, &path, &err), &err);
    assert_ok(ss_output_choose(&result->output, path, &result->plan, NULL, &err), &err);
    assert_ok(ss_output_lock(&result->output, &err), &err);
    assert_ok(ss_output_open(&result->output, &output_job, true, &result->checkpoint, &err), &err);
}

static inline void test_result_remove(test_result *result)
{
    ss_file_close(&result->checkpoint.file);
    ss_output_release(&result->output);
    ss_plan_free(&result->plan);
    assert_int_equal(unlink(result->path), 0);
}
