/* Waits at once for several non-blocking collectives. The argument seeds their kinds, their sizes and the overlap. */
#include <mpi.h>
#include <stdlib.h>

enum { CALLS = 3, MOST = 300, RANKS = 4 };

int main(int argc, char **argv) {
  static double out[CALLS][MOST], in[CALLS][MOST * RANKS];
  MPI_Request requests[CALLS];
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  unsigned seed = atoi(argv[1]);
  for (int i = 0; i < CALLS; i++) {
    int n = 1 + rand_r(&seed) % MOST, kind = rand_r(&seed) % 3;
    if (kind == 0) MPI_Iallreduce(out[i], in[i], n, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, &requests[i]);
    if (kind == 1) MPI_Ibcast(out[i], n, MPI_DOUBLE, i, MPI_COMM_WORLD, &requests[i]);
    if (kind == 2) MPI_Iallgather(out[i], n, MPI_DOUBLE, in[i], n, MPI_DOUBLE, MPI_COMM_WORLD, &requests[i]);
  }
  smpi_execute_flops(1e5 * rank * (rand_r(&seed) % 4));
  MPI_Waitall(CALLS, requests, MPI_STATUSES_IGNORE);
  return MPI_Finalize();
}
