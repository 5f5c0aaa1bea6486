/* html.h: writing markup in which all data stays text. */
#ifndef C2CUDA_TOOLS_HTML_H
#define C2CUDA_TOOLS_HTML_H

#include <stdio.h>

/* Write FORMAT, which is markup.  No conversion can add any, in text or in a quoted attribute.
     %s  a string
     %p  a string of prose, whose 'quoted names' are set as code.  Not for attributes.
     %P  likewise, with a capital letter
     %d  a long
     %n  a double that is a count, as 1,234
     %t  a double of seconds, as 1.23 ms
     %b  a double of bytes, as 4.5 MB
     %f  a double, with one decimal */
void html(FILE *out, const char *format, ...);

/* "s" unless COUNT is 1. */
const char *plural(double count);

#endif
