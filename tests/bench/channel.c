/* Times the channel engine, from the QAM symbols to a buffer of int16 samples.
 *
 * Usage: bench_channel cpu|gpu [--quick] */
#include "engines/channel/fader.h"
#include "engines/channel/profiles.h"
#include "engines/channel/transmitter.h"
#include "tests/bench/report.h"
#include "tests/rig.h"

#include <omp.h>
#include <stdio.h>

#define RATE_HZ 30.72e6

typedef struct {
    test_rig rig;
    ss_channel_waveform waveform;
    ss_channel_transmitter transmitter;
    ss_channel_fader fader;
    ss_channel_apply_args args;
    ss_buffer samples, sums;
    ss_error err;
} bench;

static void apply_alone(void *context)
{
    bench *b = context;
    test_require(b->rig.channel->apply(b->rig.device, &b->args, &b->err), &b->err);
}

static void whole_chain(void *context)
{
    bench *b = context;
    b->args.span.first_realization += b->args.span.realizations;
    ss_channel_span sent = b->args.span;
    sent.antennas = b->fader.layout.tx;
    test_require(ss_channel_transmit(&b->transmitter, &b->waveform, &sent, &b->args.input, &b->err),
                 &b->err);
    test_require(ss_channel_fader_filter(&b->fader, &b->args.span, &b->args.filter, &b->err),
                 &b->err);
    apply_alone(b);
}

static ss_channel_multipath tdl_a(double doppler_hz)
{
    const ss_channel_profile *profile = &ss_channel_profiles[SS_CHANNEL_TDL_A];
    ss_channel_multipath multipath = {
        .fading = ss_channel_fading_of(profile, 0, doppler_hz / RATE_HZ, 32),
        .delay_filter_taps = 16};
    multipath.fading.tx = multipath.fading.rx = 4;
    for (int path = 0; path < profile->paths; path++)
        multipath.delays[path] = profile->delays[path] * 100e-9 * RATE_HZ;
    return multipath;
}

static void measure(bench *b, const char *name, ss_channel_multipath multipath,
                    float white_phase_rad)
{
    const double samples = (double)ss_channel_span_items(&b->args.span);
    b->args.impairments =
        (ss_channel_impairments){.noise = 100, .white_phase_rad = white_phase_rad};
    test_require(ss_channel_fader_prepare(&b->fader, &multipath, &b->err), &b->err);
    bench_report(name, samples / test_median_seconds(b->rig.device, whole_chain, b), "samples");
    printf("  %.3g for applying the channel alone\n",
           samples / test_median_seconds(b->rig.device, apply_alone, b));
}

int main(int argc, char **argv)
{
    static const ss_channel_output_sums zeros;
    const test_rig rig = test_rig_open(argc > 1 ? argv[1] : "cpu", omp_get_max_threads());
    const bool quick = bench_is_quick(argc, argv);
    const int realizations = rig.device->type == SS_DEVICE_GPU ? 256 : 8;
    const ss_channel_span span = {
        .realizations = quick ? 1 : realizations, .antennas = 4, .count = quick ? 4096 : 122880};
    bench b = {.rig = rig,
               .waveform = {.levels = 2, .fft_size = 1, .scale = 500},
               .transmitter = {.device = rig.device, .engine = rig.channel},
               .fader = {.device = rig.device, .engine = rig.channel}};
    test_require(
        ss_buffer_reserve(rig.device, &b.samples, 4 * ss_channel_span_items(&span), &b.err),
        &b.err);
    test_require(ss_buffer_upload(rig.device, &b.sums, &zeros, sizeof zeros, &b.err), &b.err);
    b.args = (ss_channel_apply_args){.span = span,
                                     .realization_samples = span.count,
                                     .samples = b.samples.data,
                                     .sums = b.sums.data,
                                     .summed_end = span.count};
    puts(rig.device->kind);
    const ss_channel_fading none = {.tx = 1, .rx = 4, .paths = 1, .rays = 1, .specular = 1};
    measure(&b, "AWGN and phase noise",
            (ss_channel_multipath){.fading = none, .delay_filter_taps = 16}, 0.01f);
    measure(&b, "4 x 4 TDL-A", tdl_a(0), 0);
    measure(&b, "4 x 4 TDL-A at 300 Hz", tdl_a(300), 0);
    b.waveform =
        (ss_channel_waveform){.levels = 2, .fft_size = 2048, .cyclic_prefix = 144, .scale = 11};
    measure(&b, "4 x 4 TDL-A, OFDM", tdl_a(0), 0);
    ss_channel_transmitter_release(&b.transmitter);
    ss_channel_fader_release(&b.fader);
    ss_buffer_release(rig.device, &b.samples);
    ss_buffer_release(rig.device, &b.sums);
    rig.device->close(rig.device);
    return 0;
}
