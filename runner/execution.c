#include "runner/execution.h"

#include "core/clock.h"
#include "runner/checkpoint/checksum.h"
#include "runner/compute.h"
#include "runner/stop_request.h"

static ss_status run_unless_intact(ss_execution *execution, const ss_unit *unit)
{
    ss_assignment_report *report = &execution->report;
    bool intact;
    if (ss_checksum_check_unit(execution->checkpoint, &execution->records, unit,
                               &execution->scratch, &intact, &execution->err))
        return execution->err.status;
    report->units++;
    if (intact)
        return SS_OK;
    report->changed = true;
    report->computed++;
    report->repaired += *ss_records_checksum(&execution->records, unit->number) != 0;
    return ss_compute_unit(execution->plan, execution->device, unit, execution->writer,
                           &execution->records, &execution->err);
}

static ss_status finish_unless_intact(ss_execution *execution, size_t point)
{
    ss_assignment_report *report = &execution->report;
    report->points++;
    if (ss_checksum_point_is_intact(&execution->records, point))
        return SS_OK;
    report->changed = true;
    report->repaired += ss_checksum_point_is_sealed(&execution->records, point);
    return ss_compute_summaries(execution->plan, execution->device, point, &execution->records,
                                point, &execution->err);
}

/* Goes through the range in order, until it ends, it has enough errors, its time is up or a stop is
 * requested. If the time is up after a point's last unit, that unit is reported first, and the
 * scheduler then assigns the finish. So a long unit is never lost with a long finish. */
static ss_status work_through(ss_execution *execution, const ss_unit_range *range)
{
    const ss_partition *partition = execution->checkpoint->partition;
    const uint64_t enough_errors = execution->assignment.enough_errors;
    uint64_t errors = 0;
    size_t point = range->first_point;
    for (uint64_t number = range->first_unit; number < range->first_unit + range->units; number++) {
        const ss_unit unit = ss_partition_unit(partition, point, number);
        if (run_unless_intact(execution, &unit))
            return execution->err.status;
        errors += enough_errors ? *ss_records_errors(&execution->records, number) : 0;
        if ((enough_errors && errors >= enough_errors) || ss_clock() > execution->until_s)
            break;
        const bool ends_point = range->points && number + 1 == partition->first_unit[point + 1];
        if (ends_point && finish_unless_intact(execution, point))
            return execution->err.status;
        point += ends_point;
        if (ss_stop_request_reason())
            break;
    }
    return SS_OK;
}

static ss_status compute_range(ss_execution *execution, const ss_unit_range *range)
{
    ss_error later; /* A second failure goes here, so that the first keeps its message. */
    const ss_status status = work_through(execution, range);
    const ss_status drained = ss_writer_drain(execution->writer, &execution->report.hyperslab_bytes,
                                              status ? &later : &execution->err);
    return status ? status : drained;
}

void ss_execution_run(ss_execution *execution)
{
    const ss_unit_range *range = &execution->assignment.range;
    ss_status status = ss_records_arrange(&execution->records, execution->checkpoint->partition,
                                          range, &execution->err);
    if (status == SS_OK)
        status = execution->assignment.kind == SS_ASSIGNMENT_COMPUTE
                     ? compute_range(execution, range)
                     : finish_unless_intact(execution, range->first_point);
    /* A changed input also explains a failure best, so its message takes the place of any other. */
    const size_t points = ss_max(1, ss_min(range->points, execution->report.points + 1));
    if (execution->report.changed &&
        ss_inputs_check_unchanged(&execution->plan->inputs, range->first_point, points,
                                  &execution->err))
        status = execution->err.status;
    execution->err.status = status;
}
