/* `sigsweep help` prints the usage, and each workload's reference from its tables of parameters and
 * arrays. */
#include "app/commands.h"

#include "io/job/job.h"
#include "workloads/registry.h"

#include <string.h>

static const char usage[] =
    "sigsweep runs signal simulations on GPUs or CPUs: one job file in, one HDF5 file out.\n"
    "\n"
    "  sigsweep run JOB.cfg       run or resume the job, alone or under mpirun or srun\n"
    "    -o FILE                  the result file (default: JOB.h5 in the working directory)\n"
    "    --set NAME=VALUE         override a parameter, and take it out of the sweep\n"
    "    --device auto|gpu|cpu    auto takes a GPU if there is one, and says which it took\n"
    "    --reuse OLD.h5           copy the matching points of OLD, which may be the output\n"
    "    --overwrite              start again, and replace an existing result file\n"
    "    --time-limit SECONDS     stop after this long, so that a later run can resume\n"
    "    --single-writer          let only rank 0 write to the file\n"
    "    --quiet                  print only errors and warnings on stderr\n"
    "  sigsweep plan JOB.cfg      check the job and say what it needs; takes run's options\n"
    "  sigsweep show FILE.h5      print the progress and the result table\n"
    "    --csv, --json            print every row and column of the table\n"
    "    --job                    print the job that made the file\n"
    "    -o FILE                  print into this file, unless the job reads it\n"
    "  sigsweep verify FILE.h5    re-read every unit against its checksum\n"
    "  sigsweep help [TOPIC]      list parameters and outputs; --markdown gives tables\n"
    "  sigsweep --version\n"
    "\n"
    "Exit codes: 0 complete; 1 failed while running, or damaged; 2 bad usage or input, nothing\n"
    "written; 75 stopped early, or incomplete: run the job again.\n"
    "\n"
    "Topics:\n"
    "  job        the settings that a job file has outside its workload's group\n"
    "  reduce     the group that runs your own Python function on a workload's items\n";

static void print_params(const ss_param *params, bool markdown)
{
    puts(markdown ? "| Parameter | Default | Takes | Meaning |\n|---|---|---|---|" : "Parameters:");
    for (const ss_param *p = params; p->name; p++) {
        const char *default_value = p->default_value ? p->default_value : "";
        if (markdown)
            printf("| `%s` | %s | ", p->name, default_value);
        else
            printf("  %s%s%s  (", p->name, p->default_value ? " = " : "", default_value);
        ss_param_print_domain(stdout, p);
        if (p->default_unless)
            printf("; that default applies only if the job does not set %s", p->default_unless);
        printf("%s%s%s%s\n",
               p->not_sweepable ? "; cannot be swept"
               : p->required    ? "; required"
                                : "",
               markdown ? " | " : ")\n      ", p->help, markdown ? " |" : "");
    }
}

static void print_axes(const ss_workload *workload, const ss_array *array)
{
    const int ndim = array->role == SS_ARRAY_SCALE ? 0 : ss_array_shown_ndim(array);
    for (int i = 0; i < ndim; i++)
        printf("%s%s%s", i ? ", " : "[", workload->axes[array->axes[i]], i + 1 == ndim ? "]" : "");
}

static void print_arrays(const ss_workload *workload, bool markdown)
{
    puts(markdown ? "\n| Output | Units | Meaning |\n|---|---|---|"
                  : "\nOutputs, without their first axis, `point`:");
    for (const ss_array *array = workload->arrays; array->name; array++) {
        printf("%s%s", markdown ? "| `" : "  ", array->name);
        print_axes(workload, array);
        const bool has_unit = strcmp(array->units, "1") != 0;
        if (markdown)
            printf("` | %s | %s |\n", has_unit ? array->units : "", array->long_name);
        else
            printf(": %s%s%s\n", array->long_name, has_unit ? "; in " : "",
                   has_unit ? array->units : "");
    }
}

/* Prints the text of docs/parameters.md. */
static void print_reference(void)
{
    puts("# Parameters and outputs\n\n"
         "This page is the output of `sigsweep help --markdown`. Outputs are listed without their "
         "first axis, `point`.\n\n"
         "## job\n\nA [job file](job-files.md) has these settings outside its workload's group.\n");
    print_params(ss_job_params, true);
    puts("\n## reduce\n\nThis group runs [your own function](reduce.md) on a workload's items.\n");
    print_params(ss_job_reduce_params, true);
    for (const ss_workload *const *each = ss_workloads; *each; each++) {
        const ss_workload *workload = *each;
        printf("\n## %s\n\n[%s](%s.md): %s.\n\n", workload->name, workload->name, workload->name,
               workload->summary);
        print_params(workload->params, true);
        print_arrays(workload, true);
    }
}

ss_status ss_command_help(const ss_options *options, ss_error *err)
{
    const bool markdown = options->format == SS_PRINT_MARKDOWN;
    if (!options->operand && markdown) {
        print_reference();
        return SS_OK;
    }
    if (!options->operand) {
        fputs(usage, stdout);
        for (const ss_workload *const *workload = ss_workloads; *workload; workload++)
            printf("  %-10s %s\n", (*workload)->name, (*workload)->summary);
        return SS_OK;
    }
    const ss_param *table = strcasecmp(options->operand, "job") == 0      ? ss_job_params
                            : strcasecmp(options->operand, "reduce") == 0 ? ss_job_reduce_params
                                                                          : NULL;
    if (table) {
        print_params(table, markdown);
        return SS_OK;
    }
    const ss_workload *workload = ss_workload_named(options->operand);
    if (!workload)
        return ss_refuse(err, "no help on \"%s\"; `sigsweep help` lists the topics",
                         options->operand);
    if (!markdown)
        printf("%s: %s\n\n", workload->name, workload->summary);
    print_params(workload->params, markdown);
    print_arrays(workload, markdown);
    return SS_OK;
}
