/* gcc.h: the standard library, GCC's headers and the region IR, in the one order that works.

   GCC's headers poison names that the standard library uses, and own most short names, so the IR
   lives in the namespace "ir". */
#ifndef C2CUDA_PLUGIN_GCC_H
#define C2CUDA_PLUGIN_GCC_H

#include <algorithm>
#include <cfloat>
#include <cstdint>
#include <cstdio>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <gcc-plugin.h>

#include <bversion.h>
#include <backend.h>
#include <target.h>
#include <tree.h>
#include <gimple.h>
#include <ssa.h>
#include <cgraph.h>
#include <c-family/c-common.h>
#include <diagnostic.h>
#include <attribs.h>
#include <cfgloop.h>
#include <fold-const.h>
#include <gimple-iterator.h>
#include <tree-cfg.h>

namespace ir
{
extern "C" {
#include "passes/passes.h"
}
} // namespace ir

#endif
