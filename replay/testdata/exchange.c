/* A ring exchange that waits for its receives, works, and then waits for its sends.
 * Arguments: the posting order (receives, sends), how the receives are completed (all, any, some, nulls),
 * and the number of doubles in a message. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv) {
  int me, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &me);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int sends_first = !strcmp(argv[1], "sends"), n = atoi(argv[3]);
  const char *completion = argv[2];
  int length = strcmp(completion, "nulls") ? 2 : 6;
  int peers[2] = {(me + size - 1) % size, (me + 1) % size};
  double *data = calloc(4 * n, sizeof(double));

  for (int turn = 0; turn < 20; turn++) {
    MPI_Request receives[6], sends[6];
    for (int i = 0; i < length; i++)
      receives[i] = sends[i] = MPI_REQUEST_NULL;
    for (int half = 0; half < 2; half++)
      for (int i = 0; i < 2; i++)
        if (half == sends_first)
          MPI_Irecv(data + i * n, n, MPI_DOUBLE, peers[i], i, MPI_COMM_WORLD, &receives[i]);
        else
          MPI_Isend(data + (2 + i) * n, n, MPI_DOUBLE, peers[1 - i], i, MPI_COMM_WORLD, &sends[i]);

    int done, which[2];
    if (!strcmp(completion, "any"))
      for (int i = 0; i < 2; i++)
        MPI_Waitany(2, receives, which, MPI_STATUS_IGNORE);
    else if (!strcmp(completion, "some"))
      for (int left = 2; left > 0; left -= done)
        MPI_Waitsome(2, receives, &done, which, MPI_STATUSES_IGNORE);
    else
      MPI_Waitall(length, receives, MPI_STATUSES_IGNORE);
    usleep(2000);
    MPI_Waitall(length, sends, MPI_STATUSES_IGNORE);
  }
  MPI_Finalize();
}
