/* Correct: it polls a non-blocking collective with MPI_Testany. */
#include <mpi.h>

int main(int argc, char **argv) {
  int value = 0, index, done;
  MPI_Request request;
  MPI_Init(&argc, &argv);
  for (int turn = 0; turn < 2; turn++) {
    MPI_Ibcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD, &request);
    do
      MPI_Testany(1, &request, &index, &done, MPI_STATUS_IGNORE);
    while (!done);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Finalize();
}
