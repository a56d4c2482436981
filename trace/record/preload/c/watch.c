/* Noticing that a send buffer changes before its operation completes. A sample of its memory is copied when the
 * operation starts, and compared when it completes. The journal gets only the places that differ, and the assembler
 * keeps those that the type map covers. Comparing too early is harmless, so that is what happens in any doubt. */

enum {
  SAMPLE_BYTES = 4096,
  SAMPLE_PIECES = 4, /* of a longer buffer, from its start to its end */
  MOST_CHANGES = 128,
  MOST_PERSISTENT_WATCHES = 48,
  /* Each call site has its first operations watched, and then one in so many. */
  FIRST_WATCHED = 64,
  WATCH_PERIOD = 61,
  FEW_REQUESTS = 32
};

struct watch {
  MPI_Request request;
  MPI_Win window;
  int persistent;
  uintptr_t start, length;
  ssize_t copied; /* not positive while a persistent request is inactive */
  uint8_t copy[SAMPLE_BYTES];
};

#define EACH_WATCH(r, slot)                                                                                            \
  for (uint64_t rest_ = (r)->watched, slot; rest_ && (slot = (uint64_t)__builtin_ctzll(rest_), 1); rest_ &= rest_ - 1)

static void end_watch(struct recorder *r, uint64_t slot) { r->watched &= ~((uint64_t)1 << slot); }

static inline int is_due(struct recorder *r) {
  uint8_t *count = &r->starts_by_site[r->last_caller * 0x9e3779b97f4a7c15 >> 54];
  if (++*count == FIRST_WATCHED + WATCH_PERIOD)
    *count = FIRST_WATCHED;
  return *count <= FIRST_WATCHED;
}

/* The address of the byte at this place of a sample. */
static uintptr_t sampled_address(const struct watch *w, size_t place) {
  size_t piece = place / (SAMPLE_BYTES / SAMPLE_PIECES);
  uintptr_t skipped = w->length > SAMPLE_BYTES ? w->length - SAMPLE_BYTES : 0;
  return w->start + place + skipped * piece / (SAMPLE_PIECES - 1);
}

/* The kernel does the reading, and stops at memory that is not mapped, since the program may have freed it. */
static ssize_t read_sample(struct recorder *r, const struct watch *w, uint8_t *sample) {
  struct iovec to = {sample, SAMPLE_BYTES}, from[SAMPLE_PIECES];
  unsigned long pieces = w->length > SAMPLE_BYTES ? SAMPLE_PIECES : 1;
  size_t each = pieces > 1 ? SAMPLE_BYTES / SAMPLE_PIECES : w->length;
  for (size_t i = 0; i < pieces; i++)
    from[i] = (struct iovec){(void *)sampled_address(w, i * each), each};
  int saved = errno;
  ssize_t copied = process_vm_readv(r->journal.header->pid, &to, 1, from, pieces, 0);
  errno = saved;
  return copied;
}

/* Follows a call that has begun to send, or has made a persistent send. With a null type, the sample is the memory
 * from the buffer on. The request is NULL if the call makes none. */
SHARED void watch_buffer(struct call *c, const void *buffer, int64_t count, MPI_Datatype type,
                         const MPI_Request *request, MPI_Win window, int persistent) {
  struct recorder *r = c->recorder;
  lock(r, c->thread);
  if (persistent ? __builtin_popcountll(r->watched) >= MOST_PERSISTENT_WATCHES : !is_due(r) || !~r->watched)
    return;
  if (!buffer || buffer == MPI_IN_PLACE || count <= 0 || (request && *request == MPI_REQUEST_NULL) || folds_memory())
    return;
  int slot = __builtin_ctzll(~r->watched);
  struct watch *w = r->watches[slot] = r->watches[slot] ? r->watches[slot] : malloc(sizeof *w);
  if (!w)
    return;
  MPI_Aint lower_bound = 0, extent = 0, data_start = 0, data_length = SAMPLE_BYTES;
  c->thread->asks = 1;
  if (type != MPI_DATATYPE_NULL) {
    PMPI_Type_get_extent(type, &lower_bound, &extent);
    PMPI_Type_get_true_extent(type, &data_start, &data_length);
  }
  w->request = request ? *request : MPI_REQUEST_NULL;
  w->window = window;
  w->persistent = persistent;
  w->start = (uintptr_t)buffer + (uintptr_t)data_start;
  w->length = (uintptr_t)data_length + (extent > 0 ? (uintptr_t)(count - 1) * (uintptr_t)extent : 0);
  w->copied = persistent ? 0 : read_sample(r, w, w->copy);
  r->watched |= (uint64_t)1 << slot;
  journal_begin(&r->journal);
  put(r, slot);
  journal_commit(&r->journal, WATCHED);
}

