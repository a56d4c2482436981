/* The state of one rank's recorder, and what it needs from the MPI that it runs on. */

enum { MOST_MODULES = 256, POLL_SLOTS = 1 << 12 };

/* A call from a binding, as of Fortran or C++, was made further up the stack. One from mpi4py was made by a script. */
enum module_kind { PROGRAM, BINDING, MPI4PY, SCRIPT };

struct module {
  uintptr_t low, high;
  enum module_kind kind;
};

/* Where the counts are of a poll that has failed since the last other call. */
struct poll_slot {
  uint64_t hash, period;
  off_t counts;
};

struct recorder {
  struct journal journal;
  int locks; /* threads may call MPI at the same time */
  pthread_mutex_t lock;
  int threads, has_cancelled;
  int64_t returned_at; /* when the last call returned */
  uintptr_t last_caller;
  struct module modules[MOST_MODULES];
  int module_count, last_module;
  uint64_t poll_period; /* grows with each call that is not a failed poll */
  struct poll_slot *poll_slots;
};

/* A thread's own state. */
struct thread {
  int depth; /* so that the calls which MPI makes itself are not recorded */
  int number;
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
static void after_init(struct recorder *);
static void put_constants(struct recorder *);

static inline void put(struct recorder *r, int64_t number) { journal_put(&r->journal, number); }

static inline void put_real(struct recorder *r, double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  put(r, (int64_t)__builtin_bswap64(bits)); /* round numbers then take few bytes */
}

#define PUT_LIST(r, items, length)                                                                                     \
  do {                                                                                                                 \
    int64_t length_ = (items) ? (int64_t)(length) : 0;                                                                 \
    put(r, length_ > 0 ? length_ : 0);                                                                                 \
    for (int64_t i_ = 0; i_ < length_; i_++)                                                                           \
      put(r, HANDLE((items)[i_]));                                                                                     \
  } while (0)

static void put_text(struct recorder *r, const char *text) { PUT_LIST(r, text, strlen(text)); }

static void put_constant(struct recorder *r, const char *name, int64_t value) {
  journal_begin(&r->journal);
  put_text(r, name);
  put(r, value);
  journal_commit(&r->journal, CONSTANT);
}
