/* Waits at once for a receive and some non-blocking collectives. The argument seeds kinds, sizes and overlap. */
#include <mpi.h>
#include <stdlib.h>

enum { CALLS = 3, MOST = 300, RANKS = 4 };

int main(int argc, char **argv) {
  static double out[CALLS][MOST], in[CALLS][MOST * RANKS];
  MPI_Request all[1 + CALLS], *requests = all + 1;
  int rank, token;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  unsigned seed = atoi(argv[1]);
  MPI_Irecv(&token, 1, MPI_INT, (rank + 1) % RANKS, 0, MPI_COMM_WORLD, &all[0]);
  for (int i = 0; i < CALLS; i++) {
    int n = 1 + rand_r(&seed) % MOST, kind = rand_r(&seed) % 3;
    if (kind == 0) MPI_Iallreduce(out[i], in[i], n, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, &requests[i]);
    if (kind == 1) MPI_Ibcast(out[i], n, MPI_DOUBLE, i, MPI_COMM_WORLD, &requests[i]);
    if (kind == 2) MPI_Iallgather(out[i], n, MPI_DOUBLE, in[i], n, MPI_DOUBLE, MPI_COMM_WORLD, &requests[i]);
  }
  smpi_execute_flops(1e5 * rank * (rand_r(&seed) % 4));
  MPI_Send(&rank, 1, MPI_INT, (rank + RANKS - 1) % RANKS, 0, MPI_COMM_WORLD);
  MPI_Waitall(1 + CALLS, all, MPI_STATUSES_IGNORE);
  return MPI_Finalize();
}
