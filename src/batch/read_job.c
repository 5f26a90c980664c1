#include "batch/read_job.h"

#include "base/memory.h"
#include "batch/allocation.h"
#include "batch/index.h"
#include "batch/read_step.h"
#include "io/file_buffer.h"
#include "io/path.h"

/* libyaml takes quadratic time over deep nesting, so a wrong file must be refused early. */
enum { LONGEST_JOB_FILE = 1 << 20 };

const rf_option rf_job_options[] = {
    {"inputs", "PATTERN", "the runs, instead of the file's; quote it, and repeat it for more",
     .may_repeat = true},
    {"output", "DIR", "the output directory, instead of the file's", 'o'},
    {NULL},
};

static bool load_text(const char *path, rf_buffer *text, rf_error *error)
{
    rf_file_buffer content = {0};
    bool ok = rf_file_buffer_load_start(&content, path, LONGEST_JOB_FILE, error);

    if (ok && content.bytes.length >= LONGEST_JOB_FILE) {
        ok = rf_fail_usage(error, "%s: a job file is under 1 MiB; use patterns for long lists",
                           path);
    }
    ok = ok && rf_file_buffer_load_text(&content, path, error);
    if (ok) {
        rf_buffer_append(text, content.bytes.start, content.bytes.length);
    }
    rf_file_buffer_release(&content);
    return ok;
}

static bool read_patterns(rf_document *document, rf_yaml root, const char *key, rf_words *patterns)
{
    rf_yaml list = rf_yaml_get(document, root, key);

    for (size_t i = 0; i < rf_yaml_item_count(list); i++) {
        const char *text = rf_yaml_text(document, rf_yaml_item(document, list, i), key);

        if (!text) {
            return false;
        }
        rf_words_take(patterns, rf_text_copy(text));
    }
    return true;
}

static bool read_output(rf_document *document, rf_yaml root, rf_job *job)
{
    rf_yaml node = rf_yaml_get(document, root, "output");
    const char *text = node ? rf_yaml_text(document, node, "output") : NULL;

    if (rf_job_has_placeholder(text)) {
        return rf_document_fail(document, rf_yaml_line(node),
                                "a job has one output directory; put {run} in its steps' outputs");
    }
    job->output = text ? rf_job_adopt(job, rf_path_from(job->directory, text)) : NULL;
    return text || !node;
}

static bool read_steps(rf_document *document, rf_yaml list, const rf_command *const *commands,
                       bool is_final, rf_job *job)
{
    for (size_t i = 0; i < rf_yaml_item_count(list); i++) {
        if (!rf_read_step(document, rf_yaml_item(document, list, i), commands, is_final, job)) {
            return false;
        }
    }
    return true;
}

static bool read_slurm_option(rf_document *document, rf_yaml node, const rf_option *option,
                              rf_job *job)
{
    size_t count = option->may_repeat ? rf_yaml_item_count(node) : node != NULL;

    for (size_t i = 0; i < count; i++) {
        rf_yaml item = option->may_repeat ? rf_yaml_item(document, node, i) : node;
        const char *text = rf_yaml_text(document, item, option->name);

        if (!text) {
            return false;
        }
        if (!rf_allocation_check_setting((rf_setting){option->name, text}, document->error)) {
            return rf_document_place_error(document, rf_yaml_line(item));
        }
        if (strcmp(option->name, "like") == 0) {
            job->like = rf_job_keep(job, text);
        }
        rf_metadata_add(&job->slurm, option->name,
                        option->role == RF_VALUE_INPUT_PATH
                            ? rf_job_adopt(job, rf_path_from(job->directory, text))
                            : rf_job_keep(job, text));
    }
    return true;
}

static bool read_slurm(rf_document *document, rf_yaml section, rf_job *job)
{
    const char **keys = NULL;
    size_t capacity = 0;
    size_t count = 0;

    for (; rf_slurm_options[count].name; count++) {
        RF_RESERVE(keys, capacity, count + 1);
        keys[count] = rf_slurm_options[count].name;
    }
    bool ok = rf_yaml_check_keys(document, section, "slurm", keys, count);

    for (size_t i = 0; ok && i < count; i++) {
        ok = read_slurm_option(document, rf_yaml_get(document, section, keys[i]),
                               &rf_slurm_options[i], job);
    }
    free(keys);
    return ok;
}

