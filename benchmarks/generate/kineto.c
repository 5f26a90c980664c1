/* PyTorch's trace of a training run on GPUs. One record is one event, of about 250 bytes. */
#include <inttypes.h>
#include <stdlib.h>

#include "kinds.h"
#include "random.h"
#include "support.h"

enum {
    FIRST_PID = 20000,
    COMPUTE_STREAM = 7,
    NCCL_STREAM = 20,
    KERNEL_COUNT = 60,
    OPERATORS_PER_STEP = 2000,
    OPERATORS_PER_COLLECTIVE = 250,
    OPERATOR_NS = 40000,
    CALLS_PER_OPERATOR = 3,
    RECORDS_PER_OPERATOR = CALLS_PER_OPERATOR + 4,
};

#define FIRST_NS UINT64_C(4458676000000000)

struct writer {
    const struct program *program;
    FILE *stream;
    uint32_t rank;
    uint32_t pid;
    struct random random;
};

static void begin_slice(const struct writer *self, const char *category, const char *name,
                        uint32_t stream, uint64_t start, uint64_t duration)
{
    fprintf(self->stream,
            "  {\n    \"ph\": \"X\", \"cat\": \"%s\", \"name\": \"%s\", \"pid\": %u, \"tid\": %u,\n"
            "    \"ts\": %" PRIu64 ".%03" PRIu64 ", \"dur\": %" PRIu64 ".%03" PRIu64 ",\n"
            "    \"args\": {\n      ",
            category, name, stream ? self->rank % RANKS_PER_HOST : self->pid,
            stream ? stream : self->pid, start / 1000, start % 1000, duration / 1000,
            duration % 1000);
}

static void end_slice(const struct writer *self)
{
    fputs("\n    }\n  },\n", self->stream);
}

static void write_arrow(const struct writer *self, uint32_t stream, uint64_t id, uint64_t time)
{
    fprintf(self->stream,
            "  {\n    \"ph\": \"%c\", \"id\": %" PRIu64 ", \"pid\": %u, \"tid\": %u, "
            "\"ts\": %" PRIu64 ".%03" PRIu64
            ",\n    \"cat\": \"ac2g\", \"name\": \"ac2g\"%s\n  },\n",
            stream ? 'f' : 's', id, stream ? self->rank % RANKS_PER_HOST : self->pid,
            stream ? stream : self->pid, time / 1000, time % 1000, stream ? ", \"bp\": \"e\"" : "");
}

static void write_operator(struct writer *self, uint64_t number)
{
    uint64_t start = FIRST_NS + number * OPERATOR_NS;
    uint64_t function = number % self->program->node_count;

    if (number % OPERATORS_PER_STEP == 0) {
        char *name = format_text("ProfilerStep#%" PRIu64, number / OPERATORS_PER_STEP);

        begin_slice(self, "user_annotation", name, 0, start,
                    (uint64_t)OPERATORS_PER_STEP * OPERATOR_NS);
        end_slice(self);
        free(name);
    }
    for (uint64_t depth = 1; depth <= CALLS_PER_OPERATOR; depth++) {
        char name[32];

        snprintf(name, sizeof name, "aten::operator_%" PRIu64 "_%" PRIu64, depth, function / depth);
        begin_slice(self, "cpu_op", name, 0, start + 1000 * depth,
                    OPERATOR_NS - 4000 * depth + random_below(&self->random, 1000));
        fprintf(self->stream,
                "\"External id\": %" PRIu64
                ",\"Record function id\": 0, \"Sequence number\": %" PRIu64
                ", \"Fwd thread id\": 0, \"Ev Idx\": %" PRIu64,
                number, number, number * CALLS_PER_OPERATOR + depth);
        end_slice(self);
    }
}

static void write_launch(struct writer *self, uint64_t number)
{
    bool is_collective = (number + 1) % OPERATORS_PER_COLLECTIVE == 0;
    uint32_t stream = is_collective ? NCCL_STREAM : COMPUTE_STREAM;
    uint64_t launch = FIRST_NS + number * OPERATOR_NS + 5000;
    uint64_t start = launch + random_near(&self->random, 15000, 10);
    char name[160];

    snprintf(name, sizeof name,
             "void at::native::vectorized_elementwise_kernel<4, at::native::Functor%" PRIu64
             "<float>, at::detail::Array<char*, 3> >(int, at::detail::Array<char*, 3>)",
             number % KERNEL_COUNT);
    begin_slice(self, "kernel", is_collective ? "ncclDevKernel_AllReduce_Sum_f32_RING_LL" : name,
                stream, start, random_near(&self->random, is_collective ? 900000 : 30000, 10));
    fprintf(self->stream,
            "\"External id\": %" PRIu64 ", \"queued\": 0, \"device\": 0, \"context\": 1, "
            "\"stream\": %u, \"correlation\": %" PRIu64 ", \"registers per thread\": 32, "
            "\"shared memory\": 0, \"blocks per SM\": 4.740741, \"warps per SM\": 18.962963, "
            "\"grid\": [512, 1, 1], \"block\": [128, 1, 1], \"est. achieved occupancy %%\": 30%s",
            number, stream, number,
            is_collective ? ", \"Collective name\": \"allreduce\", \"In msg nelems\": 6553600, "
                            "\"Out msg nelems\": 6553600, \"dtype\": \"Float\", "
                            "\"Process Group Name\": \"0\""
                          : "");
    end_slice(self);
    write_arrow(self, stream, number, start);
    begin_slice(self, "cuda_runtime", "cudaLaunchKernel", 0, launch,
                random_near(&self->random, 8000, 20));
    fprintf(self->stream, "\"External id\": %" PRIu64 ", \"cbid\": 211, \"correlation\": %" PRIu64,
            number, number);
    end_slice(self);
    write_arrow(self, 0, number, launch);
}

static void write_header(const struct writer *self)
{
    uint32_t ranks = self->program->options.ranks;

    fprintf(self->stream,
            "{\n  \"schemaVersion\": 1,\n  \"host_name\": \"" HOST_NAME_FORMAT "\",\n"
            "  \"distributedInfo\": {\"backend\": \"nccl\", \"rank\": %u, \"world_size\": %u, "
            "\"pg_config\": [{\"pg_name\": \"0\", \"pg_size\": %u, \"ranks\": [0",
            self->rank / RANKS_PER_HOST, self->rank, ranks, ranks);
    for (uint32_t rank = 1; rank < ranks; rank++) {
        fprintf(self->stream, ", %u", rank);
    }
    fputs("]}]},\n  \"traceEvents\": [\n", self->stream);
}

/* As in real files, all operators come before the launches, and the base time comes last. */
void write_kineto(const struct program *program, const char *directory)
{
    const struct options *options = &program->options;
    uint64_t count = options->records / options->ranks / RECORDS_PER_OPERATOR;

    for (uint32_t rank = 0; rank < options->ranks; rank++) {
        struct output output = output_open(directory, "worker%u.pt.trace.json", rank);
        struct writer self = {program, output.stream, rank, FIRST_PID + rank,
                              random_stream(options->seed, RANDOM_NOISE, rank)};

        write_header(&self);
        for (uint64_t number = 0; number < count; number++) {
            write_operator(&self, number);
        }
        for (uint64_t number = 0; number < count; number++) {
            write_launch(&self, number);
        }
        fprintf(output.stream,
                "  {\"ph\": \"i\", \"name\": \"Record Window End\", \"pid\": \"\", \"tid\": \"\"}\n"
                "  ],\n  \"baseTimeNanoseconds\": %" PRIu64 "000000000\n}\n",
                START_SECONDS);
        output_close(&output);
    }
}
