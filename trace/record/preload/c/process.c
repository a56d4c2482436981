/* Recording a real MPI, where each rank is a process. */

enum { HAS_INTERCOMMS = 1, HAS_NEIGHBORS = 1 };

/* Some Fortran bindings call the PMPI_ names, so a wrapper has both. */
#define EXPORT_WRAPPER(name)                                                                                           \
  EXPORT extern __typeof(wrap_##name) mpi_##name##_ __asm__("MPI_" #name) __attribute__((alias("wrap_" #name)));       \
  EXPORT extern __typeof(wrap_##name) pmpi_##name##_ __asm__("PMPI_" #name) __attribute__((alias("wrap_" #name)))

static struct recorder process_recorder = {.lock = PTHREAD_MUTEX_INITIALIZER}, *open_recorder;
static __thread struct thread this_thread __attribute__((tls_model("initial-exec")));

/* AddressSanitizer refuses to start behind a preloaded library, which might replace malloc. This one does not. */
EXPORT const char *__asan_default_options(void) { return "verify_asan_link_order=0"; }

static struct thread *current_thread(void) { return &this_thread; }

static void *find_real(const char *name) {
  char symbol[64];
  snprintf(symbol, sizeof symbol, "PMPI_%s", name);
  return dlsym(RTLD_NEXT, symbol);
}

/* The header, unless this process is only a child of the rank. */
static struct header *own_header(void) {
  return open_recorder && open_recorder->journal.header->pid == getpid() ? open_recorder->journal.header : NULL;
}

static void note_exit(int status, void *unused) {
  (void)unused;
  record_exit(own_header(), status);
}

/* Open MPI ends a rank this way when it rejects a call. */
EXPORT void _exit(int status) {
  note_exit(status, NULL);
  _Exit(status);
}

static struct header *signalled_header(int number) {
  (void)number;
  return own_header();
}

static const char *original_path(const char *path) { return path; }

static void after_init(struct recorder *r) {
  catch_fatal_signals();
  r->locks = r->journal.header->threads_may_overlap;
}

/* Until MPI_Init returns, only the launcher knows the rank. */
static int32_t number_from_launcher(const char *const names[3], int32_t fallback) {
  for (int i = 0; i < 3; i++)
    if (getenv(names[i]))
      return atoi(getenv(names[i]));
  return fallback;
}

static void open_process_recorder(void) {
  struct recorder *r = &process_recorder;
  int saved = errno;
  if (journal_open(&r->journal, getpid())) {
    r->journal.header->rank = number_from_launcher((const char *[]){"OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"}, -1);
    r->journal.header->size = number_from_launcher((const char *[]){"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_NTASKS"}, 0);
    put_constants(r);
    on_exit(note_exit, NULL);
    __atomic_store_n(&open_recorder, r, __ATOMIC_RELEASE);
  }
  errno = saved;
}

static struct recorder *current_recorder(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (!__atomic_load_n(&open_recorder, __ATOMIC_ACQUIRE))
    pthread_once(&once, open_process_recorder);
  return open_recorder;
}

/* A nanosecond counts as a flop, which is the speed of rankstep's built-in hosts. As in SimGrid, less than a
 * microsecond counts as nothing. */
static void time_before_call(struct call *c) {
  struct recorder *r = c->recorder;
  int64_t gap = r->returned_at && !r->journal.header->inside ? nanoseconds(CLOCK_MONOTONIC) - r->returned_at : 0;
  c->flops = gap < 1000 ? 0 : (double)gap;
  c->seconds = 0;
}

static void start_call(struct call *c) { (void)c; }

static double time_in_poll(struct call *c) {
  (void)c;
  return 0;
}

static void time_after_call(struct call *c) { c->recorder->returned_at = nanoseconds(CLOCK_MONOTONIC); }
