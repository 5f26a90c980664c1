#include "cli/manual.h"

#include "formats/format.h"

#include <stdlib.h>

static void print_text(const char *text, FILE *out)
{
    for (const char *at = text; *at; at++) {
        /* Otherwise a leading dot or quote would start a request. */
        if (at == text || at[-1] == '\n') {
            fputs("\\&", out);
        }
        if (*at == '-' || *at == '\\') {
            fputs(*at == '-' ? "\\-" : "\\e", out);
        } else {
            fputc(*at, out);
        }
    }
}

static void print_line(const char *before, const char *text, const char *after, FILE *out)
{
    fputs(before, out);
    print_text(text, out);
    fputs(after, out);
}

static void print_option(const rf_option *option, FILE *out)
{
    fputs(".TP\n\\fB", out);
    if (option->letter) {
        fprintf(out, "\\-%c, ", option->letter);
    }
    print_line("\\-\\-", option->name, "\\fR", out);
    print_line(" \\fI", option->value ? option->value : "", "\\fR\n", out);
    print_line("", option->help, "\n", out);
}

/* Lists that the help lays out itself. */
static void print_more_help(const rf_command *command, FILE *out)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = command->print_more_help ? open_memstream(&text, &length) : NULL;

    if (stream) {
        command->print_more_help(stream);
        fclose(stream);
        print_line(".PP\n.nf\n", text, ".fi\n", out);
    }
    free(text);
}

static void print_options(const rf_command *command, bool is_rare, FILE *out)
{
    for (const rf_option *const *group = command->option_groups; *group; group++) {
        for (const rf_option *option = *group; option->name; option++) {
            if (option->is_rare == is_rare) {
                print_option(option, out);
            }
        }
    }
}

static void print_command(const rf_command *command, FILE *out)
{
    print_line(".SS rankfold ", command->name, " ", out);
    print_line("", command->operands, "\n", out);
    print_line("", command->summary, ".\n", out);
    print_text(command->details ? command->details : "", out);
    print_options(command, false, out);
    print_options(command, true, out);
    print_more_help(command, out);
    print_line(".PP\n.EX\n", command->examples, ".EE\n", out);
}

void rf_manual_print(const rf_command *const *commands, FILE *out)
{
    fputs(".TH RANKFOLD 1 \"\" \"rankfold " RANKFOLD_VERSION "\"\n"
          ".SH NAME\nrankfold \\- parallel analysis of per-rank profiles and traces\n"
          ".SH SYNOPSIS\n.B rankfold\n.I COMMAND\n[OPTION]... [INPUT]...\n"
          ".SH DESCRIPTION\nAn INPUT is a directory, a file or a summary, and its format is found "
          "from names\n"
          "and content. The same line works alone, under mpirun and under srun.\n"
          ".SH COMMANDS\n",
          out);
    for (; *commands; commands++) {
        print_command(*commands, out);
    }
    fputs(".SH FORMATS\n", out);
    for (const rf_format *const *format = rf_formats; *format; format++) {
        print_line(".TP\n.B ", (*format)->name, "\n", out);
        print_line("", (*format)->description, "\n", out);
    }
    fputs(".SH EXIT STATUS\n0 done, perhaps with warnings; 1 failed; 2 wrong usage; 3 a comparison "
          "found a\n"
          "regression; 75 stopped by a signal, so run it again.\n"
          ".SH SEE ALSO\nThe full manual is in share/doc/rankfold, and examples are in "
          "share/rankfold.\n",
          out);
}
