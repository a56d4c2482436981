/* Two ranks swap a large message five times, and test for it in a loop. Given an argument, they wait instead. */
#include <mpi.h>

enum { BYTES = 10000000 };
static char mine[BYTES], theirs[BYTES];

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int turn = 0; turn < 5; turn++) {
    MPI_Request receive, send;
    MPI_Irecv(theirs, BYTES, MPI_CHAR, 1 - rank, 0, MPI_COMM_WORLD, &receive);
    MPI_Isend(mine, BYTES, MPI_CHAR, 1 - rank, 0, MPI_COMM_WORLD, &send);
    if (argc > 1)
      MPI_Wait(&receive, MPI_STATUS_IGNORE);
    for (int done = 0; !done;)
      MPI_Test(&receive, &done, MPI_STATUS_IGNORE);
    MPI_Wait(&send, MPI_STATUS_IGNORE);
  }
  MPI_Finalize();
  return 0;
}
