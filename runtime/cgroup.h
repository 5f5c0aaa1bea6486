/* SPDX-License-Identifier: MIT-0 */
/* cgroup.h: the limits that control groups put on this process's memory, as in a container. */
#ifndef C2CUDA_RUNTIME_CGROUP_H
#define C2CUDA_RUNTIME_CGROUP_H

/* The bytes that the process could take before a group reaches its limit; infinite if none has one.
   GROUPS is the text of /proc/self/cgroup, and MOUNT is where the hierarchies are. */
double cgroup_available_memory(const char *groups, const char *mount);

#endif
