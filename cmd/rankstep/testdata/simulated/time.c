/* Three ranks spend simulated time in each way that is not communication. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

static int rank, values[2];

/* Rank 0 posts two receives, whose messages come a millisecond apart. */
static void exchange(MPI_Request requests[2]) {
  MPI_Barrier(MPI_COMM_WORLD);
  for (int i = 0; i < 2; i++) {
    requests[i] = MPI_REQUEST_NULL;
    if (rank == 0)
      MPI_Irecv(&values[i], 1, MPI_INT, i + 1, 0, MPI_COMM_WORLD, &requests[i]);
  }
  if (rank > 0) {
    usleep(1000 * rank);
    MPI_Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  }
}

int main(int argc, char **argv) {
  MPI_Request requests[2];
  int done = 0, indices[2];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Barrier(MPI_COMM_SELF);

  double start = MPI_Wtime();
  for (volatile int i = 0; i < 1000000; i++)
    continue;
  printf("timer=%.9f\n", MPI_Wtime() - start);
  smpi_execute_flops(1e6);

  exchange(requests);
  while (!done)
    MPI_Testall(2, requests, &done, MPI_STATUSES_IGNORE);
  exchange(requests);
  for (done = 0; done != MPI_UNDEFINED;)
    MPI_Testsome(2, requests, &done, indices, MPI_STATUSES_IGNORE);
  exchange(requests);
  for (done = 0; done != MPI_UNDEFINED;)
    MPI_Waitsome(2, requests, &done, indices, MPI_STATUSES_IGNORE);
  exchange(requests);
  for (int left = rank == 0 ? 2 : 0; left > 0; left -= done) {
    smpi_execute_flops(1e5);
    MPI_Testany(2, requests, indices, &done, MPI_STATUS_IGNORE);
  }
  MPI_Ibarrier(MPI_COMM_WORLD, requests);
  for (done = 0; !done;)
    MPI_Test(requests, &done, MPI_STATUS_IGNORE);
  MPI_Finalize();
  return 0;
}
