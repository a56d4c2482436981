/* Correct: it polls a small send with MPI_Testany, or with an argument a non-blocking collective. */
#include <mpi.h>

int main(int argc, char **argv) {
  int rank, out = 0, in, index, done;
  MPI_Request requests[2];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int turn = 0; turn < 2; turn++) {
    MPI_Irecv(&in, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &requests[0]);
    if (argc > 1) {
      MPI_Send(&rank, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
      MPI_Ibcast(&out, 1, MPI_INT, 0, MPI_COMM_WORLD, &requests[1]);
    } else {
      MPI_Isend(&out, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &requests[1]);
    }
    for (int left = 3; left > 0; left -= done) /* once more than there are requests */
      MPI_Testany(2, requests, &index, &done, MPI_STATUS_IGNORE);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Finalize();
}
