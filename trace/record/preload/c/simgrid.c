/* Recording under smpirun, where each rank is an actor of one process, and time is simulated. */

#include <simgrid/actor.h>
#include <simgrid/engine.h>
#include <sys/resource.h>
#include <xbt/config.h>

enum { HAS_INTERCOMMS = 0, HAS_NEIGHBORS = 0 };

/* SMPI runs error handlers between the MPI_ and the PMPI_ function, so a wrapper stands in front of the first. */
#define EXPORT_WRAPPER(name)                                                                                           \
  EXPORT extern __typeof(wrap_##name) mpi_##name##_ __asm__("MPI_" #name) __attribute__((alias("wrap_" #name)))

/* The function that one of this library stands in front of. */
#define NEXT(name)                                                                                                     \
  ({                                                                                                                   \
    static __typeof(name) *next_;                                                                                      \
    next_ ? next_ : (next_ = (__typeof(name) *)dlsym(RTLD_NEXT, #name));                                               \
  })

static void *find_real(const char *name) {
  char symbol[64];
  snprintf(symbol, sizeof symbol, "MPI_%s", name);
  return dlsym(RTLD_NEXT, symbol);
}

/* Actors */

struct actor {
  struct recorder recorder;
  struct thread thread;
  int tried_to_open, initialized;
  char *copy;        /* the path of its own copy of the program */
  struct call *call; /* the recorded call that it is in */
  int error;         /* the code with which SMPI has rejected that call */

  int64_t computing_since; /* in CPU time, or 0 while the program's computation is not measured */
  double flops;            /* executed since the last call */
  double accounted_until;  /* the simulated time that the journal and flops explain */
  double burst;            /* the flops that the present call has journalled, and has yet to execute */
};

static struct actor **actors; /* by process id, where 0 is SimGrid's kernel */
static size_t actor_slots;

static size_t actor_id(void) { return sg_actor_self() ? (size_t)sg_actor_self_get_pid() : 0; }

/* The running actor if it has a journal, or else NULL. */
static struct actor *recorded_actor(void) {
  size_t id = actor_id();
  return id < actor_slots && actors[id] && actors[id]->recorder.journal.header ? actors[id] : NULL;
}

static struct actor *current_actor(void) {
  size_t id = actor_id();
  if (id >= actor_slots) {
    size_t slots = 2 * id + 1;
    actors = xbt_realloc(actors, slots * sizeof *actors);
    memset(actors + actor_slots, 0, (slots - actor_slots) * sizeof *actors);
    actor_slots = slots;
  }
  if (!actors[id])
    actors[id] = xbt_malloc0(sizeof **actors);
  return actors[id];
}

static struct thread *current_thread(void) { return &current_actor()->thread; }

/* Reaching the program's calls. SimGrid loads a copy of the program for each rank, and has it prefer its own
 * libraries to a preloaded one. So the addresses that it imports are replaced once it is loaded. */

static const char *program;

__attribute__((constructor)) static void note_program(int argc, char **argv) { program = argc > 1 ? argv[1] : NULL; }

/* A rank's copy is deleted as soon as it is loaded. */
static const char *original_path(const char *path) {
  const char *copy = current_actor()->copy;
  return copy && program && strcmp(path, copy) == 0 ? program : path;
}

/* This library's function for one that the copy imports from SimGrid, or NULL. A program that defines an MPI_
 * function itself reaches SimGrid by the PMPI_ name. */
static void *replacement(void *copy, const char *name) {
  if (strncmp(name, "MPI_", 4) != 0 && strncmp(name, "PMPI_", 5) != 0 && strncmp(name, "smpi_", 5) != 0)
    return NULL;
  if (dlsym(copy, name) != dlsym(RTLD_NEXT, name))
    return NULL;
  name += name[0] == 'P';
  void *first = dlsym(RTLD_DEFAULT, name);
  return first != dlsym(RTLD_NEXT, name) ? first : NULL;
}

struct imports {
  void *copy;
  uintptr_t bias;
  const ElfW(Sym) *symbols;
  const char *names;
};

static void replace_imports(const struct imports *in, uintptr_t table, size_t bytes) {
  const ElfW(Rela) *relocations = (const ElfW(Rela) *)table;
  for (size_t i = 0; i < bytes / sizeof *relocations; i++) {
    const ElfW(Sym) *symbol = &in->symbols[ELF64_R_SYM(relocations[i].r_info)];
    void *function = replacement(in->copy, in->names + symbol->st_name);
    if (function)
      *(void **)(in->bias + relocations[i].r_offset) = function;
  }
}

/* Protects the pages that the loader makes read-only after relocation. */
static void protect_relro(const struct dl_phdr_info *info, int protection) {
  uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
  for (int i = 0; i < info->dlpi_phnum; i++) {
    uintptr_t low = info->dlpi_addr + info->dlpi_phdr[i].p_vaddr, high = low + info->dlpi_phdr[i].p_memsz;
    if (info->dlpi_phdr[i].p_type == PT_GNU_RELRO)
      mprotect((void *)(low / page * page), (high / page - low / page) * page, protection);
  }
}

struct loaded {
  void *copy;
  struct link_map *next; /* the copy, and then the libraries that were loaded with it */
};

static int redirect_object(struct dl_phdr_info *info, size_t size, void *data) {
  struct loaded *loaded = data;
  (void)size;
  if (!loaded->next || info->dlpi_addr != loaded->next->l_addr)
    return 0;
  uintptr_t values[DT_NUM] = {0};
  for (const ElfW(Dyn) *entry = loaded->next->l_ld; entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag < DT_NUM)
      values[entry->d_tag] = entry->d_un.d_val;
  struct imports in = {loaded->copy, info->dlpi_addr, (void *)values[DT_SYMTAB], (void *)values[DT_STRTAB]};
  protect_relro(info, PROT_READ | PROT_WRITE);
  replace_imports(&in, values[DT_RELA], values[DT_RELASZ]);
  replace_imports(&in, values[DT_JMPREL], values[DT_PLTRELSZ]);
  protect_relro(info, PROT_READ);
  loaded->next = loaded->next->l_next;
  return 0;
}

EXPORT void *dlopen(const char *path, int flags) {
  struct loaded loaded = {NEXT(dlopen)(path, flags), NULL};
  if (!loaded.copy || !path)
    return loaded.copy;
  if (actor_id() && !current_actor()->copy && (dlsym(loaded.copy, "main") || dlsym(loaded.copy, "user_main_")))
    current_actor()->copy = strdup(path);
  if (flags & RTLD_DEEPBIND && dlinfo(loaded.copy, RTLD_DI_LINKMAP, &loaded.next) == 0)
    dl_iterate_phdr(redirect_object, &loaded);
  dlerror(); /* forgets the look-ups that failed */
  return loaded.copy;
}

/* Time. SMPI would measure the recorder along with the program, and not tell what it executed. So the recorder
 * measures and executes computation in its place, by its settings. Other time that passes between two calls,
 * as in a sleep or in MPI_Wtime, is journalled as seconds. */

extern double _smpi_cfg_host_speed; /* smpi/host-speed, in flops a second */
static int simulates_computation;
static double shortest_burst;

static void take_over_computation(void) {
  simulates_computation = sg_cfg_get_boolean("smpi/simulate-computation");
  shortest_burst = sg_cfg_get_double("smpi/cpu-threshold");
  sg_cfg_set_boolean("smpi/simulate-computation", "no");
}

static double flops_in(double seconds) { return seconds < shortest_burst ? 0 : seconds * _smpi_cfg_host_speed; }

static void start_measuring(struct actor *a) {
  if (simulates_computation && a->initialized)
    a->computing_since = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
}

/* Returns the flops since start_measuring. */
static double stop_measuring(struct actor *a) {
  int64_t since = a->computing_since;
  a->computing_since = 0;
  return since ? flops_in((double)(nanoseconds(CLOCK_THREAD_CPUTIME_ID) - since) * 1e-9) : 0;
}

/* The running actor if it is recorded and between calls, or else NULL. */
static struct actor *actor_between_calls(void) {
  struct actor *a = recorded_actor();
  return a && !a->call ? a : NULL;
}

EXPORT void smpi_execute_flops(double flops) {
  struct actor *a = actor_between_calls();
  double start = simgrid_get_clock();
  NEXT(smpi_execute_flops)(flops);
  if (a) {
    a->flops += flops;
    a->accounted_until += simgrid_get_clock() - start;
  }
}

EXPORT void smpi_execute(double seconds) {
  if (!actor_between_calls())
    NEXT(smpi_execute)(seconds);
  else if (flops_in(seconds) > 0)
    smpi_execute_flops(flops_in(seconds));
}

/* SMPI calls these two around all that reads or advances the clock, so the program's own timers see what it
 * has computed. */
EXPORT void smpi_bench_end(void) {
  struct actor *a = actor_between_calls();
  double flops = a ? stop_measuring(a) : 0;
  NEXT(smpi_bench_end)();
  if (flops > 0)
    smpi_execute_flops(flops);
}

EXPORT void smpi_bench_begin(void) {
  struct actor *a = actor_between_calls();
  NEXT(smpi_bench_begin)();
  if (a)
    start_measuring(a);
}

static double unaccounted_seconds(const struct actor *a) {
  double seconds = simgrid_get_clock() - a->accounted_until;
  return seconds > 1e-12 ? seconds : 0; /* less is an error of rounding */
}

static void time_before_call(struct call *c) {
  struct actor *a = current_actor();
  a->burst = stop_measuring(a);
  c->flops = a->flops + a->burst;
  c->seconds = unaccounted_seconds(a);
  a->flops = 0;
  a->call = c;
  a->error = MPI_SUCCESS;
}

/* Executing lets other actors run, and one of them may end the process. So the call is journalled first. */
static void start_call(struct call *c) {
  struct actor *a = current_actor();
  (void)c;
  if (a->burst > 0)
    smpi_execute_flops(a->burst);
  a->accounted_until = simgrid_get_clock();
}

static double time_in_poll(struct call *c) {
  (void)c;
  return unaccounted_seconds(current_actor());
}

static void time_after_call(struct call *c) {
  struct actor *a = current_actor();
  (void)c;
  a->call = NULL;
  a->accounted_until = simgrid_get_clock();
  start_measuring(a);
}

/* How an actor ends */

static void note_exit(int status, void *unused) {
  struct actor *a = recorded_actor();
  (void)unused;
  if (a)
    record_exit_call(&a->recorder, status);
}

EXPORT void smpi_exit(int status) {
  note_exit(status, NULL);
  NEXT(smpi_exit)(status);
  abort(); /* not reached */
}

/* SimGrid kills the actors after a deadlock or MPI_Abort, and their journals then stay as they are. It does
 * not tell what main returned. */
static void note_return(int killed, void *actor) {
  if (!killed)
    record_exit(((struct actor *)actor)->recorder.journal.header, 0);
}

/* SMPI asks for an error's text just before it runs the error handler, which by default aborts. */
EXPORT int PMPI_Error_string(int code, char *text, int *length) {
  struct actor *a = recorded_actor();
  if (a) {
    reject_local(&a->thread, code);
    a->error = code;
  }
  return NEXT(PMPI_Error_string)(code, text, length);
}

static struct recorder *signalled_recorder(int number) {
  struct actor *a = recorded_actor();
  if (a && a->call && a->error != MPI_SUCCESS && number == SIGABRT) {
    begin_return(a->call, a->error, 0);
    leave(a->call);
  }
  return a ? &a->recorder : NULL;
}

/* Opening */

/* SMPI makes an actor's MPI_COMM_SELF when it is first named. Before MPI_Init, that would take the number of
 * one of Fortran's predefined handles. */
#undef MPI_COMM_SELF

static void after_init(struct recorder *r) {
  current_actor()->initialized = 1;
  put_constant(r, "COMM_SELF", HANDLE(smpi_process_comm_self()));
}

/* Prepares the process, and returns the number of ranks. */
static int32_t start_recording(void) {
  struct rlimit files; /* each journal keeps one open */
  if (getrlimit(RLIMIT_NOFILE, &files) == 0)
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
  take_over_computation();
  catch_fatal_signals();
  on_exit(note_exit, NULL);
  return (int32_t)sg_actor_count();
}

static struct recorder *current_recorder(void) {
  static int32_t ranks;
  struct actor *a = current_actor();
  struct recorder *r = &a->recorder;
  if (!a->tried_to_open && actor_id() && journal_open(&r->journal, (long)actor_id())) {
    if (!ranks)
      ranks = start_recording();
    r->journal.header->simulated = 1;
    r->journal.header->rank = (int32_t)actor_id() - 1;
    r->journal.header->size = ranks;
    put_constants(r);
    sg_actor_on_exit(note_return, a);
  }
  a->tried_to_open = 1;
  return r->journal.header ? r : NULL;
}

/* SMPI's shared allocations all lie in the same memory, so that any write changes them all. */

static int has_shared_allocations;

static int folds_memory(void) {
  return has_shared_allocations || sg_cfg_get_double("smpi/auto-shared-malloc-thresh") > 0;
}

EXPORT void *smpi_shared_malloc(size_t size, const char *file, int line) {
  has_shared_allocations = 1;
  return NEXT(smpi_shared_malloc)(size, file, line);
}

EXPORT void *smpi_shared_malloc_partial(size_t size, const size_t *shared_offsets, int shared_blocks) {
  has_shared_allocations = 1;
  return NEXT(smpi_shared_malloc_partial)(size, shared_offsets, shared_blocks);
}
