/* A correct program for two ranks, with calls of every family. */
#include <mpi.h>

int main(int argc, char **argv) {
  int rank, flag = 0, index, out[64] = {0}, in[64], ones[] = {1, 1}, displs[] = {1, 0}, bytes[] = {0, 64};
  MPI_Comm world = MPI_COMM_WORLD, reversed, ring, inter, merged, copy;
  MPI_Datatype column, record, block;
  MPI_Request requests[3];
  MPI_Message message;
  MPI_Win window;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(world, &rank);
  int other = 1 - rank;

  MPI_Type_vector(3, 2, 4, MPI_INT, &column);
  MPI_Type_set_name(column, "column");
  MPI_Type_commit(&column);
  MPI_Type_create_struct(2, ones, (MPI_Aint[]){0, 8}, (MPI_Datatype[]){MPI_DOUBLE, MPI_CHAR}, &record);
  MPI_Type_create_subarray(2, (int[]){4, 4}, (int[]){2, 3}, displs, MPI_ORDER_C, MPI_INT, &block);
  MPI_Comm_split(world, 0, other, &reversed);
  MPI_Sendrecv(out, 1, column, rank, 1, in, 6, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, reversed, MPI_STATUS_IGNORE);

  for (int i = 0; i < 3; i++)
    MPI_Isend(out, 1, MPI_INT, other, i, world, &requests[i]);
  MPI_Mprobe(other, 0, world, &message, MPI_STATUS_IGNORE);
  MPI_Mrecv(in, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
  while (!flag)
    MPI_Iprobe(MPI_ANY_SOURCE, 1, world, &flag, MPI_STATUS_IGNORE);
  for (int i = 1; i < 3; i++)
    MPI_Recv(in, 1, MPI_INT, other, i, world, MPI_STATUS_IGNORE);
  MPI_Waitall(2, requests + 1, MPI_STATUSES_IGNORE);
  MPI_Waitany(3, requests, &index, MPI_STATUS_IGNORE);
  MPI_Irecv(in, 1, MPI_INT, other, 9, world, requests);
  MPI_Cancel(requests);
  MPI_Wait(requests, MPI_STATUS_IGNORE);
  MPI_Send_init(out, 1, MPI_INT, other, 4, world, &requests[0]);
  MPI_Recv_init(in, 1, MPI_INT, other, 4, world, &requests[1]);
  MPI_Startall(2, requests);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  MPI_Request_free(&requests[0]);
  MPI_Request_free(&requests[1]);

  MPI_Gatherv(rank ? out : MPI_IN_PLACE, 1, MPI_INT, in, ones, displs, MPI_INT, 0, world);
  MPI_Alltoallw(out, ones, bytes, (MPI_Datatype[]){column, column}, in, (int[]){6, 6}, bytes,
                (MPI_Datatype[]){MPI_INT, MPI_INT}, world);
  MPI_Reduce_scatter(out, in, ones, MPI_INT, MPI_SUM, world);
  MPI_Cart_create(world, 1, (int[]){2}, (int[]){0}, 0, &ring);
  MPI_Comm_idup(ring, &copy, requests);
  MPI_Wait(requests, MPI_STATUS_IGNORE);
  MPI_Neighbor_allgather(out, 1, MPI_INT, in, 1, MPI_INT, copy);
  MPI_Intercomm_create(MPI_COMM_SELF, 0, world, other, 5, &inter);
  MPI_Bcast(in, 1, MPI_INT, rank ? MPI_ROOT : 0, inter);
  MPI_Intercomm_merge(inter, rank, &merged);

  MPI_Win_create(in, sizeof in, sizeof *in, MPI_INFO_NULL, merged, &window);
  MPI_Comm_free(&merged);
  MPI_Win_fence(0, window);
  MPI_Put(out, 2, MPI_INT, other, 0, 2, MPI_INT, window);
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
  return MPI_Finalize();
}
