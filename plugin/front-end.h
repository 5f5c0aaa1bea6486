/* front-end.h: the C front end, which is always there: loader.cc loads the plugin into no other. */
#ifndef C2CUDA_PLUGIN_FRONT_END_H
#define C2CUDA_PLUGIN_FRONT_END_H

#include "plugin/gcc.h"

#include <c-family/c-pragma.h>

#endif
