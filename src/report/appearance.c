#include "report/appearance.h"

#include "io/path.h"

#include <ctype.h>

enum { LONGEST_WHOLE_NAME = 36 };

static bool starts_with_any(rf_span text, const char *const *prefixes)
{
    while (*prefixes && !rf_span_starts_with(text, *prefixes)) {
        prefixes++;
    }
    return *prefixes != NULL;
}

static bool is_in_any(const char *groups, const char *const *wanted)
{
    rf_span rest = rf_span_of(groups);
    rf_span group;

    while (rf_span_next_field(&rest, "|", &group)) {
        if (starts_with_any(rf_span_trim(group), wanted)) {
            return true;
        }
    }
    return false;
}

rf_family rf_appearance_family_of(const rf_region *region)
{
    static const struct {
        rf_family family;
        const char *names[9];
        const char *groups[8];
        const char *modules[6];
    } signs[] = {
        {RF_FAMILY_MPI,
         {"MPI_", "MPI ", "PMPI_", "mpi_", "ompi_"},
         {"MPI"},
         {"libmpi", "libopen-pal", "mca_"}},
        {RF_FAMILY_THREADS,
         {"!$omp", "OpenMP_", "GOMP_", "__kmp", "pthread_", "cuda", "hip"},
         {"OpenMP", "OPENMP", "TAU_OPENMP", "OMP", "PTHREAD", "CUDA", "HIP"},
         {"libgomp", "libomp", "libiomp", "libpthread", "libcuda"}},
        {RF_FAMILY_SYSTEM,
         {NULL},
         {"TAU_IO", "TAU_READ", "TAU_WRITE", "IO"},
         {"[kernel", "vmlinux", "no-vmlinux", "libc.", "libc-"}},
    };

    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++) {
        if (starts_with_any(rf_span_of(region->name), signs[i].names) ||
            is_in_any(region->group, signs[i].groups) ||
            starts_with_any(rf_span_of(rf_path_base(region->module)), signs[i].modules)) {
            return signs[i].family;
        }
    }
    return RF_FAMILY_CODE;
}

static rf_span without_position(const char *name)
{
    rf_span text = rf_span_of(name);
    const char *position = rf_span_find(text, " [{");

    /* TAU writes an unresolved address or a bare position where there is no name to keep. */
    if (position && position > name && rf_span_ends_with(text, "]") && position[-1] != ']') {
        text = rf_span_trim(rf_span_between(name, position));
    }
    if (rf_span_ends_with(text, ") C")) {
        text.length -= 2;
    }
    return text;
}

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_';
}

/* The bracket that closes the one at `open`, or NULL. */
static const char *find_closing(const char *open, const char *end)
{
    char closing = *open == '<' ? '>' : ')';
    size_t depth = 0;

    for (const char *at = open; at < end; at++) {
        depth += *at == *open;
        depth -= *at == closing;
        if (depth == 0) {
            return at;
        }
    }
    return NULL;
}

static bool is_in_operator(rf_span before)
{
    return rf_span_ends_with(before, "operator") || rf_span_ends_with(before, "operator<");
}

static void print_without_arguments(rf_span text, rf_buffer *out)
{
    const char *end = rf_span_end(text);

    for (const char *at = text.start; at < end; at++) {
        bool follows_name = at > text.start && (is_word_byte(at[-1]) || strchr("<>)]=+-*", at[-1]));
        bool opens = follows_name && (*at == '<' || *at == '(') &&
                     !(*at == '<' && is_in_operator(rf_buffer_span(out)));
        const char *closing = opens ? find_closing(at, end) : NULL;

        rf_buffer_append(out, at, 1);
        if (closing && closing - at > 2) {
            rf_buffer_append_text(out, "\xE2\x80\xA6");
            at = closing - 1;
        }
    }
}

/* What stands before the function's name goes only if it is made like a type. */
static rf_span without_return_type(rf_span text)
{
    const char *parameters = rf_span_find(text, "(");
    rf_span head = rf_span_between(text.start, parameters ? parameters : text.start);
    const char *blank = rf_span_find_last(head, " ");

    if (!blank || blank + 1 == parameters || rf_span_find(head, "operator ") ||
        rf_span_find(head, ": ") || !is_word_byte(*text.start)) {
        return text;
    }
    return rf_span_between(blank + 1 + strspn(blank + 1, "*&"), rf_span_end(text));
}

void rf_appearance_print_label(const char *name, rf_buffer *out)
{
    rf_span text = without_position(name);
    rf_buffer collapsed = {0};

    if (text.length > LONGEST_WHOLE_NAME) {
        print_without_arguments(text, &collapsed);
        text = without_return_type(rf_span_of(rf_buffer_text(&collapsed)));
    }
    rf_buffer_append(out, text.start, text.length);
    rf_buffer_release(&collapsed);
}
