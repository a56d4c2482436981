/* The journal: a file that is mapped into memory, so that it outlives any death of the process.
 * Package journal describes its layout, and reads it. */

enum record { CALL = 1, LISTS, RETURN, FAILED_POLLS, MODULE, CONSTANT, WATCHED, CHANGED };

struct header {
  char magic[8];
  uint64_t version;
  uint64_t records; /* grows whenever a call starts or returns */
  uint64_t fault_address;
  int64_t ended_at; /* in nanoseconds since 1970 */
  int32_t rank, size, pid;
  int32_t inside; /* the calls that have not returned */
  int32_t threads_may_overlap, simulated;
  int32_t signal, exited, status;
  int32_t write_error;
  char host[64];
  int32_t rejected_thread, rejected_class; /* of a call that is in MPI's error handler */
};

/* The counts of a poll that keeps failing. They are updated in place. */
struct failed_polls {
  uint64_t calls;
  double flops, seconds; /* between the calls */
  double own_seconds;    /* in them */
  double last_seconds;   /* in the last of them */
};

struct journal {
  struct header *header;
  int file;
  ino_t inode;
  /* The part of the file from offset on is mapped at window. A record is being written from start to next. */
  off_t offset;
  off_t pinned; /* unless 0, the file stays mapped from here on */
  uint8_t *window, *end, *start, *next;
  size_t growth;
  uint8_t overflow[256]; /* takes what cannot be written once the disk is full */
};

enum { HEADER_BYTES = 4096, FIRST_GROWTH = 1 << 16, MOST_GROWTH = 1 << 21, LONGEST_NUMBER = 10 };

static off_t journal_position(const struct journal *j, const uint8_t *at) { return j->offset + (at - j->window); }

/* Fills a part of the file with zeros, since a write to a mapping on a full disk would kill the program. So would
 * passing its limit on the size of files. It returns an error number. Writing costs less than posix_fallocate,
 * whose pages are read in later. */
static int journal_allocate(struct journal *j, off_t offset, size_t length) {
  static char zeros[1 << 18];
  struct rlimit limit;
  struct stat status;
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)offset + length > limit.rlim_cur)
    return EFBIG;
  if (fstat(j->file, &status) != 0 || (j->inode && status.st_ino != j->inode))
    return EBADF; /* the program has closed the descriptor, which may now be that of a file of its own */
  j->inode = status.st_ino;
  while (length > 0) {
    ssize_t written = pwrite(j->file, zeros, length < sizeof zeros ? length : sizeof zeros, offset);
    if (written > 0) {
      offset += written;
      length -= (size_t)written;
    } else if (written == 0 || errno != EINTR) {
      return written ? errno : ENOSPC;
    }
  }
  return 0;
}

/* Maps more of the file, from the page of the present record on. */
static __attribute__((noinline)) void journal_grow(struct journal *j) {
  if (!j->header->write_error) {
    off_t start = journal_position(j, j->start), next = journal_position(j, j->next);
    off_t first = j->pinned ? j->pinned : start, offset = first - first % sysconf(_SC_PAGESIZE);
    size_t length = (size_t)(next - offset) + j->growth;
    int saved = errno, error = journal_allocate(j, next, j->growth);
    uint8_t *window = error ? MAP_FAILED : mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, j->file, offset);
#ifdef MADV_POPULATE_WRITE
    if (window != MAP_FAILED && !j->pinned)
      madvise(window, length, MADV_POPULATE_WRITE); /* which costs less than a fault for each page */
#endif
    if (window == MAP_FAILED)
      j->header->write_error = error ? error : errno;
    if (j->window)
      munmap(j->window, (size_t)(j->end - j->window));
    errno = saved;
    if (window != MAP_FAILED) {
      j->offset = offset;
      j->window = window;
      j->end = window + length;
      j->start = window + (start - offset);
      j->next = window + (next - offset);
      if (j->growth < MOST_GROWTH)
        j->growth *= 2;
      return;
    }
  }
  j->window = j->start = j->next = j->overflow;
  j->end = j->overflow + sizeof j->overflow;
}

static inline void journal_reserve(struct journal *j, size_t bytes) {
  if (__builtin_expect((size_t)(j->end - j->next) < bytes, 0))
    journal_grow(j);
}

static inline uint8_t *encode(uint8_t *next, int64_t number) {
  uint64_t rest = (uint64_t)number << 1 ^ (uint64_t)(number >> 63);
  for (; rest >= 0x80; rest >>= 7)
    *next++ = (uint8_t)(rest | 0x80);
  *next++ = (uint8_t)rest;
  return next;
}

static inline void journal_put(struct journal *j, const int64_t *numbers, int count) {
  journal_reserve(j, (size_t)count * LONGEST_NUMBER);
  uint8_t *next = j->next;
  for (int i = 0; i < count; i++)
    next = encode(next, numbers[i]);
  j->next = next;
}

static inline void journal_begin(struct journal *j) {
  j->start = j->next;
  journal_reserve(j, 1);
  j->next++;
}

/* A record's first byte is written last, so that a reader never sees half of one. */
static inline void journal_commit(struct journal *j, enum record kind) {
  __atomic_store_n(j->start, (uint8_t)kind, __ATOMIC_RELEASE);
}

/* Creates a journal in the folder that rankstep names. It returns 0 if there is none, or on an error. */
static int journal_open(struct journal *j, long process) {
  const char *folder = getenv("RANKSTEP_JOURNALS");
  char host[sizeof j->header->host] = "", path[PATH_MAX];
  if (!folder)
    return 0;
  gethostname(host, sizeof host - 1);
  snprintf(path, sizeof path, "%s/%s-%ld-XXXXXX.journal", folder, host, process);
  j->file = mkostemps(path, (int)strlen(".journal"), O_CLOEXEC);
  int error = j->file < 0 ? errno : journal_allocate(j, 0, HEADER_BYTES);
  void *header = error ? MAP_FAILED : mmap(NULL, HEADER_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, j->file, 0);
  if (header == MAP_FAILED) {
    const char *reason = strerror(error ? error : errno);
    fprintf(stderr, "rankstep: cannot write a journal in %s on %s: %s\n", folder, host, reason);
    return 0;
  }
  j->header = header;
  j->header->version = TABLE_VERSION;
  j->header->rank = -1;
  j->header->pid = getpid();
  memcpy(j->header->host, host, sizeof host);
  memcpy(j->header->magic, "RANKSTEP", sizeof j->header->magic);
  j->offset = HEADER_BYTES;
  j->growth = FIRST_GROWTH;
  return 1;
}
