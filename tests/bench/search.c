/* Times the search engine alone, on noise that is already on the device.
 * Usage: bench_search cpu|gpu [SAMPLES_PER_MS [COHERENT_MS [NONCOHERENT]]]; +-10 kHz. */
#include "app/run/progress.h"
#include "tests/rig.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    test_rig rig;
    ss_grid grid;
    ss_correlator *correlator;
    ss_buffer samples, rows;
    ss_error err;
} bench;

static void require(const bench *b, ss_status status)
{
    if (status != SS_OK) {
        fprintf(stderr, "%s\n", b->err.message);
        exit(EXIT_FAILURE);
    }
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The median over PRNs, for two seconds or all 32, after one that warms up. */
static void time_search(bench *b, const char *name, const ss_bands *bands, int rows)
{
    ss_device *device = b->rig.device;
    double times_s[33], total_s = 0;
    int count = 0;
    for (; count < 2 || (count < (int)SS_COUNT(times_s) && total_s < 2); count++) {
        const ss_query query = {.code = ss_ca_code_of(count + 1),
                                .row_begin = b->grid.first_row,
                                .row_end = b->grid.first_row + rows,
                                .delay_end = (int)ss_grid_delays(&b->grid)};
        ss_row row;
        const double start_s = ss_clock();
        require(b, b->rig.search->search(b->correlator, bands, &query, b->rows.data, &b->err));
        require(b, device->download(device, &row, b->rows.data, sizeof row, &b->err));
        total_s += times_s[count] = ss_clock() - start_s;
    }
    qsort(times_s + 1, count - 1, sizeof *times_s, ascending);
    printf("%-8s %10.3f ms  (first %.1f ms; bands of %d lines, %d series of %d rows)\n", name,
           1e3 * times_s[1 + (count - 1) / 2], 1e3 * times_s[0], bands->lines, bands->series,
           bands->series_rows);
}

static int argument(int argc, char **argv, int index, int fallback)
{
    return index < argc ? (int)strtol(argv[index], NULL, 10) : fallback;
}

int main(int argc, char **argv)
{
    const int coherent = argument(argc, argv, 3, 20);
    bench b = {.rig = test_rig_open(argc > 1 ? argv[1] : "cpu", omp_get_max_threads()),
               .grid = {argument(argc, argv, 2, 8000), coherent, argument(argc, argv, 4, 14), 2,
                        -40 * coherent, 80 * coherent + 1}};
    ss_device *device = b.rig.device;
    const int64_t count = ss_grid_samples(&b.grid);
    printf("%s; %d samples/ms, %d ms x %d\n", device->kind, b.grid.period, coherent,
           b.grid.noncoherent);
    b.correlator = b.rig.search->create(device, &b.err);
    require(&b, b.correlator ? SS_OK : SS_FAILED);
    require(&b, ss_buffer_reserve(device, &b.samples, count * sizeof(ss_complex), &b.err));
    require(&b, ss_buffer_reserve(device, &b.rows, b.grid.rows * sizeof(ss_row), &b.err));
    require(&b, b.rig.sky->noise(device, 1, 0, count, b.samples.data, &b.err));
    require(&b, b.rig.search->load(b.correlator, &b.grid, b.samples.data, &b.err));
    ss_bands bands;
    ss_bands_plan(&bands, &b.grid, SS_SEARCH_FAST);
    time_search(&b, "fast", &bands, b.grid.rows);
    ss_bands_plan(&bands, &b.grid, SS_SEARCH_EXACT);
    time_search(&b, "exact", &bands, b.grid.rows);
    ss_bands_plan_row(&bands, b.grid.first_row);
    time_search(&b, "one row", &bands, 1);
    b.rig.search->destroy(b.correlator);
    ss_buffer_release(device, &b.samples);
    ss_buffer_release(device, &b.rows);
    device->close(device);
    return 0;
}