SHARED void watch_starts(struct call *c, const MPI_Request *requests, int count) {
  struct recorder *r = c->recorder;
  lock(r, c->thread);
  if (!r->watched || !is_due(r))
    return;
  EACH_WATCH(r, slot)
    for (int i = 0; i < count; i++)
      if (r->watches[slot]->request == requests[i])
        r->watches[slot]->copied = read_sample(r, r->watches[slot], r->watches[slot]->copy);
}

/* Writes a record for each stretch of the sample that has changed, and ends the watch unless it is persistent. */
static void compare_sample(struct recorder *r, uint64_t slot) {
  struct watch *w = r->watches[slot];
  uint8_t now[SAMPLE_BYTES];
  ssize_t length = w->copied > 0 ? read_sample(r, w, now) : 0;
  length = length < w->copied ? length : w->copied;
  int left = length > 0 && memcmp(now, w->copy, (size_t)length) != 0 ? MOST_CHANGES : 0;
  for (ssize_t i = 0; left > 0 && i < length; i++) {
    if (now[i] == w->copy[i])
      continue;
    ssize_t first = i;
    while (i + 1 < length && (i + 1) % (SAMPLE_BYTES / SAMPLE_PIECES) != 0 && now[i + 1] != w->copy[i + 1])
      i++;
    journal_begin(&r->journal);
    PUT(r, (int64_t)slot, (int64_t)sampled_address(w, (size_t)first), i + 1 - first);
    journal_commit(&r->journal, CHANGED);
    left--;
  }
  w->copied = 0;
  if (!w->persistent)
    end_watch(r, slot);
}

/* Follows a call that completes transfers on a window. */
SHARED void compare_window(struct call *c, MPI_Win window) {
  lock(c->recorder, c->thread);
  EACH_WATCH(c->recorder, slot)
    if (c->recorder->watches[slot]->window == window)
      compare_sample(c->recorder, slot);
}

/* The handles that a call is given, which it may overwrite. There are none if nothing is watched. */
struct given_requests {
  int count;
  MPI_Request *items, few[FEW_REQUESTS];
};

static inline void keep_requests(struct recorder *r, struct given_requests *given, const MPI_Request *requests,
                                 int count) {
  given->count = 0;
  if (!r->watched || !requests || count <= 0)
    return;
  given->items = count > FEW_REQUESTS ? malloc((size_t)count * sizeof *requests) : given->few;
  if (!given->items) {
    r->watched = 0;
    return;
  }
  memcpy(given->items, requests, (size_t)count * sizeof *requests);
  given->count = count;
}

/* Follows a call that has completed so many of the given requests: those at the indices, or else the first ones.
 * Several operations may have one handle. A negative number means that the requests are freed or have failed. */
SHARED void compare_requests(struct call *c, struct given_requests *given, int completed, const int *indices) {
  struct recorder *r = c->recorder;
  lock(r, c->thread);
  for (int i = 0; i < (completed < 0 ? given->count : completed); i++) {
    int index = indices && completed > 0 ? indices[i] : i;
    if (index < 0 || index >= given->count || given->items[index] == MPI_REQUEST_NULL)
      continue;
    EACH_WATCH(r, slot)
      if (r->watches[slot]->request == given->items[index])
        (completed < 0 ? end_watch : compare_sample)(r, slot);
  }
  if (given->items != given->few)
    free(given->items);
}
