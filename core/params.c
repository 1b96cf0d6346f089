#include "core/params.h"

#include <math.h>
#include <string.h>

bool ss_param_is_list(const ss_param *param)
{
    return param->type == SS_PARAM_INTEGERS || param->type == SS_PARAM_REALS ||
           param->type == SS_PARAM_SET;
}

const char *ss_param_input(const ss_param *param, const ss_param_value *value)
{
    return !value->present                    ? NULL
           : param->type == SS_PARAM_INPUT    ? value->text
           : param->type == SS_PARAM_ROWS     ? value->rows.path
           : param->type == SS_PARAM_FUNCTION ? value->function.path
                                              : NULL;
}

const ss_param *ss_param_named(const ss_param *table, const char *name)
{
    while (table->name && strcmp(table->name, name) != 0)
        table++;
    return table->name ? table : NULL;
}

ss_status ss_param_check_rules(const ss_param_rule *rules, size_t count, ss_error *err)
{
    for (size_t i = 0; i < count; i++)
        if (rules[i].broken)
            return ss_refuse_parameter(err, rules[i].name, "%s %s", rules[i].name, rules[i].text);
    return SS_OK;
}

void ss_param_store(const ss_param *param, const ss_param_value *value, void *fields)
{
    void *field = (char *)fields + param->offset;
    if (param->is_argument) {
        *(ss_param_value *)field = *value;
        return;
    }
    switch (param->type) {
    case SS_PARAM_BOOL:
    case SS_PARAM_GROUP:
        *(bool *)field = value->present && value->integer;
        break;
    case SS_PARAM_INTEGER:
        *(int64_t *)field = value->present ? value->integer : 0;
        break;
    case SS_PARAM_REAL:
        *(double *)field = value->present ? value->real : NAN;
        break;
    case SS_PARAM_CHOICE:
        *(int *)field = value->present ? (int)value->integer : -1;
        break;
    case SS_PARAM_TEXT:
    case SS_PARAM_INPUT:
        *(const char **)field = value->present ? value->text : NULL;
        break;
    case SS_PARAM_FUNCTION:
        *(ss_param_function *)field = value->present ? value->function : (ss_param_function){0};
        break;
    case SS_PARAM_ROWS:
        *(ss_param_rows *)field = value->present ? value->rows : (ss_param_rows){0};
        break;
    default:
        *(ss_param_list *)field = value->present ? value->list : (ss_param_list){0};
    }
}
