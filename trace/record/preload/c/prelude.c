/* rankstep's recorder. It is preloaded into an MPI program, and writes the arguments and results of each call
 * to a journal. It interprets nothing: all that is done later, in Go. */

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
/* smpicc turns these into SimGrid's own, which are for the program and not for its recorder. */
#undef calloc
#undef clock_gettime
#undef exit
#undef free
#undef getpid
#undef malloc
#undef realloc

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include <mpi.h>

#define EXPORT __attribute__((visibility("default")))
/* For what hundreds of wrappers call: a copy in each would take seconds to compile. */
#define SHARED static __attribute__((noinline))
#if __has_attribute(optimize)
#define UNOPTIMIZED __attribute__((optimize("O0")))
#else
#define UNOPTIMIZED
#endif
#define HANDLE(value) ((int64_t)(intptr_t)(value))

static inline int64_t nanoseconds(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}
