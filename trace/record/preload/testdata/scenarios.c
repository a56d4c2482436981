/* What the tests of the library record. The first argument names a scenario. */
#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define IS(name) (strcmp(argv[1], name) == 0)

static int rank, data[4];
static jmp_buf escape;

static void send_nowhere(int times) {
  while (times--)
    MPI_Send(data, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD);
}

static int recurse(volatile char *above) {
  volatile char room[1024] = {*above};
  return recurse(room) + room[1];
}

static void work(long nanoseconds) {
  struct timespec start, now;
  clock_gettime(CLOCK_MONOTONIC, &start);
  do
    clock_gettime(CLOCK_MONOTONIC, &now);
  while ((now.tv_sec - start.tv_sec) * 1000000000 + now.tv_nsec - start.tv_nsec < nanoseconds);
}

/* Every other request is null. */
static void poll_many(void) {
  static MPI_Request requests[6000];
  int flag;
  for (int i = 0; i < 6000; i += 2) {
    MPI_Irecv(data, 1, MPI_INT, 0, i, WORLD, &requests[i]);
    requests[i + 1] = MPI_REQUEST_NULL;
  }
  for (int round = 0; round < 20; round++) {
    for (int i = 0; i < 6000; i++)
      MPI_Test(&requests[i], &flag, MPI_STATUS_IGNORE);
    MPI_Testall(6000, requests, &flag, MPI_STATUSES_IGNORE);
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
  }
  for (int i = 0; i < 6000; i += 2)
    MPI_Send(data + 1, 1, MPI_INT, 0, i, WORLD);
  MPI_Waitall(6000, requests, MPI_STATUSES_IGNORE);
}

static void *poll_and_send(void *unused) {
  for (int i = 0, flag; i < 20000; i++)
    MPI_Iprobe(0, 0, WORLD, &flag, MPI_STATUS_IGNORE);
  send_nowhere(100);
  return unused;
}

static void run_threads(int together) {
  pthread_t threads[3];
  for (int i = 0; i < 3; i++) {
    pthread_create(&threads[i], NULL, poll_and_send, NULL);
    if (!together)
      pthread_join(threads[i], NULL);
  }
  if (together)
    poll_and_send(NULL);
  for (int i = 0; together && i < 3; i++)
    pthread_join(threads[i], NULL);
}

static void print_error(MPI_Comm *comm, int *code, ...) { puts("handler"); }

static void jump_out(MPI_Comm *comm, int *code, ...) { longjmp(escape, 1); }

static void set_handler(MPI_Comm_errhandler_function *function) {
  MPI_Errhandler handler;
  MPI_Comm_create_errhandler(function, &handler);
  MPI_Comm_set_errhandler(WORLD, handler);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
}

static void print_class(int code) {
  MPI_Error_class(code, &code);
  printf("%d\n", code);
}

static int on_delete(MPI_Comm comm, int key, void *value, void *state) {
  send_nowhere(1);
  puts("deleted");
  return MPI_SUCCESS;
}

int main(int argc, char **argv) {
  int level, flag, ones[] = {1}, zeros[] = {0};
  if (IS("early"))
    MPI_Barrier(WORLD);
  MPI_Init_thread(&argc, &argv, IS("threads") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SERIALIZED, &level);
  MPI_Comm_rank(WORLD, &rank);
  send_nowhere(5000);
  if (IS("hang"))
    MPI_Recv(data, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
  if (IS("abort"))
    MPI_Abort(WORLD, 3);
  if (IS("segfault"))
    *(volatile int *)0 = 1;
  if (IS("overflow")) {
    setrlimit(RLIMIT_STACK, &(struct rlimit){1 << 20, 1 << 20});
    recurse("");
  }
  if (IS("kill"))
    raise(SIGKILL);
  if (IS("rejected"))
    MPI_Ssend(data, 1, MPI_INT, 7, 0, WORLD);
  if (IS("bad-comm"))
    MPI_Alltoallv(data, ones, zeros, MPI_INT, data + 1, ones, zeros, MPI_INT, (MPI_Comm)0);
  if (IS("truncated") && rank == 0)
    MPI_Send(data, 4, MPI_INT, 1, 0, WORLD);
  if (IS("truncated") && rank == 1)
    MPI_Recv(data, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
  if (IS("handled")) {
    set_handler(print_error);
    print_class(MPI_Alltoallv(data, ones, zeros, MPI_INT, data + 1, ones, zeros, MPI_INT, (MPI_Comm)0));
    print_class(MPI_Wait(NULL, MPI_STATUS_IGNORE));
    print_class(MPI_Isend(data, -1, MPI_INT, 0, 0, WORLD, NULL));
    print_class(MPI_Testall(1, NULL, NULL, MPI_STATUSES_IGNORE));
    print_class(MPI_Comm_dup(WORLD, NULL));
  }
  if (IS("longjmp")) {
    set_handler(jump_out);
    if (!setjmp(escape))
      MPI_Ssend(data, 1, MPI_INT, 7, 0, WORLD);
    send_nowhere(2);
  }
  if (IS("callback")) {
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &flag, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, flag, NULL);
  }
  if (IS("polls"))
    poll_many();
  for (int i = 0; IS("spin") && i < 1000; i++) {
    work(i == 500 ? 100000000 : 0); /* as if the rank had lost its core */
    MPI_Iprobe(0, 0, WORLD, &flag, MPI_STATUS_IGNORE);
  }
  for (int i = 0; IS("overlap") && i < 20; i++) {
    work(1000000);
    MPI_Iprobe(0, 0, WORLD, &flag, MPI_STATUS_IGNORE);
  }
  if (IS("threads") || IS("serialized"))
    run_threads(IS("threads"));
  if (IS("children")) {
    if (fork() == 0) {
      send_nowhere(3);
      _exit(9);
    }
    wait(NULL);
    printf("%d\n", WEXITSTATUS(system("exit 8")));
  }
  if (IS("file")) {
    MPI_File file;
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write(file, data, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_write_all(file, data, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
  }
  if (IS("no-space")) {
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, 1 << 20});
    send_nowhere(100000);
    poll_many();
  }
  MPI_Barrier(WORLD);
  MPI_Finalize();
  if (IS("late"))
    MPI_Barrier(WORLD);
  puts("done");
}
