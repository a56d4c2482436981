/* Rank 0 changes memory in and beside its send buffers before it waits. */
#include <mpi.h>
#include <stddef.h>
#include <sys/mman.h>

static int grid[4][4], large[100000];

static void send_and_change(void *buffer, int count, MPI_Datatype type, int *changed) {
  MPI_Request request;
  MPI_Isend(buffer, count, type, 1, 0, MPI_COMM_WORLD, &request);
  ++*changed;
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
  int rank;
  MPI_Datatype column;
  MPI_Request request;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Type_vector(4, 1, 4, MPI_INT, &column);
  MPI_Type_commit(&column);
  if (rank == 1) {
    for (int i = 0; i < 6; i++)
      MPI_Recv(large, 100000, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
  } else {
    send_and_change(grid, 1, column, &grid[2][1]);          /* no: it is another column */
    send_and_change(grid, 1, column, &grid[2][0]);          /* yes */
    send_and_change(large, 100000, MPI_INT, &large[99999]); /* yes */

    MPI_Send_init(grid, 4, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
    for (int i = 0; i < 2; i++) {
      grid[0][0]++; /* no: the request is inactive */
      MPI_Start(&request);
      grid[0][3] += i; /* yes, the second time */
      MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);

    void *page = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    MPI_Isend(page, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
    MPI_Barrier(MPI_COMM_WORLD);
    munmap(page, 4096); /* no, and no crash either */
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  MPI_Type_free(&column);
  MPI_Finalize();
}
