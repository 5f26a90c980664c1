#include "base/memory.h"

#include <malloc.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE_BYTES = 4096, MIN_FOR_HUGE_PAGES = 4 << 20, HEAP_STEP = 8 << 20 };

static void (*out_of_memory_handler)(size_t bytes);

void rf_on_out_of_memory(void (*handler)(size_t bytes))
{
    out_of_memory_handler = handler;
}

/* Where the advice for the heap ends. It is NULL unless the program has asked for that advice. */
static char *advised_heap_end;

void rf_use_huge_pages_for_heap(void)
{
    mallopt(M_TOP_PAD, HEAP_STEP);
    /* Setting one of these stops malloc() from adjusting the others, whose defaults are tiny. */
    mallopt(M_MMAP_THRESHOLD, MIN_FOR_HUGE_PAGES);
    mallopt(M_TRIM_THRESHOLD, 4 * HEAP_STEP);
    advised_heap_end = sbrk(0);
}

static void advise_heap(void)
{
    char *end = advised_heap_end ? sbrk(0) : NULL;

    if (end != advised_heap_end) {
        if (end > advised_heap_end) {
            madvise(advised_heap_end, (size_t)(end - advised_heap_end), MADV_HUGEPAGE);
        }
        advised_heap_end = end;
    }
}

static void *require(void *memory, size_t bytes)
{
    if (memory) {
        return memory;
    }
    if (out_of_memory_handler) {
        out_of_memory_handler(bytes);
    }
    abort();
}

/* Never 0, for which malloc() may return NULL. */
static size_t total_bytes(size_t count, size_t size)
{
    size_t bytes;

    if (__builtin_mul_overflow(count, size, &bytes)) {
        require(NULL, SIZE_MAX);
    }
    return RF_MAX(bytes, 1);
}

/* Huge pages save most faults and TLB misses. The advice covers the pages at both ends, since
 * splitting the block's mapping would make realloc() copy it. */
static void *advise(void *memory, size_t bytes)
{
    size_t before = (uintptr_t)memory % PAGE_BYTES;

    if (bytes >= MIN_FOR_HUGE_PAGES) {
        madvise((char *)memory - before, before + malloc_usable_size(memory), MADV_HUGEPAGE);
    }
    advise_heap();
    return memory;
}

void *rf_allocate(size_t count, size_t size)
{
    size_t bytes = total_bytes(count, size);

    return advise(require(malloc(bytes), bytes), bytes);
}

void *rf_allocate_zeroed(size_t count, size_t size)
{
    size_t bytes = total_bytes(count, size);

    return require(calloc(1, bytes), bytes);
}

void *rf_reallocate(void *items, size_t count, size_t size)
{
    size_t bytes = total_bytes(count, size);

    return advise(require(realloc(items, bytes), bytes), bytes);
}

void *rf_extend_zeroed(void *items, size_t old_count, size_t count, size_t size)
{
    char *larger = rf_reallocate(items, count, size);

    memset(larger + old_count * size, 0, (count - old_count) * size);
    return larger;
}

void *rf_duplicate(const void *items, size_t count, size_t size)
{
    void *copy = rf_allocate(count, size);

    if (count > 0) {
        memcpy(copy, items, count * size);
    }
    return copy;
}

void *rf_allocate_pages(size_t bytes)
{
    size_t rounded = total_bytes(bytes / PAGE_BYTES + 1, PAGE_BYTES);

    return advise(require(aligned_alloc(PAGE_BYTES, rounded), rounded), rounded);
}

void *rf_allocate_for_zlib(void *context, unsigned count, unsigned size)
{
    (void)context;
    return rf_allocate(count, size);
}
