/* Formats numbers for people, and suggests the name that a user meant to type. */
#pragma once

#include "core/portable.h"

/* This is returned by value, so that a call can stand among the arguments of printf. */
typedef struct {
    char text[40];
} ss_short_text;

/* Returns the value as text that reads back as the same double, with no needless digits. */
ss_short_text ss_format_real(double value);

/* These return a size such as "1.5 GB", and a time such as "2 h 03 min". */
ss_short_text ss_format_bytes(double bytes);
ss_short_text ss_format_duration(double seconds);

/* Returns "" for a count of one, and "s" for any other. */
const char *ss_plural(uint64_t count);

/* Says whether the text is an ASCII letter or an underscore, followed by any more of those or
 * digits. */
bool ss_is_identifier(const char *text);

/* Replaces each control character by "?". A message may quote the user's text, whose control
 * characters must not reach a terminal. */
void ss_hide_control_characters(char *text);

/* Finds the known name that is nearest to a mistyped one. Initialise it to {.typed = ...}, offer it
 * every known name, and then read `nearest`. */
typedef struct {
    const char *typed;
    const char *nearest;
    size_t distance;
} ss_suggestion;

void ss_suggestion_offer(ss_suggestion *suggestion, const char *name);
