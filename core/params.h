/* Each parameter is declared once, as a row of a table. Parsing, range checks, help, the reference
 * and the stored job all come from that table. */
#pragma once

#include "core/error.h"

#include <stdio.h>

typedef struct {
    const double *items;
    size_t count;
} ss_param_list;

/* Rows of numbers from the job file, or else the path of a CSV file that holds them. */
typedef struct {
    ss_param_list numbers;
    size_t width; /* The length of a row, or 0 if there are no rows. */
    const char *path;
} ss_param_rows;

/* A function in a user's file, which a job writes as "PATH:NAME". */
typedef struct {
    const char *path; /* The absolute path of the file. */
    const char *name;
} ss_param_function;

/* The comment on each type gives the C type of the field that it fills, and after the semicolon
 * what that field holds if the parameter has no value. */
typedef enum {
    SS_PARAM_BOOL,     /* bool */
    SS_PARAM_INTEGER,  /* int64_t; 0 */
    SS_PARAM_REAL,     /* double; NaN */
    SS_PARAM_CHOICE,   /* int: the position in `choices`; -1 */
    SS_PARAM_TEXT,     /* const char *; NULL */
    SS_PARAM_INPUT,    /* const char *: the absolute path of a file to read; NULL */
    SS_PARAM_INTEGERS, /* ss_param_list; empty */
    SS_PARAM_REALS,    /* ss_param_list; empty */
    SS_PARAM_SET,      /* ss_param_list, sorted and distinct, from a list or text such as "1-7,9" */
    SS_PARAM_ROWS,     /* ss_param_rows, from a list, a list of lists or a path; empty */
    SS_PARAM_FUNCTION, /* ss_param_function; two NULLs */
    SS_PARAM_GROUP     /* bool: whether the group is there. Its members are named "group.member" */
} ss_param_type;

/* One row of a table of parameters. The table ends with a row that has no name. */
typedef struct {
    const char *name;
    ss_param_type type;
    size_t offset;                /* The offset of its field in the table's struct. */
    const char *default_value;    /* The default, written as for --set, or NULL for none. */
    const char *default_variable; /* An environment variable that holds the default, or NULL. */
    /* The default does not apply to a job that sets the parameter of this name. It may be NULL. */
    const char *default_unless;
    /* The offset of a bool that says whether the job itself sets the parameter, for a rule that
     * must tell the default from an equal value. It is 0 if there is no such field. */
    size_t given_offset;
    /* The offset of a pointer to the ss_input_array that a caller of the library gives in place of
     * a value. It is 0 if the parameter takes no array. */
    size_t array_offset;
    double min, max;            /* The range of a number, or of each number in a list. */
    bool exclusive;             /* The ends of that range are themselves not allowed. */
    bool integers_only;         /* The numbers in its rows must be integers. */
    bool required;              /* It has no default, and a job must set it. */
    const char *const *choices; /* The names that a choice can take, followed by NULL. */
    bool not_sweepable;         /* It cannot be swept, because it decides which arrays exist. */
    const char *unit;           /* The unit of its numbers, or NULL for none. */
    const char *help; /* It must stand alone, because the result file stores it as a label. */
    /* Advice that is added when a number is out of range, often about its unit. */
    const char *hint;
    /* The parameter is an argument of a user's function. Its type follows from how the job writes
     * its value, and its field is a whole ss_param_value. */
    bool is_argument;
} ss_param;

/* Gives a macro's number as the text of a `default_value`. */
#define SS_PARAM_DEFAULT(macro) SS_PARAM_QUOTE(macro)
#define SS_PARAM_QUOTE(number) #number

/* The value of one parameter. Its type says which member of the union is used. */
typedef struct {
    bool present;
    bool single; /* This list was written as one bare number. */
    union {
        int64_t integer; /* This also holds a bool, a choice and a group. */
        double real;
        const char *text;
        ss_param_list list;
        ss_param_rows rows;
        ss_param_function function;
    };
} ss_param_value;

bool ss_param_is_list(const ss_param *param);

/* Returns the path of the file that the value names, or NULL if it names none. */
const char *ss_param_input(const ss_param *param, const ss_param_value *value);

/* Returns the row of this name in a table, or NULL if there is none. */
const ss_param *ss_param_named(const ss_param *table, const char *name);

/* Refuses a number outside the parameter's range. */
ss_status ss_param_check_range(const ss_param *param, double number, ss_error *err);

/* A rule that a combination of parameters can break. Its message is the parameter's name followed
 * by the text. */
typedef struct {
    bool broken;
    const char *name, *text;
} ss_param_rule;

/* Refuses the job with the message of the first rule that is broken. */
ss_status ss_param_check_rules(const ss_param_rule *rules, size_t count, ss_error *err);

/* Puts the value into the parameter's field of the struct `fields`. */
void ss_param_store(const ss_param *param, const ss_param_value *value, void *fields);

/* Prints the value in job-file syntax, so that it reads back as the same value. */
void ss_param_print_value(FILE *out, const ss_param *param, const ss_param_value *value);

/* Prints which values the parameter takes, such as "integer, 1 to 1000". */
void ss_param_print_domain(FILE *out, const ss_param *param);
