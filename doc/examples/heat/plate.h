/* Heat in a square plate whose edges keep their temperatures. */
#ifndef PLATE_H
#define PLATE_H

/* Advance the N by N temperatures in PLATE by STEPS steps.  SPARE has room for as many. */
void plate_advance(int n, int steps, double *plate, double *spare);

#endif
