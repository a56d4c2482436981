/* Runs one scenario on three ranks. It prints each call as a line of a full trace, after "line", and the time at
   which each rank is done, after "done". The arguments are the scenario and the size of its messages. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char out[1 << 20], in[2][1 << 20];
#define SAY(format, ...) printf("line %d " format "\n", rank, ##__VA_ARGS__)

static void work(int rank, int flops) {
  smpi_execute_flops(flops);
  SAY("compute %d", flops);
}

static void send_late(int rank, int size) {
  work(rank, 3333333 * (3 - rank));
  MPI_Send(out, size, MPI_BYTE, 0, rank, MPI_COMM_WORLD);
  SAY("send 0 %d %d byte", rank, size);
}

static void post_both(int rank, int size, MPI_Request *requests) {
  for (int i = 0; i < 2; i++) {
    MPI_Irecv(in[i], size, MPI_BYTE, i + 1, i + 1, MPI_COMM_WORLD, &requests[i]);
    SAY("irecv %d %d %d byte req=%c", i + 1, i + 1, size, 'a' + i);
  }
}

static void persistent(int rank, int size, int synchronous) {
  MPI_Request requests[2];
  int next = (rank + 1) % 3, previous = (rank + 2) % 3;
  (synchronous ? MPI_Ssend_init : MPI_Send_init)(out, size, MPI_BYTE, next, 0, MPI_COMM_WORLD, &requests[0]);
  SAY("%s %d 0 %d byte req=s", synchronous ? "ssend_init" : "send_init", next, size);
  MPI_Recv_init(in[0], size, MPI_BYTE, previous, 0, MPI_COMM_WORLD, &requests[1]);
  SAY("recv_init %d 0 %d byte req=r", previous, size);
  for (int i = 0; i < 3; i++) {
    work(rank, 1000000 * (rank + 1));
    MPI_Startall(2, requests);
    SAY("startall req=s,r");
    for (int j = 0; j < 2; j++) {
      MPI_Wait(&requests[j], MPI_STATUS_IGNORE);
      SAY("wait req=%c", "sr"[j]);
    }
  }
}

static void shift(int rank, int size) {
  const char *names[] = {"null", "0", "1", "2", "null"};
  work(rank, 1000000 * rank + 1000);
  MPI_Sendrecv(out, size, MPI_BYTE, rank < 2 ? rank + 1 : MPI_PROC_NULL, rank, in[0], size, MPI_BYTE,
               rank > 0 ? rank - 1 : MPI_PROC_NULL, (rank + 2) % 3, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  SAY("sendRecv %d %s %d %s byte byte stag=%d rtag=%d", size, names[rank + 2], size, names[rank], rank, (rank + 2) % 3);
}

static void probe(int rank, int size, int blocking) {
  for (int i = 0; i < 2; i++) {
    MPI_Status status;
    if (blocking) {
      MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
      SAY("probe any any => from=%d tag=%d", status.MPI_SOURCE, status.MPI_TAG);
    }
    for (int found = blocking; !found;) {
      MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &status);
      SAY("iprobe any any");
    }
    MPI_Recv(in[0], size, MPI_BYTE, status.MPI_SOURCE, status.MPI_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    SAY("recv %d %d %d byte", status.MPI_SOURCE, status.MPI_TAG, size);
  }
}

static void collect(int rank, int size, const char *how) {
  MPI_Request requests[2];
  if (!strcmp(how, "cancel")) {
    MPI_Irecv(in[0], size, MPI_BYTE, 1, 1, MPI_COMM_WORLD, &requests[0]);
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    SAY("irecv 1 1 %d byte req=a", size), SAY("cancel req=a"), SAY("wait req=a");
  }
  post_both(rank, size, requests);
  for (int left = 2, n, taken[2]; left > 0; left -= n) {
    if (!strcmp(how, "test")) {
      MPI_Test(&requests[left - 1], &n, MPI_STATUS_IGNORE);
      SAY("test req=%c", 'a' + left - 1);
      continue;
    }
    if (!strcmp(how, "waitsome")) {
      MPI_Waitsome(2, requests, &n, taken, MPI_STATUSES_IGNORE);
      SAY("waitsome req=a,b => req=%c%s", 'a' + taken[0], n == 1 ? "" : taken[1] ? ",b" : ",a");
    } else {
      n = 1;
      MPI_Waitany(2, requests, taken, MPI_STATUS_IGNORE);
      SAY("waitAny req=a,b => req=%c", 'a' + taken[0]);
    }
    work(rank, 2000000);
  }
}

int main(int argc, char **argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const char *scenario = argv[1];
  int size = atoi(argv[2]);
  if (strstr(scenario, "_init"))
    persistent(rank, size, !strcmp(scenario, "ssend_init"));
  else if (!strcmp(scenario, "sendrecv"))
    shift(rank, size);
  else if (rank > 0)
    send_late(rank, size);
  else if (strstr(scenario, "probe"))
    probe(rank, size, !strcmp(scenario, "probe"));
  else
    collect(rank, size, scenario);
  printf("done %d %.12f\n", rank, MPI_Wtime());
  MPI_Finalize();
  return 0;
}
