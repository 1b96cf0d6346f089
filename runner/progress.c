#include "runner/progress.h"

#include "core/clock.h"
#include "core/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { NEWS_BYTES = 128 };

static const char clear_line[] = "\r\033[K";

/* Returns the time until the next update. In a log, lines start 2 s apart, and spread out to one a
 * minute. */
static double pause_s(const ss_progress *progress, double elapsed_s)
{
    return progress->terminal ? 0.1 : fmin(60, fmax(2, elapsed_s / 2));
}

static double share_done(const ss_progress *progress)
{
    return progress->points ? (double)progress->points_done / (double)progress->points
                            : (double)progress->done / (double)progress->total;
}

/* Prints a line with one call, so that the lines of other ranks cannot break into it. */
static void print_line(const ss_progress *progress, const char *lead, const char *news)
{
    const char *end = progress->terminal ? "" : "\n";
    const int percent = (int)(100 * share_done(progress));
    if (progress->points)
        fprintf(stderr, "%s%3d%%  %" PRIu64 "/%" PRIu64 " points  %" PRIu64 " units  %s%s", lead,
                percent, progress->points_done, progress->points, progress->done, news, end);
    else
        fprintf(stderr, "%s%3d%%  %" PRIu64 "/%" PRIu64 " units  %s%s", lead, percent,
                progress->done, progress->total, news, end);
}

ss_progress ss_progress_start(uint64_t total, uint64_t done, bool quiet)
{
    ss_progress progress = {.quiet = quiet,
                            .terminal = isatty(STDERR_FILENO),
                            .total = total,
                            .done = done,
                            .done_before = done,
                            .start_s = ss_clock()};
    progress.next_s = pause_s(&progress, 0);
    return progress;
}

static void describe_outlook(const ss_progress *progress, double rate, char news[NEWS_BYTES])
{
    if (progress->min_errors)
        snprintf(news, NEWS_BYTES, "%.3g/s  point %" PRIu64 ": %" PRIu64 "/%" PRIu64 " errors",
                 rate, progress->point, progress->errors, progress->min_errors);
    else if (progress->points)
        snprintf(news, NEWS_BYTES, "%.3g/s", rate);
    else
        snprintf(news, NEWS_BYTES, "%.3g/s  %s left", rate,
                 ss_format_duration((double)(progress->total - progress->done) / rate).text);
}

void ss_progress_add(ss_progress *progress, uint64_t units)
{
    enum { BAR = 20 };
    progress->done += units;
    const double elapsed_s = ss_clock() - progress->start_s;
    if (units > 0)
        progress->heard_s = elapsed_s;
    if (progress->quiet || units == 0 || elapsed_s < progress->next_s)
        return;
    progress->next_s = elapsed_s + pause_s(progress, elapsed_s);
    const double rate = (double)(progress->done - progress->done_before) / elapsed_s;
    char bar[BAR + 16] = "";
    if (progress->terminal)
        snprintf(bar, sizeof bar, "%s[%-*.*s] ", clear_line, BAR, (int)(share_done(progress) * BAR),
                 "####################");
    char news[NEWS_BYTES];
    describe_outlook(progress, rate, news);
    print_line(progress, bar, news);
}

bool ss_progress_is_stale(const ss_progress *progress)
{
    const double elapsed_s = ss_clock() - progress->start_s;
    return !progress->quiet &&
           elapsed_s - progress->heard_s > fmax(5, pause_s(progress, progress->heard_s));
}

void ss_progress_show_life(ss_progress *progress, int rank, double busy_s)
{
    progress->heard_s = ss_clock() - progress->start_s;
    char news[NEWS_BYTES];
    snprintf(news, sizeof news, "still running: rank %d has been on a unit for %s", rank,
             ss_format_duration(busy_s).text);
    print_line(progress, progress->terminal ? clear_line : "", news);
}

void ss_progress_end(const ss_progress *progress, bool complete)
{
    const double elapsed_s = ss_clock() - progress->start_s;
    const uint64_t units =
        (progress->points ? progress->done : progress->total) - progress->done_before;
    char discarded[NEWS_BYTES] = "";
    if (progress->discarded)
        snprintf(discarded, sizeof discarded, ", and %" PRIu64 " more that no point needed",
                 progress->discarded);
    if (!progress->quiet && progress->terminal)
        fputs(clear_line, stderr);
    if (!progress->quiet && complete)
        fprintf(stderr, "100%%  %" PRIu64 " unit%s in %s%s\n", units, ss_plural(units),
                ss_format_duration(elapsed_s).text, discarded);
}
