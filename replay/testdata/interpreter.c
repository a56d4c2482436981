/* Makes the MPI calls that a script lists, and prints when each ends. liveprogram_test.go writes the script. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_RANKS = 64, MAX_HANDLES = 4096, BUFFER_BYTES = 32 << 20 };

struct side {
  int count, type;
  int counts[MAX_RANKS], displs[MAX_RANKS];
};

/* One line of the script. Its fields are those of liveCall. */
struct call {
  int rank;
  char name[32];
  int comm, peer, source, tag, handle, in_place, length;
  struct side out, in;
};

static MPI_Comm comms[MAX_HANDLES];
static MPI_Request requests[MAX_HANDLES];
static MPI_Datatype types[4];
static MPI_Op op;
static char *out_buffer, *in_buffer;

static void reduce_nothing(void *in, void *inout, int *count, MPI_Datatype *type) {}

static int read_side(FILE *script, struct side *s, int length) {
  int read = fscanf(script, "%d %d", &s->count, &s->type);
  for (int i = 0; i < length; i++) {
    read += fscanf(script, "%d", &s->counts[i]);
    s->displs[i] = i == 0 ? 0 : s->displs[i - 1] + s->counts[i - 1];
  }
  return read == 2 + length;
}

static int read_call(FILE *script, struct call *c) {
  return fscanf(script, "%d %31s %d %d %d %d %d %d %d", &c->rank, c->name, &c->comm, &c->peer, &c->source, &c->tag,
                &c->handle, &c->in_place, &c->length) == 9 &&
         read_side(script, &c->out, c->length) && read_side(script, &c->in, c->length);
}

#define IS(word) (strcmp(c->name, word) == 0)

static int construct(struct call *c) {
  MPI_Comm comm = comms[c->comm], *made = &comms[c->handle];
  int periods[2] = {1, 1};
  if (IS("comm_dup")) {
    MPI_Comm_dup(comm, made);
  } else if (IS("comm_split")) {
    MPI_Comm_split(comm, c->peer < 0 ? MPI_UNDEFINED : c->peer, c->tag, made);
  } else if (IS("comm_split_type")) {
    MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, made);
  } else if (IS("cart_create")) {
    MPI_Cart_create(comm, 2, c->out.counts, periods, 0, made);
  } else if (IS("cart_sub")) {
    MPI_Cart_sub(comm, c->out.counts, made);
  } else if (IS("comm_create") || IS("comm_create_group")) {
    MPI_Group all, group;
    MPI_Comm_group(comm, &all);
    MPI_Group_incl(all, c->length, c->out.counts, &group);
    IS("comm_create") ? MPI_Comm_create(comm, group, made) : MPI_Comm_create_group(comm, group, 0, made);
  } else {
    return 0;
  }
  return 1;
}

#define OUT out, c->out.count, types[c->out.type]
#define IN in, c->in.count, types[c->in.type]
#define OUTS out, c->out.counts, c->out.displs, types[c->out.type]
#define INS in, c->in.counts, c->in.displs, types[c->in.type]
#define REDUCTION out, in, c->out.count, types[c->out.type], op

/* CALL makes a call, or its non-blocking form if the name starts with i. */
#define CALL(Name, name, ...)                                                                                          \
  if (IS(#name))                                                                                                       \
    return MPI_##Name(__VA_ARGS__);                                                                                    \
  if (IS("i" #name))                                                                                                   \
  return MPI_I##name(__VA_ARGS__, &requests[c->handle])

/* The counts of an alltoallw are in bytes. Block i has type i, round the types. */
static int alltoallw(struct call *c, void *out, void *in, MPI_Comm comm) {
  MPI_Datatype each[MAX_RANKS];
  for (int i = 0; i < c->length; i++) {
    int size;
    MPI_Type_size(each[i] = types[i % 4], &size);
    c->out.counts[i] /= size, c->in.counts[i] /= size;
  }
  CALL(Alltoallw, alltoallw, out, c->out.counts, c->out.displs, each, in, c->in.counts, c->in.displs, each, comm);
  return MPI_ERR_OTHER;
}

static int communicate(struct call *c) {
  MPI_Comm comm = comms[c->comm];
  int scatters = strstr(c->name, "scatter") && !strstr(c->name, "reduce");
  void *out = c->in_place && !scatters ? MPI_IN_PLACE : out_buffer;
  void *in = c->in_place && scatters ? MPI_IN_PLACE : in_buffer;
  if (IS("compute"))
    return smpi_execute_flops(c->out.count), MPI_SUCCESS;
  if (IS("wait"))
    return MPI_Wait(&requests[c->handle], MPI_STATUS_IGNORE);
  if (IS("waitall"))
    return MPI_Waitall(c->out.count, &requests[c->handle], MPI_STATUSES_IGNORE);
  if (IS("recv"))
    return MPI_Recv(IN, c->source, c->tag, comm, MPI_STATUS_IGNORE);
  if (IS("irecv"))
    return MPI_Irecv(IN, c->source, c->tag, comm, &requests[c->handle]);
  if (IS("sendRecv"))
    return MPI_Sendrecv(OUT, c->peer, c->tag, IN, c->source, c->tag, comm, MPI_STATUS_IGNORE);
  if (strstr(c->name, "alltoallw"))
    return alltoallw(c, out, in, comm);
  CALL(Send, send, OUT, c->peer, c->tag, comm);
  CALL(Barrier, barrier, comm);
  CALL(Bcast, bcast, OUT, c->peer, comm);
  CALL(Reduce, reduce, REDUCTION, c->peer, comm);
  CALL(Allreduce, allreduce, REDUCTION, comm);
  CALL(Scan, scan, REDUCTION, comm);
  CALL(Exscan, exscan, REDUCTION, comm);
  CALL(Gather, gather, OUT, IN, c->peer, comm);
  CALL(Gatherv, gatherv, OUT, INS, c->peer, comm);
  CALL(Scatter, scatter, OUT, IN, c->peer, comm);
  CALL(Scatterv, scatterv, OUTS, IN, c->peer, comm);
  CALL(Allgather, allgather, OUT, IN, comm);
  CALL(Allgatherv, allgatherv, OUT, INS, comm);
  CALL(Alltoall, alltoall, OUT, IN, comm);
  CALL(Alltoallv, alltoallv, OUTS, INS, comm);
  CALL(Reduce_scatter, reduce_scatter, out, in, c->out.counts, types[c->out.type], op, comm);
  CALL(Reduce_scatter_block, reduce_scatter_block, REDUCTION, comm);
  return MPI_ERR_OTHER;
}

int main(int argc, char **argv) {
  int rank, lengths[] = {2, 4}, starts[] = {0, 3};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  comms[0] = MPI_COMM_WORLD, comms[1] = MPI_COMM_SELF;
  types[0] = MPI_INT;
  MPI_Type_vector(3, 2, 4, MPI_INT, &types[1]);
  MPI_Type_contiguous(6, MPI_INT, &types[2]);
  MPI_Type_indexed(2, lengths, starts, MPI_INT, &types[3]);
  for (int i = 1; i < 4; i++)
    MPI_Type_commit(&types[i]);
  MPI_Op_create(reduce_nothing, 1, &op);
  out_buffer = malloc(BUFFER_BYTES), in_buffer = malloc(BUFFER_BYTES);

  FILE *script = fopen(argv[1], "r");
  for (struct call c; read_call(script, &c);) {
    if (c.rank != rank)
      continue;
    if (!construct(&c) && communicate(&c) != MPI_SUCCESS)
      abort();
    printf("ended %d %.17g\n", rank, MPI_Wtime());
  }
  return MPI_Finalize();
}
