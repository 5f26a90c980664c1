#include "cli/help.h"

#include "formats/format.h"

static void print_examples(const char *examples, FILE *out)
{
    fputs("\nExamples:\n", out);
    for (rf_span rest = rf_span_of(examples), line; rf_span_next_line(&rest, &line);) {
        fprintf(out, "  %.*s\n", (int)line.length, line.start);
    }
}

void rf_help_print_overview(const rf_command *const *commands, FILE *out)
{
    fputs(
        "Usage: rankfold COMMAND [OPTION]... [INPUT]...\n\n"
        "Analyses the per-rank profiles and traces of a parallel run. An INPUT is a directory, a\n"
        "file or a summary. The same line works alone, under mpirun and under srun.\n\n"
        "Commands:\n",
        out);
    for (; *commands; commands++) {
        fprintf(out, "  %-12s %s\n", (*commands)->name, (*commands)->summary);
    }
    fputs("\nFormats (r: for --from, w: for --to):\n", out);
    for (const rf_format *const *format = rf_formats; *format; format++) {
        fprintf(out, "  %-13s %c%c  %s\n", (*format)->name, rf_format_can_read(*format) ? 'r' : ' ',
                rf_format_can_write(*format) ? 'w' : ' ', (*format)->description);
    }
    print_examples("mpirun -n 8 rankfold summarize run/ -o run.h5\n"
                   "rankfold show run.h5 --view tree\n"
                   "rankfold summarize --help\n",
                   out);
}

static void print_option(const rf_option *option, FILE *out)
{
    rf_buffer usage = {0};

    if (option->letter) {
        rf_buffer_print(&usage, "-%c, ", option->letter);
    }
    rf_buffer_print(&usage, "--%s %s", option->name, option->value ? option->value : "");
    fprintf(out, "  %-22s %s\n", rf_buffer_text(&usage), option->help);
    rf_buffer_release(&usage);
}

/* Prints the common or the rare options, with the heading only if there are any. */
static void print_options(const rf_command *command, bool is_rare, const char *heading, FILE *out)
{
    for (const rf_option *const *group = command->option_groups; *group; group++) {
        for (const rf_option *option = *group; option->name; option++) {
            if (option->is_rare == is_rare) {
                fputs(heading, out);
                heading = "";
                print_option(option, out);
            }
        }
    }
}

void rf_help_print_command(const rf_command *command, FILE *out)
{
    fprintf(out, "Usage: rankfold %s [OPTION]... %s\n\nrankfold %s: %s.\n%s", command->name,
            command->operands, command->name, command->summary,
            command->details ? command->details : "");
    print_options(command, false, "\nOptions:\n", out);
    print_options(command, true, "\nLess common options:\n", out);
    if (command->print_more_help) {
        command->print_more_help(out);
    }
    print_examples(command->examples, out);
}
