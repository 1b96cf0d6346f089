#include "workloads/beam/all_frequencies.h"

/* The box's part of `jones` or `power`. A row is one tile at one frequency. */
typedef struct {
    char *data; /* This is NULL if the array is not stored. */
    size_t item_bytes;
    uint64_t row_items;
    uint64_t next_row;
} assembled_array;

/* The sink that the beamformer sees at one frequency. It always has a place for whole rows, so the
 * beamformer writes only whole rows to it. The other arrays pass through it. */
typedef struct {
    ss_sink base;
    ss_sink *target;
    ss_device *device;
    uint64_t frequencies;
    assembled_array arrays[SS_BEAM_POWER + 1];
} frequency_sink;

static char *next_row_of(const assembled_array *array)
{
    return array->data + array->next_row * array->row_items * array->item_bytes;
}

static void *place_rows(ss_sink *base, int array, uint64_t rows, uint64_t row_items,
                        uint64_t *pitch)
{
    const frequency_sink *sink = (frequency_sink *)base;
    if (array > SS_BEAM_POWER)
        return ss_sink_place(sink->target, array, rows, row_items, pitch);
    *pitch = sink->frequencies * row_items;
    return next_row_of(&sink->arrays[array]);
}

static ss_status write_rows(ss_sink *base, int array, const void *items, uint64_t count,
                            ss_error *err)
{
    frequency_sink *sink = (frequency_sink *)base;
    if (array > SS_BEAM_POWER)
        return sink->target->write(sink->target, array, items, count, err);
    assembled_array *assembled = &sink->arrays[array];
    const size_t row_bytes = assembled->row_items * assembled->item_bytes;
    const ss_copy copy = {next_row_of(assembled), items, row_bytes, count / assembled->row_items,
                          sink->frequencies * row_bytes};
    assembled->next_row += copy.rows * sink->frequencies;
    return copy.to == copy.from ? SS_OK : sink->device->queue_copy(sink->device, &copy, err);
}

/* Finds room for `rows` rows of each array that is stored. */
static ss_status find_room(frequency_sink *sink, ss_beamformer *beamformer, uint64_t rows,
                           uint64_t directions, ss_error *err)
{
    const ss_beam_params *params = &beamformer->params;
    const size_t real_bytes = ss_beam_is_f64(params) ? sizeof(double) : sizeof(float);
    const bool stored[] = {[SS_BEAM_JONES] = params->store, [SS_BEAM_POWER] = params->store_power};
    for (int i = SS_BEAM_JONES; i <= SS_BEAM_POWER; i++) {
        assembled_array *array = &sink->arrays[i];
        if (!stored[i])
            continue;
        /* A feed has two complex elements of the Jones matrix, and one real power. */
        array->item_bytes = (i == SS_BEAM_JONES ? 2 : 1) * real_bytes;
        array->row_items = (i == SS_BEAM_JONES ? 2 : 1) * directions * SS_BEAM_FEEDS;
        array->data = ss_sink_room(sink->target, i, rows * array->row_items, array->item_bytes,
                                   sink->device, &beamformer->assembled[i], err);
        if (!array->data)
            return err->status;
    }
    return SS_OK;
}

ss_status ss_beam_run_all_frequencies(ss_beamformer *beamformer, ss_device *device,
                                      const ss_box *box, void *partials, size_t partial_bytes,
                                      ss_sink *sink, ss_error *err)
{
    frequency_sink own = {.base = {write_rows, place_rows},
                          .target = sink,
                          .device = device,
                          .frequencies = box->count[SS_BEAM_AXIS_FREQUENCY]};
    const uint64_t rows = box->count[SS_BEAM_AXIS_TILE] * own.frequencies;
    if (find_room(&own, beamformer, rows, box->count[SS_BEAM_AXIS_DIRECTION], err))
        return err->status;
    ss_box one = *box;
    for (uint64_t i = 0; i < own.frequencies; i++, one.start[SS_BEAM_AXIS_FREQUENCY]++) {
        own.arrays[SS_BEAM_JONES].next_row = own.arrays[SS_BEAM_POWER].next_row = i;
        if (ss_beamformer_run_unit(beamformer, device, &one,
                                   (void *)((char *)partials + i * partial_bytes), &own.base, err))
            return err->status;
    }
    for (int i = SS_BEAM_JONES; i <= SS_BEAM_POWER; i++) {
        const assembled_array *array = &own.arrays[i];
        if (array->data && sink->write(sink, i, array->data, rows * array->row_items, err))
            return err->status;
    }
    return SS_OK;
}
