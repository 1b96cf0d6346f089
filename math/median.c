#include "math/median.h"

/* This is Hoare's selection. Each round parts the values about the one in the middle, and goes on
 * with the side that holds the middle. */
double ss_median(double *values, int count)
{
    const int middle = count / 2;
    for (int first = 0, last = count - 1; first < last;) {
        const double pivot = values[middle];
        int low = first, high = last;
        while (low <= high) {
            while (values[low] < pivot)
                low++;
            while (values[high] > pivot)
                high--;
            if (low <= high) {
                const double swapped = values[low];
                values[low++] = values[high];
                values[high--] = swapped;
            }
        }
        first = high < middle ? low : first;
        last = low > middle ? high : last;
    }
    return values[middle];
}
