/* feeds.h includes this once for each precision. It sets ss_beam_real to float or double,
 * ss_beam_real_bits to the integer of that size, and ss_beam_feed to the type that holds one feed's
 * row of a Jones matrix in that precision. */

/* Gives the `width` weights of a uniform B-spline at this fraction of a step, by de Boor's
 * recurrence. Its divisions are left out, so the weights sum to (width - 1)!. The prefilter makes
 * up for that. */
SS_ALWAYS_INLINE void SS_BEAM_TYPED(ss_beam_spline_weights)(ss_beam_real fraction, int width,
                                                            ss_beam_real *weights)
{
    weights[0] = 1;
    SS_UNROLL
    for (int order = 1; order < width; order++) {
        weights[order] = fraction * weights[order - 1];
        SS_UNROLL
        for (int i = order - 1; i > 0; i--)
            weights[i] = (fraction + (ss_beam_real)(order - i)) * weights[i - 1] +
                         ((ss_beam_real)(i + 1) - fraction) * weights[i];
        weights[0] *= 1 - fraction;
    }
}

/* Returns the first node that contributes to an angle, which is given in steps of the table, and
 * gives the weights of the nodes from there on. */
SS_ALWAYS_INLINE int SS_BEAM_TYPED(ss_beam_spline_support)(double steps, int width,
                                                           ss_beam_real *weights)
{
    const int first = (int)steps;
    SS_BEAM_TYPED(ss_beam_spline_weights)((ss_beam_real)(steps - first), width, weights);
    return first;
}

/* Interpolates the table in one direction. A node holds an ss_beam_feed for each of
 * [pattern][feed], and this fills `sums` with `feeds` of them, from `first_feed` on. They are zero
 * below the horizon. The widths are the spline's own, and are arguments so that a caller can make
 * them constants. */
SS_ALWAYS_INLINE void SS_BEAM_TYPED(ss_beam_interpolate)(const ss_beam_evaluate_args *eval,
                                                         int direction, int za_width, int az_width,
                                                         int first_feed, int feeds,
                                                         ss_beam_feed *sums)
{
    const ss_beam_spline *spline = &eval->patterns.spline;
    const int node_feeds = SS_BEAM_FEEDS * eval->patterns.count,
              columns = ss_beam_spline_columns(spline);
    const double za = eval->directions.za[direction];
    for (int f = 0; f < feeds; f++)
        for (int i = 0; i < SS_BEAM_FEED_REALS; i++)
            sums[f].parts[i] = 0;
    if (!ss_beam_is_visible(za))
        return;
    ss_beam_real row_weights[SS_BEAM_MAX_SPLINE_WIDTH], column_weights[SS_BEAM_MAX_SPLINE_WIDTH];
    const int row =
        SS_BEAM_TYPED(ss_beam_spline_support)(ss_beam_za_steps(spline, za), za_width, row_weights);
    const int column = SS_BEAM_TYPED(ss_beam_spline_support)(
        ss_beam_az_steps(spline, eval->directions.az[direction]), az_width, column_weights);
    const ss_beam_feed *corner = (const ss_beam_feed *)eval->patterns.table +
                                 (row * columns + column) * node_feeds + first_feed;
    SS_UNROLL
    for (int r = 0; r < za_width; r++) {
        SS_UNROLL
        for (int c = 0; c < az_width; c++) {
            const ss_beam_feed *node = corner + (r * columns + c) * node_feeds;
            const ss_beam_real weight = row_weights[r] * column_weights[c];
            for (int f = 0; f < feeds; f++) {
                const ss_beam_feed node_feed = node[f];
                for (int i = 0; i < SS_BEAM_FEED_REALS; i++)
                    sums[f].parts[i] += weight * node_feed.parts[i];
            }
        }
    }
}

/* Returns one feed of a tile, as the sum of its element patterns times their complex weights.
 * Dipole d has the pattern dipoles[d * stride], and `weights` is [dipole][real, imaginary]. */
SS_ALWAYS_INLINE ss_beam_feed SS_BEAM_TYPED(ss_beam_sum_dipoles)(const ss_beam_feed *dipoles,
                                                                 int stride,
                                                                 const ss_beam_real *weights)
{
    ss_beam_feed times_re = {{0}}, times_im = {{0}};
    SS_UNROLL
    for (int d = 0; d < SS_BEAM_DIPOLES; d++)
        for (int i = 0; i < SS_BEAM_FEED_REALS; i++) {
            times_re.parts[i] += weights[2 * d] * dipoles[d * stride].parts[i];
            times_im.parts[i] += weights[2 * d + 1] * dipoles[d * stride].parts[i];
        }
    for (int i = 0; i < SS_BEAM_FEED_REALS; i++)
        times_re.parts[i] += i % 2 ? times_im.parts[i - 1] : -times_im.parts[i + 1];
    return times_re;
}

/* Rotates a feed's row from the basis of zenith angle and azimuth to that of the sky's east and
 * north. */
SS_ALWAYS_INLINE void SS_BEAM_TYPED(ss_beam_rotate_to_sky)(ss_beam_feed *feed,
                                                           ss_complex_f64 parallactic)
{
    const ss_beam_real cosine = parallactic.re, sine = parallactic.im;
    for (int i = 0; i < 2; i++) {
        const ss_beam_real a = feed->parts[i], b = feed->parts[i + 2];
        feed->parts[i] = -a * sine - b * cosine;
        feed->parts[i + 2] = b * sine - a * cosine;
    }
}

/* Stores one feed's row and its power, where those outputs are wanted, and returns the power.
 * `item` is an index into [tile][direction]. */
SS_ALWAYS_INLINE ss_beam_real SS_BEAM_TYPED(ss_beam_store_feed)(const ss_beam_form_args *form,
                                                                size_t item, int feed,
                                                                ss_beam_feed row)
{
    if (form->real_part)
        row.parts[1] = row.parts[3] = 0;
    const ss_beam_real *p = row.parts,
                       power = p[0] * p[0] + p[1] * p[1] + p[2] * p[2] + p[3] * p[3];
    const size_t index = SS_BEAM_FEEDS * item + (size_t)(feed ^ (int)form->iau_order);
    if (form->jones) {
        const ss_beam_feed reversed = {{p[2], p[3], p[0], p[1]}};
        ((ss_beam_feed *)form->jones)[index] = form->iau_order ? reversed : row;
    }
    if (form->power)
        ((ss_beam_real *)form->power)[index] = power;
    return power;
}

/* Returns the peak key that evaluation.h describes. An f64 power gives up its sign bit, which is
 * zero, to keep one more bit of its fraction. */
SS_ALWAYS_INLINE uint64_t SS_BEAM_TYPED(ss_beam_peak_key)(ss_beam_real power, int direction)
{
    const bool f64 = sizeof power == sizeof(double);
    const uint64_t mask = (UINT64_C(1) << ss_beam_peak_index_bits(f64)) - 1;
    ss_beam_real_bits bits;
    memcpy(&bits, &power, sizeof bits);
    const uint64_t key = bits;
    return (key << (f64 ? 1 : 32) | mask) ^ (uint32_t)direction;
}
