/* SPDX-License-Identifier: MIT-0 */
/* library.h: loading a driver. */
#ifndef C2CUDA_RUNTIME_LIBRARY_H
#define C2CUDA_RUNTIME_LIBRARY_H

#include <stddef.h>

/* Load the file NAME, which is WHAT, for good.  Or else say why not in the SIZE bytes at WHY, and
   return null.  The program does not find the error in dlerror. */
void *library_open(const char *name, const char *what, char *why, size_t size);

#endif
