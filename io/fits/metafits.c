#include "io/fits/metafits.h"

#include "io/fits/column.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define COARSE_CHANNEL_HZ 1.28e6
#define MAX_GPS_S 1e10
#define MAX_EXPOSURE_S 1e7
#define MAX_AMPLITUDE 1e6

enum { DEAD_DELAY = 32, MAX_CHANNEL = 255, MAX_ANTENNA = 65535, MAX_INPUTS = 1 << 17 };

/* An input is one feed of one tile. It has a row of the table. */
typedef struct {
    int antenna, feed;
    bool flagged;
    double delays[SS_BEAM_DIPOLES], gains[SS_BEAM_DIPOLES];
    char name[SS_FITS_TILE_NAME_BYTES];
} input;

typedef struct {
    ss_fits_column antenna, pol, name, flag, delays, gains;
} input_columns;

/* ---- The keywords ---- */

/* Parses a list such as "3,0,12", of whole numbers up to `most`. Returns how many it has, or 0 if
 * it is malformed or too long. cfitsio may leave the & of the last CONTINUE card at its end. */
static int parse_list(const char *text, int most, int *values, int capacity)
{
    for (int count = 0; count < capacity; text++) {
        char *end;
        const long value = strtol(text, &end, 10);
        if (end == text || value < 0 || value > most)
            return 0;
        values[count++] = (int)value;
        text = end + strspn(end, " &");
        if (*text != ',')
            return *text ? 0 : count;
    }
    return 0;
}

/* Reads such a list from a keyword. Returns 0 also if the keyword is missing. */
static int read_list(const ss_fits_file *file, const char *name, int most, int *values,
                     int capacity)
{
    char *text = NULL;
    int code = 0, ignored = 0;
    fits_read_key_longstr(file->handle, name, &text, NULL, &code);
    const int count = !code && text ? parse_list(text, most, values, capacity) : 0;
    fits_free_memory(text, &ignored);
    return count;
}

