#include "suites.h"

#include "comm/alltoallv.h"

/* These lie on both sides of a piece, and of the longest packet that is relayed. */
static const size_t lengths[] = {0, 1, 31, 32, 33, 4095, 4096, 4097, 10000};

static size_t add_packet(size_t round, size_t from, size_t to, rf_buffer *out)
{
    size_t length = lengths[(round + 2 * from + 5 * to) % RF_COUNT_OF(lengths)];
    unsigned char *bytes = rf_buffer_extend(out, length);

    for (size_t i = 0; i < length; i++) {
        bytes[i] = (unsigned char)(i % 251 + 17 * from + 3 * to + round);
    }
    return length;
}

static void check_arrivals(size_t round, rf_span got)
{
    rf_buffer expected = {0};

    for (size_t from = 0; from < rf_comm_size(world); from++) {
        add_packet(round, from, rf_comm_process(world), &expected);
    }
    ck_assert_uint_eq(got.length, expected.length);
    ck_assert_mem_eq(got.start, expected.data, got.length);
    rf_buffer_release(&expected);
}

START_TEST(packets_of_any_length_arrive_in_the_order_of_their_senders)
{
    rf_alltoallv bag = rf_alltoallv_create(world);

    for (size_t round = 0; round < RF_COUNT_OF(lengths); round++) {
        for (size_t to = 0; to < rf_comm_size(world); to++) {
            add_packet(round, rf_comm_process(world), to, &bag.to[to]);
        }
        check_arrivals(round, rf_alltoallv_exchange(&bag));
    }
    ck_assert_uint_eq(rf_alltoallv_exchange(&bag).length, 0);
    rf_alltoallv_release(&bag);
}
END_TEST

START_TEST(so_do_packets_whose_lengths_are_known)
{
    enum { MAX_PROCESSES = 8 };
    size_t size = rf_comm_size(world);
    size_t process = rf_comm_process(world);

    ck_assert_uint_le(size, MAX_PROCESSES);
    for (size_t round = 0; round < RF_COUNT_OF(lengths); round++) {
        rf_buffer packets[MAX_PROCESSES] = {0};
        rf_span outgoing[MAX_PROCESSES];
        uint64_t incoming_lengths[MAX_PROCESSES];
        rf_buffer incoming = {0};

        for (size_t peer = 0; peer < size; peer++) {
            add_packet(round, process, peer, &packets[peer]);
            outgoing[peer] = rf_buffer_span(&packets[peer]);
            incoming_lengths[peer] = add_packet(round, peer, process, &incoming);
        }
        rf_buffer_release(&incoming);
        rf_alltoallv_known(world, outgoing, incoming_lengths, &incoming);
        check_arrivals(round, rf_buffer_span(&incoming));
        rf_buffer_release(&incoming);
        for (size_t peer = 0; peer < size; peer++) {
            rf_buffer_release(&packets[peer]);
        }
    }
}
END_TEST

void test_alltoallv(void)
{
    run_tests("exchange",
              (const TTest *const[]){packets_of_any_length_arrive_in_the_order_of_their_senders,
                                     so_do_packets_whose_lengths_are_known, NULL});
}
