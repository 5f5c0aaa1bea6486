/* saboteur.h: a runtime that spoils the parallel run of the next call, on any target. */
#ifndef SABOTEUR_H
#define SABOTEUR_H

/* Let that run see SIZE other BYTES at ADDRESS, which it only reads. */
void mislead(void *address, const void *bytes, long size);
#define MISLEAD(object, value) mislead(&(object), &(__typeof__(object)){value}, sizeof(object))

/* Afterwards, put SIZE BYTES at OFFSET in its result NAME, or in the given ROW of that. */
void corrupt(const char *name, long row, long offset, const void *bytes, long size);
#define CORRUPT(name, row, offset, type, value) corrupt(name, row, offset, &(type){value}, sizeof(type))

/* Return X, but 0 the first and the third time that X is 17: in the parallel run and the replay. */
int lie(int x) __attribute__((const));

#endif
