#include "runner/transport.h"

#include "core/clock.h"
#include "runner/heartbeat.h"

/* Whatever a worker sends is two messages: this header, and then the records or the bytes to write,
 * which may be none.  */
typedef struct {
    bool is_write;
    uint64_t offset; /* The place of a write in the file. */
    ss_assignment_report report;
} header;

/* The reply to a report. Records follow it as a second message only if there are any. */
typedef struct {
    ss_assignment assignment;
    bool has_records;
} reply;

static void send_to_scheduler(const header *first, const void *data, size_t bytes)
{
    ss_messages_send(0, SS_MESSAGES_TO_SCHEDULER, first, sizeof *first, ss_heartbeat_is_lost);
    ss_messages_send(0, SS_MESSAGES_TO_SCHEDULER, data, bytes, ss_heartbeat_is_lost);
}

ss_assignment ss_transport_exchange(const ss_transport *transport,
                                    const ss_assignment_report *report, ss_records *records)
{
    if (!report->changed)
        records->bytes.size = 0;
    if (transport->scheduler)
        return ss_scheduler_exchange(transport->scheduler, 0, report, records);
    reply answer = {0};
    send_to_scheduler(&(header){.report = *report}, records->bytes.data, records->bytes.size);
    ss_messages_receive_fixed(0, SS_MESSAGES_ASSIGNMENT, &answer, sizeof answer,
                              ss_heartbeat_is_lost);
    records->bytes.size = 0;
    if (answer.has_records)
        ss_messages_receive(0, SS_MESSAGES_ASSIGNMENT, &records->bytes, ss_heartbeat_is_lost);
    return answer.assignment;
}

ss_status ss_transport_write(const ss_transport *transport, uint64_t offset, const void *data,
                             size_t bytes, ss_error *err)
{
    if (!transport->file) {
        send_to_scheduler(&(header){.is_write = true, .offset = offset}, data, bytes);
        return SS_OK;
    }
    if (ss_file_write(transport->file, offset, data, bytes, err))
        return err->status;
    /* A large write starts for the disk at once, so that a sync has less to do. */
    if (bytes >= SS_FILE_WORTH_WRITEBACK)
        ss_file_start_writeback(transport->file, offset, bytes);
    return SS_OK;
}

/* Takes a rank's next write or report, and answers a report. What a lost rank sends is received, to
 * get it out of the way, and ignored. */
static void serve_rank(ss_scheduler *scheduler, int rank, ss_records *records)
{
    header first;
    if (!ss_messages_receive_fixed(rank, SS_MESSAGES_TO_SCHEDULER, &first, sizeof first,
                                   ss_heartbeat_is_lost) ||
        !ss_messages_receive(rank, SS_MESSAGES_TO_SCHEDULER, &records->bytes,
                             ss_heartbeat_is_lost) ||
        ss_heartbeat_is_lost(rank))
        return;
    if (first.is_write) {
        ss_scheduler_write(scheduler, first.offset, &records->bytes);
        return;
    }
    const ss_assignment assignment = ss_scheduler_exchange(scheduler, rank, &first.report, records);
    const reply answer = {assignment, records->bytes.size > 0};
    ss_messages_send(rank, SS_MESSAGES_ASSIGNMENT, &answer, sizeof answer, ss_heartbeat_is_lost);
    if (answer.has_records)
        ss_messages_send(rank, SS_MESSAGES_ASSIGNMENT, records->bytes.data, records->bytes.size,
                         ss_heartbeat_is_lost);
}

/* `known` is the number of lost ranks that the scheduler has been told of. */
static void drop_lost_ranks(ss_scheduler *scheduler, int *known)
{
    const int lost = ss_heartbeat_lost_count();
    for (int rank = 1; lost > *known && rank < scheduler->rank_count; rank++)
        if (ss_heartbeat_is_lost(rank))
            ss_scheduler_drop_rank(scheduler, rank);
    *known = lost;
}

void *ss_transport_serve(void *argument)
{
    ss_scheduler *scheduler = argument;
    ss_records records = {0};
    for (int known = 0;
         drop_lost_ranks(scheduler, &known), ss_scheduler_awaits_others(scheduler);) {
        const int rank = ss_messages_find(SS_MESSAGES_TO_SCHEDULER);
        if (rank >= 0) {
            serve_rank(scheduler, rank, &records);
        } else {
            ss_scheduler_show_life(scheduler);
            ss_sleep(2e-4);
        }
    }
    ss_bytes_free(&records.bytes);
    return NULL;
}
