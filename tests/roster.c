/* The workload `roster`, with which the tests try arrays of text and warnings about a point. Every
 * name is its item's number. An even number follows as many x as make the name `width` bytes long.
 */
#include "core/workload.h"

#include <stdio.h>
#include <string.h>

enum { MOST_WIDTH = 20, UNIT_MEMBERS = 2 };

typedef struct {
    int64_t members, teams, width, complaint;
    bool store;
} parameters;

#define COUNT(member, usual, least, most)                                                          \
    {.name = #member,                                                                              \
     .offset = offsetof(parameters, member),                                                       \
     .type = SS_PARAM_INTEGER,                                                                     \
     .default_value = (usual),                                                                     \
     .min = (least),                                                                               \
     .max = (most),                                                                                \
     .help = #member}

static const ss_param param_table[] = {COUNT(members, "5", 1, 10),
                                       COUNT(teams, "3", 1, 10),
                                       COUNT(width, "0", 0, MOST_WIDTH),
                                       COUNT(complaint, "0", 0, 1e6),
                                       {.name = "store",
                                        .offset = offsetof(parameters, store),
                                        .type = SS_PARAM_BOOL,
                                        .default_value = "true",
                                        .not_sweepable = true,
                                        .help = "store"},
                                       {0}};

enum { TEAM, MEMBER, LINE, TEAM_BYTE, MEMBER_BYTE, LINE_BYTE };
static const char *const axes[] = {"team",        "member",    "line", "team_byte",
                                   "member_byte", "line_byte", NULL};

#define ARRAY(label, its_role, its_type, count, ...)                                               \
    {.name = (label),                                                                              \
     .role = (its_role),                                                                           \
     .type = (its_type),                                                                           \
     .ndim = (count),                                                                              \
     .axes = {__VA_ARGS__},                                                                        \
     .units = "1",                                                                                 \
     .long_name = (label)}

enum { NUMBER, MEMBER_NAME, TEAM_NAME, MOTTO, RANK, IS_ODD };
static const ss_array arrays[] = {
    [NUMBER] = ARRAY("number", SS_ARRAY_HYPERSLABS, SS_TYPE_F64, 1, MEMBER),
    [MEMBER_NAME] = ARRAY("member_name", SS_ARRAY_HYPERSLABS, SS_TYPE_TEXT, 2, MEMBER, MEMBER_BYTE),
    [TEAM_NAME] = ARRAY("team_name", SS_ARRAY_SUMMARY, SS_TYPE_TEXT, 2, TEAM, TEAM_BYTE),
    [MOTTO] = ARRAY("motto", SS_ARRAY_SUMMARY, SS_TYPE_TEXT, 2, LINE, LINE_BYTE),
    [RANK] = ARRAY("rank", SS_ARRAY_SUMMARY, SS_TYPE_I32, 1, TEAM),
    [IS_ODD] = ARRAY("is_odd", SS_ARRAY_SUMMARY, SS_TYPE_FLAG, 1, TEAM),
    {0}};

static const char motto[] = "=caf\xc3\xa9";

typedef struct {
    parameters p;
    ss_device *device;
    ss_buffer buffer;
} roster;

static ss_status select_point(void *state, const void *params, uint64_t seed, ss_point_shape *shape,
                              ss_error *err)
{
    (void)seed, (void)err;
    const parameters *p = params;
    ((roster *)state)->p = *p;
    *shape = (ss_point_shape){
        .lengths = {p->teams, p->members, 2, p->width, p->width, p->width ? strlen(motto) : 0},
        .unit_shape = {[TEAM] = 1, [MEMBER] = UNIT_MEMBERS},
        .omitted = {[NUMBER] = !p->store, [MEMBER_NAME] = !p->store},
        .partial_bytes = sizeof(uint64_t)};
    return SS_OK;
}

static void warn(const void *state, ss_warning_sink sink)
{
    const parameters *p = &((const roster *)state)->p;
    if (p->complaint)
        ss_warn(sink, "complaint\033%d", (int)p->complaint);
}

static double memory_bytes(const void *state, const ss_device_budget *budget)
{
    (void)state, (void)budget;
    return MOST_WIDTH;
}

/* Writes an item's name into zeroed memory. */
static void spell(const parameters *p, uint64_t item, char name[MOST_WIDTH])
{
    const int64_t letters = item % 2 ? 0 : ss_max(0, p->width - 1);
    memset(name, 'x', letters);
    name[letters] = (char)('0' + item);
}

static ss_status send(roster *r, ss_sink *sink, int array, const void *items, uint64_t count,
                      ss_error *err)
{
    const size_t bytes = count * ss_type_size(arrays[array].type);
    if (bytes == 0)
        return SS_OK;
    return ss_buffer_upload(r->device, &r->buffer, items, bytes, err)
               ? err->status
               : sink->write(sink, array, r->buffer.data, count, err);
}

static ss_status run_unit(void *state, ss_device *device, const ss_box *unit, void *partial,
                          ss_sink *sink, ss_error *err)
{
    (void)partial;
    roster *r = state;
    r->device = device;
    for (uint64_t i = 0; r->p.store && unit->start[TEAM] == 0 && i < unit->count[MEMBER]; i++) {
        const double number = (double)(unit->start[MEMBER] + i);
        char name[MOST_WIDTH] = "";
        spell(&r->p, unit->start[MEMBER] + i, name);
        if (send(r, sink, NUMBER, &number, 1, err) ||
            send(r, sink, MEMBER_NAME, name, r->p.width, err))
            return err->status;
    }
    return SS_OK;
}

static ss_status finish(void *state, ss_device *device, const void *partials,
                        ss_summaries *summaries, ss_error *err)
{
    (void)device, (void)partials, (void)err;
    const parameters *p = &((const roster *)state)->p;
    for (int64_t team = 0; team < p->teams; team++) {
        char name[MOST_WIDTH] = "";
        spell(p, team, name);
        ss_summary_set_text(summaries, TEAM_NAME, team, name, sizeof name);
        ss_summary_set_integer(summaries, RANK, team, team);
        ss_summary_set_flag(summaries, IS_ODD, team, team % 2);
    }
    ss_summary_set_text(summaries, MOTTO, 0, motto, sizeof motto);
    ss_summary_set_text(summaries, MOTTO, 1, motto, 2);
    return SS_OK;
}

static void release(void *state)
{
    roster *r = state;
    ss_buffer_release(r->device, &r->buffer);
}

const ss_workload ss_roster_workload = {.name = "roster",
                                        .summary = "names of teams and of their members",
                                        .params = param_table,
                                        .params_size = sizeof(parameters),
                                        .axes = axes,
                                        .arrays = arrays,
                                        .memory_params = "members",
                                        .item_axis = "member",
                                        .state_size = sizeof(roster),
                                        .release = release,
                                        .select = select_point,
                                        .warn = warn,
                                        .memory_bytes = memory_bytes,
                                        .run_unit = run_unit,
                                        .finish = finish};
