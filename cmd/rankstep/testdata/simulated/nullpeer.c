/* Correct without -DCRASH: it starts a persistent receive from MPI_PROC_NULL twice, as at the edge of a grid. */
#include <mpi.h>

int main(int argc, char **argv) {
  int value;
  MPI_Request request;
  MPI_Init(&argc, &argv);
  MPI_Recv_init(&value, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &request);
  for (int turn = 0; turn < 2; turn++) {
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
#ifdef CRASH
    *(volatile int *)0 = 1;
#endif
  }
  MPI_Request_free(&request);
  MPI_Finalize();
  return 0;
}
