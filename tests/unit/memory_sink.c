/* Sends boxes of a numbered array through the memory sink, by each of its routes. A stand-in for a
 * GPU delays its transfers, as a real one may. */
#include "sweep/memory_sink.h"

#include "cpu/common/device.h"
#include "tests/check.h"

#include <stdlib.h>
#include <string.h>

static ss_error err;

/* ---- A device whose transfers arrive only when they are waited for ---- */

typedef struct {
    ss_transfer base;
    size_t bytes;
} late_transfer;

static ss_transfer *open_late(ss_device *device, size_t bytes, ss_error *error)
{
    (void)device, (void)error;
    late_transfer *transfer = malloc(sizeof *transfer);
    *transfer = (late_transfer){.base = {malloc(bytes), malloc(bytes)}};
    return &transfer->base;
}

static ss_status start_late(ss_device *device, ss_transfer *transfer, size_t bytes, ss_error *error)
{
    (void)device, (void)error;
    assert_int_equal(((late_transfer *)transfer)->bytes, 0);
    ((late_transfer *)transfer)->bytes = bytes;
    return SS_OK;
}

static ss_status finish_late(ss_transfer *transfer, ss_error *error)
{
    (void)error;
    memcpy(transfer->on_host, transfer->on_device, ((late_transfer *)transfer)->bytes);
    ((late_transfer *)transfer)->bytes = 0;
    return SS_OK;
}

static void close_late(ss_transfer *transfer)
{
    free(transfer->on_host);
    free(transfer->on_device);
    free(transfer);
}

/* ---- A workload whose items are their own positions ---- */

typedef struct {
    ss_point_shape shape;
    /* The items of one write, or 0 to write in place where the sink allows. */
    uint64_t piece_items;
    int placed;
} numbering;

static uint32_t position_of(const numbering *n, const ss_box *box, uint64_t item)
{
    const uint64_t *count = box->count, *start = box->start, *lengths = n->shape.lengths;
    return (uint32_t)(((start[0] + item / count[2] / count[1]) * lengths[1] + start[1] +
                       item / count[2] % count[1]) *
                          lengths[2] +
                      start[2] + item % count[2]);
}

static ss_status number_items(void *state, ss_device *device, const ss_box *box, void *partial,
                              ss_sink *sink, ss_error *error)
{
    (void)device, (void)partial;
    numbering *n = state;
    const uint64_t items = ss_box_items(box), row = box->count[2],
                   piece = n->piece_items ? n->piece_items : items;
    uint64_t pitch = 0;
    uint32_t *place = n->piece_items ? NULL : ss_sink_place(sink, 0, items / row, row, &pitch);
    if (place) {
        n->placed++;
        for (uint64_t item = 0; item < items; item++)
            place[item / row * pitch + item % row] = position_of(n, box, item);
        return sink->write(sink, 0, place, items, error);
    }
    uint32_t *buffer = malloc(ss_min(piece, items) * sizeof *buffer);
    for (uint64_t done = 0; done < items; done += piece) {
        for (uint64_t item = done; item < items && item < done + piece; item++)
            buffer[item - done] = position_of(n, box, item);
        assert_ok(sink->write(sink, 0, buffer, ss_min(piece, items - done), error), error);
    }
    free(buffer);
    return SS_OK;
}

static const ss_workload workload = {.axes = (const char *const[]){"a", "b", "c", NULL},
                                     .arrays = (const ss_array[]){{.name = "positions",
                                                                   .role = SS_ARRAY_HYPERSLABS,
                                                                   .type = SS_TYPE_U32,
                                                                   .ndim = 3,
                                                                   .axes = {0, 1, 2}},
                                                                  {0}},
                                     .run_unit = number_items};

/* Fills a region box by box, and checks every item. */
static void check_region(numbering *n, ss_box region, const uint64_t box_shape[3], bool on_device)
{
    static ss_memory_sink sink;
    ss_device *device = ss_cpu_open(2, &err);
    device->open_transfer = open_late;
    device->start_transfer = start_late;
    device->finish_transfer = finish_late;
    device->close_transfer = close_late;
    const ss_selected_point point = {&workload, n, &n->shape};
    const uint64_t items = ss_box_items(&region);
    uint32_t *positions =
        memset(malloc(items * sizeof *positions), 0xff, items * sizeof *positions);
    ss_memory_sink_start(&sink, &point, device, &region);
    ss_memory_sink_bind(&sink, 0, positions, on_device);
    for (uint64_t number = ss_grid_boxes(3, region.count, box_shape); number-- > 0;) {
        ss_box box = ss_box_in_grid(3, region.count, box_shape, number);
        for (int axis = 0; axis < 3; axis++)
            box.start[axis] += region.start[axis];
        assert_ok(ss_memory_sink_compute(&sink, &point, &box, NULL, &err), &err);
    }
    assert_ok(ss_memory_sink_finish(&sink, &err), &err);
    for (uint64_t item = 0; item < items; item++)
        if (positions[item] != position_of(n, &region, item))
            fail_msg("item %d is wrong", (int)item);
    free(positions);
    ss_memory_sink_release(&sink);
    device->close(device);
}

TEST(boxes_of_any_shape_land_in_their_places_in_pieces_of_any_size)
{
    static const uint64_t pieces[] = {0, 1, 3, 8, 17, 1000};
    numbering n = {.shape.lengths = {5, 6, 11}};
    const ss_box region = {3, {1, 2, 3}, {3, 4, 8}};
    for (size_t i = 0; i < SS_COUNT(pieces); i++)
        for (uint64_t k = 0; k < ss_box_items(&region); k++) {
            n.piece_items = pieces[i];
            check_region(&n, region, (uint64_t[]){1 + k / 32, 1 + k / 8 % 4, 1 + k % 8}, true);
        }
    assert_true(n.placed > 100);
}

TEST(the_ring_of_transfers_delivers_many_short_rows_and_rows_longer_than_a_slot)
{
    numbering n = {.shape.lengths = {2, 3000, 2000}, .piece_items = 5000001};
    check_region(&n, (ss_box){3, {0}, {2, 3000, 2000}}, (uint64_t[]){2, 3000, 1500}, false);
    n = (numbering){.shape.lengths = {1, 2, 5000000}};
    check_region(&n, (ss_box){3, {0}, {1, 2, 5000000}}, (uint64_t[]){1, 2, 4500000}, false);
    assert_int_equal(n.placed, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(boxes_of_any_shape_land_in_their_places_in_pieces_of_any_size),
        cmocka_unit_test(
            the_ring_of_transfers_delivers_many_short_rows_and_rows_longer_than_a_slot)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
