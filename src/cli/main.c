#include "base/memory.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/help.h"
#include "cli/manual.h"
#include "cli/signals.h"
#include "cli/tagged.h"
#include "comm/launch.h"
#include "io/tempfile.h"
#include "rankfold/rankfold.h"

#include <signal.h>

static void give_up_for_lack_of_memory(size_t bytes)
{
    fprintf(
        stderr,
        "rankfold: error: no memory for %s more; use more processes, or give each more memory\n",
        rf_units_label_bytes((double)bytes).text);
    rf_tempfile_remove_all();
    rf_launch_abort();
}

static bool flush_results(rf_error *error)
{
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           rf_fail_system(error, "standard output", "write");
}

/* The exit status of a program that has printed its help or the like. */
static int finish_printing(void)
{
    rf_error error;

    if (flush_results(&error)) {
        return RF_OK;
    }
    rf_console_print_error(error.message);
    return RF_FAILED;
}

static bool run_together(const rf_comm *comm, const rf_command *command,
                         const rf_arguments *arguments, rf_error *error)
{
    bool is_root = rf_comm_is_root(comm);
    rf_console console;

    rf_console_start(&console, rf_argument(arguments, "quiet") != NULL);
    rf_call call = {
        {comm, is_root ? &console.log : NULL}, arguments, is_root ? stdout : NULL, rf_commands};
    bool ok = rf_tagged_run(command, &call, error);
    rf_error fault;
    bool is_written = flush_results(ok ? error : &fault);

    rf_console_finish(&console);
    return ok && rf_comm_follow_root(comm, is_written, error);
}

/* Even wrong usage is reported under MPI, or the launcher may kill the process that says why. */
static int run_command(const char *name, const char *const *words, size_t word_count)
{
    rf_error error = {0};
    rf_error launch_error = {0};
    rf_arguments arguments = {0};
    const rf_command *command = rf_command_find(rf_commands, name, &error);
    bool ok = command && rf_arguments_parse(&arguments, command, words, word_count, &error);
    bool is_alone = command && command->never_starts_mpi;

    if (!is_alone) {
        rf_signals_catch();
    }
    rf_comm *comm = is_alone ? rf_comm_create_single() : rf_launch_start(&launch_error);

    if (!comm) {
        error = launch_error;
        ok = false;
        if (rf_launch_is_root()) {
            rf_console_print_error(error.message);
        }
    } else if (ok && rf_argument(&arguments, "help")) {
        if (rf_comm_is_root(comm)) {
            rf_help_print_command(command, stdout);
        }
    } else {
        ok = ok && run_together(comm, command, &arguments, &error);
        if (!ok && *error.message && rf_comm_is_root(comm)) {
            rf_console_print_error(error.message);
        }
    }
    rf_arguments_release(&arguments);
    rf_launch_finish(comm);
    return ok ? finish_printing() : (int)error.status;
}

int main(int argc, char **argv)
{
    static const char *const help_words[] = {"--help", "-h", "help", NULL};
    static const char *const version_words[] = {"--version", "-V", "version", NULL};

    rf_on_out_of_memory(give_up_for_lack_of_memory);
    rf_use_huge_pages_for_heap();

    /* If the caller ignored this, the exit status of git and sbatch would be lost. */
    signal(SIGCHLD, SIG_DFL);

    if (argc < 2) {
        rf_help_print_overview(rf_commands, stderr);
        return RF_WRONG_USAGE;
    }
    if (strcmp(argv[1], "--manual") == 0) {
        rf_manual_print(rf_commands, stdout);
        return finish_printing();
    }
    bool wants_help = rf_text_is_among(argv[1], help_words);

    if (wants_help && argc > 2) {
        return run_command(argv[2], (const char *const[]){"--help"}, 1);
    }
    if (!wants_help && !rf_text_is_among(argv[1], version_words)) {
        return run_command(argv[1], (const char *const *)argv + 2, (size_t)argc - 2);
    }
    if (rf_launch_is_root() && wants_help) {
        rf_help_print_overview(rf_commands, stdout);
    } else if (rf_launch_is_root()) {
        printf("rankfold %s\n", rankfold_version());
    }
    return finish_printing();
}
