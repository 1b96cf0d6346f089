#include "app/run/link.h"

#include "app/run/ranks.h"

/* Each is a message of fixed size, and then one with its data. */
enum { TAG_REPORT, TAG_TASK, TAG_WRITE };

ss_task ss_link_exchange(const ss_link *link, const ss_report *report, const ss_bytes *body,
                         ss_bytes *partials)
{
    if (link->coordinator)
        return ss_coordinator_exchange(link->coordinator, report, body, partials);
    ss_task task;
    ss_ranks_send(0, TAG_REPORT, report, sizeof *report);
    ss_ranks_send(0, TAG_REPORT, body->data, body->size);
    ss_ranks_receive(0, TAG_TASK, &task, sizeof task);
    ss_ranks_receive_bytes(0, TAG_TASK, partials);
    return task;
}

ss_status ss_link_write(const ss_link *link, uint64_t offset, const void *data, size_t bytes,
                        ss_error *err)
{
    enum { PIECE_BYTES = 8 << 20 };
    if (link->file)
        return ss_file_write(link->file, offset, data, bytes, err);
    for (size_t done = 0; done < bytes; done += PIECE_BYTES, offset += PIECE_BYTES) {
        ss_ranks_send(0, TAG_WRITE, &offset, sizeof offset);
        ss_ranks_send(0, TAG_WRITE, (const char *)data + done, ss_min(PIECE_BYTES, bytes - done));
    }
    return SS_OK;
}

static void serve_write(ss_coordinator *c, int rank, ss_bytes *data)
{
    uint64_t offset;
    ss_ranks_receive(rank, TAG_WRITE, &offset, sizeof offset);
    ss_ranks_receive_bytes(rank, TAG_WRITE, data);
    ss_coordinator_write(c, offset, data);
}

/* True if that was the rank's last. */
static bool serve_report(ss_coordinator *c, int rank, ss_bytes *body, ss_bytes *partials)
{
    ss_report report;
    ss_ranks_receive(rank, TAG_REPORT, &report, sizeof report);
    ss_ranks_receive_bytes(rank, TAG_REPORT, body);
    const ss_task task = ss_coordinator_exchange(c, &report, body, partials);
    ss_ranks_send(rank, TAG_TASK, &task, sizeof task);
    ss_ranks_send(rank, TAG_TASK, partials->data, partials->size);
    return ss_task_is_empty(&task);
}

void *ss_link_serve(void *coordinator)
{
    ss_coordinator *c = coordinator;
    ss_bytes incoming = {0}, outgoing = {0};
    for (int working = c->ranks - 1, rank, tag; working > 0;) {
        ss_ranks_await(&rank, &tag);
        if (tag == TAG_WRITE)
            serve_write(c, rank, &incoming);
        else
            working -= serve_report(c, rank, &incoming, &outgoing);
    }
    ss_bytes_free(&incoming);
    ss_bytes_free(&outgoing);
    return NULL;
}
