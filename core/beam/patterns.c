#include "core/beam/patterns.h"

static ss_excitation excitation_of(const ss_pattern_order *order, int pattern)
{
    if (order->tile_count == 1)
        return order->tiles[0];
    ss_excitation one = {0};
    one.of[0][pattern].re = one.of[1][pattern].re = 1;
    return one;
}

static int pattern_count(const ss_pattern_order *order)
{
    return order->tile_count == 1 ? 1 : SS_DIPOLES;
}

static ss_status prepare_analytic(ss_pattern_set *set, ss_device *device,
                                  const ss_beam_model *model, const ss_pattern_order *order,
                                  ss_error *err)
{
    const int count = pattern_count(order);
    ss_excitation excitations[SS_DIPOLES];
    for (int i = 0; i < count; i++)
        excitations[i] = excitation_of(order, i);
    set->edition = 0;
    if (ss_buffer_fill(device, &set->series, excitations, count * sizeof *excitations, err))
        return err->status;
    set->patterns = (ss_patterns){.count = count,
                                  .wide = order->wide,
                                  .analytic = model->analytic,
                                  .excitations = set->series.data};
    return SS_OK;
}

/* ---- Judging the error ---- */

static double feed_power(const double *parts)
{
    double power = 0;
    for (int i = 0; i < SS_FEED_REALS; i++)
        power += parts[i] * parts[i];
    return power;
}

static void survey(const ss_harmonic *series, int degree, ss_pattern_survey *s)
{
    memset(s, 0, sizeof *s);
    for (int m = 0; m <= degree; m++)
        for (int k = 0; k <= degree; k++)
            for (int feed = 0, at = 0; feed < SS_FEEDS; feed++, at += SS_FEED_REALS) {
                const ss_harmonic *term = &series[m * (degree + 1) + k];
                const double size =
                    sqrt(feed_power(term->cosine + at) + feed_power(term->sine + at));
                s->za_sizes[feed][k] += size;
                s->az_sizes[feed][m] += size;
            }
    for (int i = 0; i < SS_PROBE_RINGS; i++) {
        const ss_wide_complex za = ss_wide_turn(SS_PI / 2 * i / SS_PROBE_RINGS);
        ss_harmonic ring[SS_MAX_DEGREE + 1];
        for (int m = 0; m <= degree; m++)
            ring[m] = ss_harmonic_at(series, degree, m, za);
        for (int j = 0; j < SS_PROBE_RING; j++)
            ss_add_ring(ring, degree, 2 * SS_PI * j / SS_PROBE_RING,
                        s->probes[i * SS_PROBE_RING + j]);
    }
}

/* The greatest size of a feed's row at a probe, which the peak cannot be less than. */
static double least_peak(const ss_pattern_survey *surveys, int patterns,
                         const ss_excitation *weights)
{
    double most = 0;
    for (int probe = 0; probe < SS_PROBES; probe++)
        for (int feed = 0; feed < SS_FEEDS; feed++) {
            ss_wide_complex a = {0, 0}, b = {0, 0};
            for (int i = 0; i < patterns; i++) {
                const double *parts = surveys[i].probes[probe] + feed * SS_FEED_REALS;
                a = ss_wide_mul_add(weights->of[feed][i], ss_wide_of(parts[0], parts[1]), a);
                b = ss_wide_mul_add(weights->of[feed][i], ss_wide_of(parts[2], parts[3]), b);
            }
            const double power = a.re * a.re + a.im * a.im + b.re * b.re + b.im * b.im;
            most = power > most ? power : most;
        }
    return sqrt(most);
}

/* Raises each pattern's share to its weight in this tile, over the tile's peak. */
static void raise_shares(const ss_pattern_survey *surveys, int patterns,
                         const ss_excitation *weights, double shares[SS_FEEDS][SS_DIPOLES])
{
    const double peak = least_peak(surveys, patterns, weights);
    for (int feed = 0; feed < SS_FEEDS; feed++)
        for (int i = 0; i < patterns; i++) {
            const double weight = hypot(weights->of[feed][i].re, weights->of[feed][i].im);
            shares[feed][i] = fmax(shares[feed][i], weight > 0 ? weight / fmax(peak, 1e-300) : 0);
        }
}

