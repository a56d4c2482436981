/* Prints the nanoseconds of CPU time, the kernel's included, that an MPI call takes in a rank that sends to itself. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(int argc, char **argv) {
  int sent = 0, received, rounds = atoi(argv[1]);
  MPI_Request request;
  MPI_Init(&argc, &argv);
  clock_t start = clock();
  for (int i = 0; i < rounds; i++) {
    MPI_Irecv(&received, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
    MPI_Send(&sent, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  printf("ns a call: %f\n", 1e9 * (double)(clock() - start) / CLOCKS_PER_SEC / (3.0 * rounds));
  MPI_Finalize();
}
