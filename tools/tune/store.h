/* store.h: changing a tuning file, which other tuners may be changing too. */
#ifndef C2CUDA_TUNE_STORE_H
#define C2CUDA_TUNE_STORE_H

#include "passes/tuning/records.h"

/* Like records_read, but a file that is absent or has no bytes has no records. */
const char *store_read(struct arena *arena, const char *path, struct list *records);

/* Put a complete new file in the place of PATH, with the records that it has now and with NEWS.
   A winner replaces that of its region, and a network the old one.  Return false, having said why,
   if the file is damaged or cannot be written; it is then as it was. */
bool store_add(const char *path, struct list news);

#endif
