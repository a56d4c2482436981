// Prints a name and the address in this file of each call of where(), as the recorder would find it.
#include <cstdio>
#include <link.h>

static int first_bias(dl_phdr_info *info, size_t, void *bias) {
  *static_cast<ElfW(Addr) *>(bias) = info->dlpi_addr;
  return 1;
}

__attribute__((noinline)) void where(const char *name) {
  ElfW(Addr) bias;
  dl_iterate_phdr(first_bias, &bias);
  std::printf("%s %zu\n", name, (size_t)__builtin_return_address(0) - bias - 1);
}

#include "boost/mpi/wrapper.hpp"

static inline __attribute__((always_inline)) void helper() {
  where("inlined"); // inlined
}

namespace solver {
__attribute__((noinline, cold)) int exchange(int n) {
  where("cold"); // cold
  return n + 1;
}
} // namespace solver

int main(int argc, char **) {
  where("main"); // main
  helper();
  library_call(); // header
  return solver::exchange(argc) == 0;
}