static bool read_sections(rf_document *document, rf_yaml root, const rf_command *const *commands,
                          rf_job *job)
{
    static const char *const keys[] = {"inputs", "exclude", "output", "steps",
                                       "index",  "finally", "slurm"};

    if (!rf_yaml_check_keys(document, root, "a job file", keys, RF_COUNT_OF(keys)) ||
        !read_patterns(document, root, "inputs", &job->inputs) ||
        !read_patterns(document, root, "exclude", &job->excludes) ||
        !read_output(document, root, job) ||
        !read_steps(document, rf_yaml_get(document, root, "steps"), commands, false, job)) {
        return false;
    }
    rf_yaml index = rf_yaml_get(document, root, "index");
    bool has_index = true;

    if (index && !rf_yaml_switch(document, index, "index", &has_index)) {
        return false;
    }
    job->run_step_count = job->step_count;
    if (has_index) {
        rf_index_add_step(job);
    }
    return read_steps(document, rf_yaml_get(document, root, "finally"), commands, true, job) &&
           read_slurm(document, rf_yaml_get(document, root, "slurm"), job);
}

static void name_job(rf_job *job, const char *path)
{
    const char *name = rf_path_base(path);
    const char *dot = strrchr(name, '.');

    job->path = rf_job_keep(job, path);
    job->name = rf_strings_keep(&job->strings,
                                dot && dot > name ? rf_span_between(name, dot) : rf_span_of(name));
    job->directory = rf_job_adopt(job, rf_path_directory(path));
    job->input_directory = job->directory;
}

static void apply_overrides(const rf_arguments *arguments, rf_job *job)
{
    const char *output = rf_argument(arguments, "output");

    if (output) {
        job->output = rf_job_adopt(job, rf_path_from(".", output));
    }
    if (rf_argument(arguments, "inputs")) {
        rf_words_release(&job->inputs);
        job->input_directory = ".";
    }
    for (size_t i = 0; i < arguments->options.count; i++) {
        if (strcmp(arguments->options.items[i].key, "inputs") == 0) {
            rf_words_take(&job->inputs, rf_text_copy(arguments->options.items[i].value));
        }
    }
}

static bool check_complete(const rf_job *job, rf_error *error)
{
    const char *missing = job->inputs.count == 0 ? "inputs: [runs/*]"
                          : !job->output         ? "output: out"
                          : job->step_count == 0 ? "steps: [summarize: {output: \"{run}.h5\"}]"
                                                 : NULL;

    return !missing || rf_fail_usage(error, "%s: has no %.*s; add a line such as '%s'", job->path,
                                     (int)strcspn(missing, ":"), missing, missing);
}

static bool parse(const rf_call *call, rf_span text, rf_job *job, rf_error *error)
{
    rf_document document;
    rf_yaml root = rf_document_parse(&document, job->path, text, error);
    bool ok = root && read_sections(&document, root, call->commands, job);

    rf_document_release(&document);
    apply_overrides(call->arguments, job);
    return ok && check_complete(job, error);
}

bool rf_job_read(const rf_call *call, rf_job *job, rf_error *error)
{
    const rf_comm *comm = call->context.comm;
    rf_buffer text = {0};

    if (call->arguments->operand_count > 1) {
        return rf_fail_usage(error, "give one job file; a pattern after --inputs needs quotes");
    }
    name_job(job, call->arguments->operands[0]);
    bool ok = !rf_comm_is_root(comm) || load_text(job->path, &text, error);

    /* Not an agreement: a stop is for the runner to report. */
    ok = rf_comm_follow_root(comm, ok, error);
    if (ok) {
        rf_comm_broadcast_buffer(comm, 0, &text);
        ok = parse(call, rf_span_of(rf_buffer_text(&text)), job, error);
    }
    rf_buffer_release(&text);
    return ok;
}
