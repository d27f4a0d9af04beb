/* The serial parts of the quicksort. */
#include "sorting.h"

int32_t *partition(struct range range)
{
    int32_t pivot = range.first[(range.last - range.first) / 2];
    for (int32_t *low = range.first, *high = range.last;; low++, high--) {
        while (*low < pivot) {
            low++;
        }
        while (*high > pivot) {
            high--;
        }
        if (low >= high) {
            return high;
        }
        int32_t swapped = *low;
        *low = *high;
        *high = swapped;
    }
}

void sort_serially(struct range range)
{
    while (range.first < range.last) {
        struct range lower = {range.first, partition(range)};
        sort_serially(lower);
        range.first = lower.last + 1;
    }
}