static int compare_channels(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static ss_status read_channels(const ss_fits_file *file, ss_bytes *centres_hz, ss_error *err)
{
    if (!ss_fits_has_keyword(file, "CHANNELS"))
        return ss_refuse(err, "the keyword CHANNELS is missing");
    int channels[MAX_CHANNEL];
    const int count = read_list(file, "CHANNELS", MAX_CHANNEL, channels, MAX_CHANNEL);
    qsort(channels, (size_t)count, sizeof *channels, compare_channels);
    if (count == 0 || channels[0] == 0)
        return ss_refuse(err, "CHANNELS must list numbers from 1 to %d, with commas between them",
                         MAX_CHANNEL);
    if (ss_bytes_resize(centres_hz, (size_t)count * sizeof(double), err))
        return err->status;
    for (int i = 0; i < count; i++) {
        if (i > 0 && channels[i] == channels[i - 1])
            return ss_refuse(err, "CHANNELS lists %d twice", channels[i]);
        ((double *)centres_hz->data)[i] = channels[i] * COARSE_CHANNEL_HZ;
    }
    return SS_OK;
}

static ss_status read_times(const ss_fits_file *file, ss_fits_metafits *metafits, ss_error *err)
{
    if (!ss_fits_has_keyword(file, "GPSTIME"))
        return ss_refuse(err, "the keyword GPSTIME is missing, so this is not a metafits file");
    if (ss_fits_require_number(file, "GPSTIME", 0, MAX_GPS_S, &metafits->start_gps_s, err) ||
        ss_fits_require_number(file, "EXPOSURE", 0, MAX_EXPOSURE_S, &metafits->exposure_s, err))
        return err->status;
    if (!ss_fits_has_keyword(file, "DUT1"))
        return SS_OK;
    return ss_fits_require_number(file, "DUT1", -1, 1, &metafits->dut1_s, err);
}

/* Gives the delays of the keyword DELAYS, or marks every dipole as dead if that is not usable. */
static void read_nominal_delays(const ss_fits_file *file, double *delays)
{
    int listed[SS_BEAM_DIPOLES];
    const int count = read_list(file, "DELAYS", DEAD_DELAY, listed, SS_BEAM_DIPOLES);
    for (int i = 0; i < SS_BEAM_DIPOLES; i++)
        delays[i] = count == SS_BEAM_DIPOLES ? listed[i] : DEAD_DELAY;
}

/* ---- The inputs ---- */

static ss_status find_columns(const ss_fits_file *file, input_columns *columns, ss_error *err)
{
    *columns = (input_columns){.antenna = ss_fits_column_named(file, "Antenna"),
                               .pol = ss_fits_column_named(file, "Pol"),
                               .name = ss_fits_column_named(file, "TileName"),
                               .flag = ss_fits_column_named(file, "Flag"),
                               .delays = ss_fits_column_named(file, "Delays"),
                               .gains = ss_fits_column_named(file, "DipAmps")};
    if (ss_fits_require_reals(&columns->antenna, 1, err) ||
        ss_fits_require_text(&columns->pol, err) || ss_fits_require_text(&columns->name, err) ||
        ss_fits_require_reals(&columns->flag, 1, err) ||
        ss_fits_require_reals(&columns->delays, SS_BEAM_DIPOLES, err))
        return err->status;
    return columns->gains.number ? ss_fits_require_reals(&columns->gains, SS_BEAM_DIPOLES, err)
                                 : SS_OK;
}

/* Reads a row's values in one column. They must lie from 0 to `most`. */
static ss_status read_cell(const ss_fits_file *file, const ss_fits_column *column, uint64_t row,
                           double most, bool are_whole, double *values, ss_error *err)
{
    if (ss_fits_read_reals(file, column, row * column->repeat, (int)column->repeat, values, err))
        return err->status;
    for (uint64_t i = 0; i < column->repeat; i++)
        if (!(values[i] >= 0 && values[i] <= most) || (are_whole && values[i] != floor(values[i])))
            return ss_refuse(err, "%s has the value %g, and must hold %snumbers from 0 to %g",
                             column->name.text, values[i], are_whole ? "whole " : "", most);
    return SS_OK;
}

static ss_status read_labels(const ss_fits_file *file, const input_columns *columns, uint64_t row,
                             input *entry, ss_error *err)
{
    char text[SS_FITS_MAX_TEXT_BYTES + 1];
    if (ss_fits_read_text(file, &columns->pol, row, text, err))
        return err->status;
    if (!ss_fits_is_one_of(text, "X|Y"))
        return ss_refuse(err, "Pol is \"%s\", and must be X or Y", text);
    entry->feed = ss_fits_is_one_of(text, "Y");
    if (ss_fits_read_text(file, &columns->name, row, text, err))
        return err->status;
    if (strlen(text) >= sizeof entry->name)
        return ss_refuse(err, "TileName is longer than %zu bytes", sizeof entry->name - 1);
    memcpy(entry->name, text, strlen(text) + 1);
    return SS_OK;
}

static ss_status read_input(const ss_fits_file *file, const input_columns *columns, uint64_t row,
                            input *entry, ss_error *err)
{
    double antenna, flag;
    if (read_cell(file, &columns->antenna, row, MAX_ANTENNA, true, &antenna, err) ||
        read_cell(file, &columns->delays, row, DEAD_DELAY, true, entry->delays, err) ||
        ss_fits_read_reals(file, &columns->flag, row, 1, &flag, err) ||
        read_labels(file, columns, row, entry, err))
        return err->status;
    entry->antenna = (int)antenna;
    entry->flagged = flag != 0;
    if (columns->gains.number)
        return read_cell(file, &columns->gains, row, MAX_AMPLITUDE, false, entry->gains, err);
    for (int i = 0; i < SS_BEAM_DIPOLES; i++)
        entry->gains[i] = 1;
    return SS_OK;
}

static int compare_inputs(const void *a, const void *b)
{
    const input *first = a, *second = b;
    return first->antenna != second->antenna ? first->antenna - second->antenna
                                             : first->feed - second->feed;
}

/* Reads the table in HDU 2 into `inputs`, sorted by antenna and then by feed. */
static ss_status read_inputs(ss_fits_file *file, ss_bytes *inputs, ss_error *err)
{
    uint64_t rows;
    input_columns columns;
    if (ss_fits_next_hdu(file, "table of tiles in HDU 2", err) ||
        ss_fits_count_rows(file, &rows, err) || find_columns(file, &columns, err))
        return err->status;
    if (rows == 0 || rows > MAX_INPUTS)
        return ss_refuse(err, "the table of tiles has %" PRIu64 " rows, and must have 2 to %d",
                         rows, MAX_INPUTS);
    if (ss_bytes_resize(inputs, rows * sizeof(input), err))
        return err->status;
    for (uint64_t row = 0; row < rows; row++)
        if (read_input(file, &columns, row, (input *)inputs->data + row, err))
            return ss_error_locate(err, "row %" PRIu64, row + 1);
    qsort(inputs->data, rows, sizeof(input), compare_inputs);
    return SS_OK;
}

/* ---- The tiles ---- */

/* Refuses the antenna of the first of `count` sorted inputs, unless it has one of each feed. */
static ss_status check_pair(const input *inputs, size_t count, ss_error *err)
{
    int rows[SS_BEAM_FEEDS] = {0};
    for (size_t i = 0; i < count && inputs[i].antenna == inputs->antenna; i++)
        rows[inputs[i].feed]++;
    if (rows[0] == 1 && rows[1] == 1)
        return SS_OK;
    return ss_refuse(err, "Antenna %d (%s) has %d X and %d Y rows, and must have one of each",
                     inputs->antenna, inputs->name, rows[0], rows[1]);
}

static ss_fits_metafits_tile tile_of(const input pair[SS_BEAM_FEEDS])
{
    ss_fits_metafits_tile tile = {.flagged = pair[0].flagged || pair[1].flagged};
    memcpy(tile.name, pair[0].name, sizeof tile.name);
    for (int i = 0; i < SS_BEAM_DIPOLES; i++) {
        tile.delays[i] = fmin(pair[0].delays[i], pair[1].delays[i]);
        for (int feed = 0; feed < SS_BEAM_FEEDS; feed++)
            tile.amplitudes[feed][i] = pair[feed].delays[i] == DEAD_DELAY ? 0 : pair[feed].gains[i];
    }
    return tile;
}

static double least_delay(const input *inputs, size_t count, int dipole, bool flagged)
{
    double least = DEAD_DELAY;
    for (size_t i = 0; i < count; i++)
        if (inputs[i].flagged == flagged)
            least = fmin(least, inputs[i].delays[dipole]);
    return least;
}

/* A dipole's ideal delay comes from the first source in which it is alive: the unflagged inputs,
 * the keyword DELAYS, or the flagged inputs. Those come last, as old files give them false zeros.
 */
static double ideal_delay(const input *inputs, size_t count, int dipole, double nominal)
{
    const double unflagged = least_delay(inputs, count, dipole, false);
    if (unflagged < DEAD_DELAY)
        return unflagged;
    return nominal < DEAD_DELAY ? nominal : least_delay(inputs, count, dipole, true);
}

static ss_status make_tiles(const ss_bytes *sorted, const double *nominal_delays,
                            ss_fits_metafits *metafits, ss_error *err)
{
    const input *inputs = (const input *)sorted->data;
    const size_t count = sorted->size / sizeof *inputs;
    if (ss_bytes_resize(&metafits->tiles, count / SS_BEAM_FEEDS * sizeof(ss_fits_metafits_tile),
                        err))
        return err->status;
    for (size_t i = 0; i < count; i += SS_BEAM_FEEDS) {
        if (check_pair(inputs + i, count - i, err))
            return err->status;
        ((ss_fits_metafits_tile *)metafits->tiles.data)[i / SS_BEAM_FEEDS] = tile_of(inputs + i);
    }
    for (int i = 0; i < SS_BEAM_DIPOLES; i++)
        metafits->ideal_delays[i] = ideal_delay(inputs, count, i, nominal_delays[i]);
    return SS_OK;
}

static ss_status read_file(ss_fits_metafits *metafits, ss_error *err)
{
    ss_fits_file *file = ss_fits_open(metafits->path, err);
    if (!file)
        return err->status;
    double nominal_delays[SS_BEAM_DIPOLES];
    read_nominal_delays(file, nominal_delays);
    ss_bytes inputs = {0};
    const bool failed =
        read_times(file, metafits, err) || read_channels(file, &metafits->centres_hz, err) ||
        read_inputs(file, &inputs, err) || make_tiles(&inputs, nominal_delays, metafits, err);
    ss_bytes_free(&inputs);
    ss_fits_close(file);
    return failed ? ss_error_locate(err, "%s", metafits->path) : SS_OK;
}

ss_status ss_fits_metafits_read(ss_fits_metafits *metafits, const char *path, ss_error *err)
{
    if (metafits->path && strcmp(metafits->path, path) == 0)
        return SS_OK;
    ss_fits_metafits_free(metafits);
    metafits->path = strdup(path);
    const ss_status status =
        metafits->path ? read_file(metafits, err) : ss_out_of_memory(err, strlen(path));
    if (status)
        ss_fits_metafits_free(metafits);
    return status;
}

void ss_fits_metafits_free(ss_fits_metafits *metafits)
{
    free(metafits->path);
    ss_bytes_free(&metafits->centres_hz);
    ss_bytes_free(&metafits->tiles);
    *metafits = (ss_fits_metafits){0};
}
