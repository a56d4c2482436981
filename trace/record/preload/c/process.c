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
  if (own_header())
    record_exit_call(open_recorder, status);
}

/* Open MPI ends a rank this way when it aborts. */
EXPORT void _exit(int status) {
  note_exit(status, NULL);
  _Exit(status);
}

/* Fortran's runtime removes the handler of SIGABRT before it calls this. */
EXPORT void abort(void) {
  struct header *header = own_header();
  if (header && !header->signal) {
    header->signal = SIGABRT;
    header->ended_at = nanoseconds(CLOCK_REALTIME);
    header->fault_address = place_in_program(open_recorder, 0);
  }
  ((void (*)(void))dlsym(RTLD_NEXT, "abort"))();
  __builtin_unreachable();
}

static struct recorder *signalled_recorder(int number) {
  (void)number;
  return own_header() ? open_recorder : NULL;
}

static const char *original_path(const char *path) { return path; }

/* A clock that is quick to read. Its rate is measured from the first call to the end of MPI_Init. */
static inline int64_t ticks(void) {
#if defined(__x86_64__)
  return (int64_t)__builtin_ia32_rdtsc();
#else
  return nanoseconds(CLOCK_MONOTONIC);
#endif
}

static int64_t opened_ticks, opened_nanoseconds;
static double tick_nanoseconds;

/* After a stack overflow, a signal handler needs a stack of its own. */
static void provide_signal_stack(void) {
  static char room[1 << 18];
  stack_t stack;
  if (sigaltstack(NULL, &stack) == 0 && stack.ss_flags & SS_DISABLE)
    sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL);
}

static void after_init(struct recorder *r) {
  (void)r;
  tick_nanoseconds = (double)(nanoseconds(CLOCK_MONOTONIC) - opened_nanoseconds) / (double)(ticks() - opened_ticks);
  provide_signal_stack();
  catch_fatal_signals();
}

/* Until MPI_Init returns, only the launcher knows the rank. */
static int32_t number_from_launcher(const char *const names[3], int32_t fallback) {
  for (int i = 0; i < 3; i++)
    if (getenv(names[i]))
      return atoi(getenv(names[i]));
  return fallback;
}

/* A forked child shares the mapping of the journal, and must not write to it. */
static void forget_recorder(void) { open_recorder = NULL; }

static void open_process_recorder(void) {
  struct recorder *r = &process_recorder;
  int saved = errno;
  if (journal_open(&r->journal, getpid())) {
    static const char *const ranks[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"};
    static const char *const sizes[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_NTASKS"};
    r->journal.header->rank = number_from_launcher(ranks, -1);
    r->journal.header->size = number_from_launcher(sizes, 0);
    opened_nanoseconds = nanoseconds(CLOCK_MONOTONIC);
    opened_ticks = ticks();
    pthread_atfork(NULL, NULL, forget_recorder);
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
  double gap = r->journal.header->inside ? 0 : (double)(ticks() - r->returned_at) * tick_nanoseconds;
  c->flops = gap < 1000 ? 0 : (double)(int64_t)gap;
  c->seconds = 0;
}

static void start_call(struct call *c) { (void)c; }

static double time_in_poll(struct call *c) {
  (void)c;
  return 0;
}

static void time_after_call(struct call *c) { c->recorder->returned_at = ticks(); }

static int folds_memory(void) { return 0; }
