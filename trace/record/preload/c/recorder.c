/* The state of one rank's recorder, and what it needs from the MPI that it runs on. */

enum { MOST_MODULES = 256 };

/* A call from a binding, as of Fortran or C++, was made further up the stack. One from mpi4py was made by a script. */
enum module_kind { PROGRAM, BINDING, MPI4PY, SCRIPT };

struct module {
  uintptr_t low, high;
  enum module_kind kind;
};

/* A call that has changed nothing, in a period of such calls. */
struct poll_slot {
  uint64_t hash, period;
  off_t counts; /* where they are in the journal, if it is a poll that failed */
  int computed; /* before the call, when it was last made */
};

struct recorder {
  struct journal journal;
  /* The first thread to call MPI needs no lock until another does. It only tells when it is writing. */
  struct thread *first_thread;
  int is_shared, first_is_writing;
  pthread_mutex_t lock;
  int threads, has_cancelled;
  int is_running;    /* between MPI_Init and MPI_Finalize */
  int has_callbacks; /* which MPI may run inside a poll */
  int64_t returned_at; /* when the last call returned */
  uintptr_t last_caller;
  struct module modules[MOST_MODULES];
  int module_count, last_module, runs_script;
  uint64_t poll_period; /* counts the polling loops */
  struct poll_slot *poll_slots; /* a hash table, in which the slots of earlier periods are free */
  size_t poll_capacity, poll_count;
  double carried_flops, carried_seconds; /* from before calls that were taken back */
  uint64_t watched; /* has a bit for each watch that is in use */
  struct watch *watches[64];
  uint8_t starts_by_site[1024]; /* by a hash of the caller */
};

/* A thread's own state. */
struct thread {
  int depth; /* so that the calls which MPI makes itself are not recorded */
  int number;
  enum { OUTSIDE, ALONE, LOCKED } access; /* to the recorder */
  int asks; /* the recorder is asking MPI, so that an error is none of the program's */
  /* The class of the error that MPI has found in the present call, and where on the stack its handler runs. */
  int rejected;
  uintptr_t frame;
  /* The local call that it is in, unless the caller is NULL. */
  int local_function;
  void *local_caller;
};

/* One call, from its start to its return. */
struct call {
  struct recorder *recorder;
  struct thread *thread;
  off_t start, arguments, end; /* of its records in the journal */
  uintptr_t previous_caller;
  /* What the rank did since its last call: computation, and other time that passed. */
  double flops, seconds;
};

static struct thread *current_thread(void);
static struct recorder *current_recorder(void); /* NULL if nothing is recorded */
static void *find_real(const char *name);       /* the name is without its prefix */
static void time_before_call(struct call *);    /* sets flops and seconds */
static void start_call(struct call *);          /* follows the records of the arguments */
static double time_in_poll(struct call *);      /* the seconds that a poll cost in a simulation */
static void time_after_call(struct call *);
static const char *original_path(const char *); /* of a loaded file, which may be a copy */
static int folds_memory(void);                  /* whether the buffers of all ranks may be the same memory */
static void after_init(struct recorder *);
static void put_constants(struct recorder *);

/* Any program may come here, since a faulty one uses more threads than it has asked MPI for. */
SHARED void lock_shared(struct recorder *r, struct thread *thread) {
  pthread_mutex_lock(&r->lock);
  thread->access = LOCKED;
  if (!r->first_thread) {
    __atomic_store_n(&r->first_thread, thread, __ATOMIC_RELAXED);
  } else if (!r->is_shared) {
    __atomic_store_n(&r->is_shared, 1, __ATOMIC_SEQ_CST);
    /* The first thread uses no memory barrier, so its last store is given time to arrive. */
    do
      usleep(100);
    while (__atomic_load_n(&r->first_is_writing, __ATOMIC_ACQUIRE));
  }
}

static inline void lock(struct recorder *r, struct thread *thread) {
  if (thread->access != OUTSIDE)
    return;
  if (thread == __atomic_load_n(&r->first_thread, __ATOMIC_RELAXED)) {
    __atomic_store_n(&r->first_is_writing, 1, __ATOMIC_RELAXED);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (!__atomic_load_n(&r->is_shared, __ATOMIC_ACQUIRE)) {
      thread->access = ALONE;
      return;
    }
    __atomic_store_n(&r->first_is_writing, 0, __ATOMIC_RELAXED);
  }
  lock_shared(r, thread);
}

static inline void unlock(struct recorder *r, struct thread *thread) {
  if (thread->access == ALONE)
    __atomic_store_n(&r->first_is_writing, 0, __ATOMIC_RELEASE);
  else if (thread->access == LOCKED)
    pthread_mutex_unlock(&r->lock);
  thread->access = OUTSIDE;
}

SHARED void put_numbers(struct recorder *r, const int64_t *numbers, int count) {
  journal_put(&r->journal, numbers, count);
}

#define PUT(r, ...) put_numbers(r, (const int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

static inline void put(struct recorder *r, int64_t number) { journal_put(&r->journal, &number, 1); }

/* The bits of a number, in an order in which round ones take few bytes. */
static inline int64_t real_bits(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return (int64_t)__builtin_bswap64(bits);
}

/* Writes an array of characters, integers or handles, each of this size. */
SHARED void put_list(struct recorder *r, const void *items, size_t size, int64_t length) {
  put(r, length > 0 ? length : 0);
  for (int64_t i = 0; i < length; i++)
    if (size == 1)
      put(r, ((const char *)items)[i]);
    else
      put(r, size == 4 ? ((const int32_t *)items)[i] : ((const int64_t *)items)[i]);
}

#define PUT_LIST(r, items, length) put_list(r, items, sizeof *(items), (items) ? (int64_t)(length) : 0)

static void put_text(struct recorder *r, const char *text) { PUT_LIST(r, text, strlen(text)); }

SHARED void put_constant(struct recorder *r, const char *name, int64_t value) {
  journal_begin(&r->journal);
  put_text(r, name);
  put(r, value);
  journal_commit(&r->journal, CONSTANT);
}
