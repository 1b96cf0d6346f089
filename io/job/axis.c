#include "io/job/axis.h"

#include "core/text.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    long double from, to, step, count; /* NaN where not given */
    bool log;
} range;

/* The decimal number that was typed, which 0.1 as a double misses in its 17th digit. */
static long double as_typed(long double number)
{
    return number == truncl(number) ? number : strtold(ss_format_real((double)number).text, NULL);
}

static ss_status read_range_member(const ss_converter *c, const ss_param *param,
                                   const config_setting_t *member, range *r)
{
    const char *const names[] = {"from", "to", "step", "count"},
                      *name = config_setting_name(member);
    long double *const fields[] = {&r->from, &r->to, &r->step, &r->count};
    for (size_t i = 0; i < SS_COUNT(names); i++)
        if (strcmp(name, names[i]) == 0) {
            if (!ss_setting_number(member, fields[i]))
                return ss_refuse(c->err, "the range of %s: %s must be a number", param->name, name);
            *fields[i] = as_typed(*fields[i]);
            return ss_check_digits(c, param, member, *fields[i]);
        }
    if (strcmp(name, "log") != 0 || config_setting_type(member) != CONFIG_TYPE_BOOL)
        return ss_refuse(c->err,
                         "the range of %s: cannot use \"%s\"; a range has from, to, and "
                         "step or count, and may have log = true",
                         param->name, name);
    r->log = config_setting_get_bool(member);
    return SS_OK;
}

/* What is wrong with the range, or NULL. */
static const char *range_fault(const range *r)
{
    if (isnan(r->from) || isnan(r->to) || isnan(r->step) == isnan(r->count))
        return "it needs from, to, and either step or count";
    if (r->log && (isnan(r->count) || !(r->from * r->to > 0)))
        return "log needs a count, and from and to of one sign and not 0";
    if (r->step == 0 || (r->to - r->from) * r->step < 0)
        return "its step does not lead from `from` to `to`";
    if (!isnan(r->count) && (r->count != truncl(r->count) || r->count < (r->from == r->to ? 1 : 2)))
        return "count must be a whole number, and at least 2 to reach both ends";
    return NULL;
}

/* Rounded to 15 digits, so that 0.1 + 0.2 is 0.3. */
static long double range_value(const range *r, size_t index, size_t count)
{
    const long double share = count > 1 ? (long double)index / (count - 1) : 0;
    const long double value = r->log           ? r->from * powl(r->to / r->from, share)
                              : isnan(r->step) ? r->from + (r->to - r->from) * share
                                               : r->from + r->step * index;
    if (!r->log && (value == truncl(value) || fabsl(value) >= 1e14L))
        return value;
    if (!r->log && fabsl(value) < 1e-15L * fabsl(r->from))
        return 0;
    char digits[40];
    snprintf(digits, sizeof digits, "%.15Lg", value);
    return strtod(digits, NULL);
}

static ss_word format_bound(long double number)
{
    ss_word word = ss_format_real((double)number);
    if (number == truncl(number) && fabsl(number) <= (long double)INT64_MAX)
        snprintf(word.text, sizeof word.text, "%.0Lf", number);
    return word;
}

static ss_status take_values(const ss_converter *c, ss_axis *axis, long double count)
{
    const char *name = axis->setting->param->name;
    if (count < 1)
        return ss_refuse(c->err, "the sweep over %s has no values", name);
    if (count > SS_MAX_POINTS)
        return ss_refuse(c->err, "the sweep over %s has %.4Lg points; the limit is %d", name, count,
                         SS_MAX_POINTS);
    axis->count = (size_t)count;
    axis->values = ss_pool_take(c->pool, axis->count, sizeof *axis->values, c->err);
    return axis->values ? SS_OK : c->err->status;
}

static ss_status read_range(const ss_converter *c, const config_setting_t *group, ss_axis *axis)
{
    const ss_param *param = axis->setting->param;
    range r = {NAN, NAN, NAN, NAN, false};
    for (int i = 0; i < config_setting_length(group); i++)
        if (read_range_member(c, param, config_setting_get_elem(group, i), &r))
            return c->err->status;
    if (range_fault(&r))
        return ss_refuse(c->err, "the range of %s: %s", param->name, range_fault(&r));
    const bool stepped = isnan(r.count);
    if (take_values(c, axis, stepped ? floorl((r.to - r.from) / r.step + 1e-9L) + 1 : r.count))
        return c->err->status;
    for (size_t i = 0; i < axis->count; i++)
        if (ss_convert_number(c, param, range_value(&r, i, axis->count), &axis->values[i]))
            return c->err->status;
    axis->range = ss_pool_print(
        c->pool, c->err, "{ from = %s; to = %s; %s = %s; %s}", format_bound(r.from).text,
        format_bound(r.to).text, stepped ? "step" : "count",
        format_bound(stepped ? r.step : r.count).text, r.log ? "log = true; " : "");
    return axis->range ? SS_OK : c->err->status;
}

ss_status ss_axis_read(const ss_converter *c, const config_setting_t *setting, ss_axis *axis)
{
    if (config_setting_is_group(setting))
        return read_range(c, setting, axis);
    const bool listed = config_setting_is_list(setting);
    if (take_values(c, axis, listed ? config_setting_length(setting) : 1))
        return c->err->status;
    for (unsigned i = 0; i < axis->count; i++)
        if (ss_convert_setting(c, axis->setting->param,
                               listed ? config_setting_get_elem(setting, i) : setting,
                               &axis->values[i]))
            return c->err->status;
    return SS_OK;
}
