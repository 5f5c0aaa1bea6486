/* plugin.h: the entry point, which loader.cc looks up by name. */
#ifndef C2CUDA_PLUGIN_PLUGIN_H
#define C2CUDA_PLUGIN_PLUGIN_H

struct plugin_name_args;

/* Register with the C compiler that c2cuda was built for.  Return false after an error. */
extern "C" __attribute__((visibility("default"))) bool c2cuda_start(plugin_name_args *plugin);

#endif
