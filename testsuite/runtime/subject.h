/* subject.h: the regions that callers.c enters.  None allocates, so a signal handler may call them.
 */
#ifndef C2CUDA_TESTSUITE_SUBJECT_H
#define C2CUDA_TESTSUITE_SUBJECT_H

/* Set each of N elements of A to a third of it, plus B's. */
void subject_advance(int n, double *a, const double *b);

/* Run that region and a stay on 2 * N elements of MEMORY, and abort if either goes wrong. */
void subject_check(int n, double *memory);

/* Add to each of the ROWS elements of SUMS the WIDTH elements of its row of A, STEPS times.  Each
   step is a call of a stay. */
void subject_add_rows(int rows, int width, long pitch, const int *a, int *sums, int steps);

/* Likewise, once, for the first element of each row. */
void subject_add_column(int rows, long pitch, const int *a, int *sums);

#endif