static ss_spline choose_spline(const ss_pattern_set *set, const ss_pattern_order *order)
{
    static const ss_excitation itself = {{{{1, 0}}, {{1, 0}}}};
    const ss_pattern_survey *surveys = (const ss_pattern_survey *)set->surveys.data;
    ss_spline_demand d = {.degree = set->patterns.degree,
                          .patterns = set->patterns.count,
                          .wide = order->wide,
                          .directions = order->directions};
    double shares[SS_FEEDS][SS_DIPOLES] = {{0}};
    for (int tile = 0; tile < order->tile_count; tile++)
        raise_shares(surveys, d.patterns, d.patterns == 1 ? &itself : &order->tiles[tile], shares);
    for (int feed = 0; feed < SS_FEEDS; feed++)
        for (int k = 0; k <= d.degree; k++) {
            double za = 0, az = 0;
            for (int i = 0; i < d.patterns; i++) {
                za += shares[feed][i] * surveys[i].za_sizes[feed][k];
                az += shares[feed][i] * surveys[i].az_sizes[feed][k];
            }
            d.za_sizes[k] = fmax(d.za_sizes[k], za);
            d.az_sizes[k] = fmax(d.az_sizes[k], az);
        }
    return ss_spline_choose(&d);
}

/* ---- Series and tables ---- */

static ss_status make_series(ss_pattern_set *set, const ss_beam_model *model,
                             const ss_pattern_order *order, ss_error *err)
{
    const int count = pattern_count(order), degree = model->modes->degree;
    const size_t terms = ss_series_terms(degree);
    if (set->edition == model->edition && set->patterns.count == count &&
        (count > 1 || ss_same_excitation(&set->excitation, order->tiles)))
        return SS_OK;
    set->edition = 0;
    set->ready = false;
    if (ss_bytes_resize(&set->host_series, count * terms * sizeof(ss_harmonic), err) ||
        ss_bytes_resize(&set->surveys, count * sizeof(ss_pattern_survey), err))
        return err->status;
    for (int i = 0; i < count; i++) {
        ss_harmonic *series = (ss_harmonic *)set->host_series.data + i * terms;
        set->excitation = excitation_of(order, i);
        if (ss_modes_series(model->modes, &set->excitation, model->basis, series, err))
            return err->status;
        survey(series, degree, (ss_pattern_survey *)set->surveys.data + i);
    }
    set->edition = model->edition;
    set->patterns = (ss_patterns){.count = count, .degree = degree};
    return SS_OK;
}

static ss_status upload_series(ss_pattern_set *set, ss_device *device, ss_error *err)
{
    ss_patterns *p = &set->patterns;
    ss_bytes copy = {0};
    if (ss_bytes_resize(&copy, set->host_series.size, err))
        return err->status;
    memcpy(copy.data, set->host_series.data, copy.size);
    for (int i = 0; p->spline.za.steps && i < p->count; i++)
        ss_spline_sharpen(&p->spline, p->degree,
                          (ss_harmonic *)copy.data + i * ss_series_terms(p->degree));
    const ss_status status = ss_buffer_fill(device, &set->series, copy.data, copy.size, err);
    p->series = set->series.data;
    ss_bytes_free(&copy);
    return status;
}

static ss_status make_table(ss_pattern_set *set, ss_device *device, const ss_beam_engine *engine,
                            ss_error *err)
{
    ss_patterns *p = &set->patterns;
    const size_t rows = (size_t)ss_spline_rows(&p->spline) * p->count;
    const size_t harmonics = rows * (p->degree + 1);
    if (ss_buffer_reserve(device, &set->rings, harmonics * sizeof(ss_harmonic), err) ||
        ss_buffer_reserve(device, &set->table, ss_spline_bytes(&p->spline, p->count, p->wide), err))
        return err->status;
    p->rings = set->rings.data;
    p->table = set->table.data;
    if (engine->make_rings(device, p, harmonics, err))
        return err->status;
    return engine->make_nodes(device, p, rows * ss_spline_columns(&p->spline), err);
}

ss_status ss_pattern_set_prepare(ss_pattern_set *set, ss_device *device,
                                 const ss_beam_engine *engine, const ss_beam_model *model,
                                 const ss_pattern_order *order, ss_error *err)
{
    if (!model->modes)
        return prepare_analytic(set, device, model, order, err);
    if (make_series(set, model, order, err))
        return err->status;
    ss_patterns *p = &set->patterns;
    const ss_spline spline = choose_spline(set, order);
    if (set->ready && p->wide == order->wide && memcmp(&spline, &p->spline, sizeof spline) == 0)
        return SS_OK;
    p->wide = order->wide;
    p->spline = spline;
    p->table = NULL;
    set->ready = upload_series(set, device, err) == SS_OK &&
                 (!spline.za.steps || make_table(set, device, engine, err) == SS_OK);
    return set->ready ? SS_OK : err->status;
}

void ss_pattern_set_release(ss_pattern_set *set, ss_device *device)
{
    ss_bytes_free(&set->host_series);
    ss_bytes_free(&set->surveys);
    ss_buffer_release(device, &set->series);
    ss_buffer_release(device, &set->rings);
    ss_buffer_release(device, &set->table);
}
