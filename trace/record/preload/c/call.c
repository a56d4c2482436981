/* The stages of a recorded call: enter, the numbers, begin_lists, the lists, invoke, the real function,
 * begin_return or fold_poll, the results, and leave. */

static inline void lock(struct recorder *r) {
  if (r->locks)
    pthread_mutex_lock(&r->lock);
}

static inline void unlock(struct recorder *r) {
  if (r->locks)
    pthread_mutex_unlock(&r->lock);
}

static void *real_function(void **cache, const char *name) {
  void *function = __atomic_load_n(cache, __ATOMIC_RELAXED);
  if (!function) {
    function = find_real(name);
    if (!function) {
      fprintf(stderr, "rankstep: this MPI has no MPI_%s\n", name);
      abort();
    }
    __atomic_store_n(cache, function, __ATOMIC_RELAXED);
  }
  return function;
}

/* Starts the record of a call, or returns NULL if the call is not to be recorded. */
static inline struct recorder *enter(struct call *c, int function, void *return_address, uint32_t null_pointers) {
  c->thread = current_thread();
  struct recorder *r = c->recorder = c->thread->depth ? NULL : current_recorder();
  if (!r)
    return NULL;
  c->thread->depth++;
  lock(r);
  if (!c->thread->number)
    c->thread->number = ++r->threads;
  time_before_call(c);
  uintptr_t caller = find_caller(r, return_address);
  struct journal *j = &r->journal;
  journal_begin(j);
  c->start = journal_position(j, j->start);
  put(r, c->thread->number);
  put_real(r, c->flops);
  put_real(r, c->seconds);
  put(r, (int64_t)(caller - r->last_caller));
  c->previous_caller = r->last_caller;
  r->last_caller = caller;
  c->arguments = journal_position(j, j->next);
  put(r, function);
  put(r, null_pointers);
  j->header->inside++;
  j->header->records++;
  return r;
}

static inline void begin_lists(struct recorder *r) {
  journal_commit(&r->journal, CALL);
  journal_begin(&r->journal);
}

static inline void invoke(struct call *c, enum record last) {
  struct journal *j = &c->recorder->journal;
  journal_commit(j, last);
  c->end = journal_position(j, j->next);
  unlock(c->recorder);
  start_call(c);
}

/* Starts the record of the results, and reports whether the call has any. */
static inline int begin_return(struct call *c, int code, double seconds) {
  struct recorder *r = c->recorder;
  int class = code;
  if (code != MPI_SUCCESS)
    PMPI_Error_class(code, &class);
  lock(r);
  r->poll_period++;
  journal_begin(&r->journal);
  put(r, c->thread->number);
  put_real(r, seconds);
  put(r, class);
  return code == MPI_SUCCESS;
}

static inline void finish(struct call *c) {
  struct header *header = c->recorder->journal.header;
  header->inside--;
  header->records++;
  time_after_call(c);
  unlock(c->recorder);
  c->thread->depth--;
}

static inline void leave(struct call *c) {
  journal_commit(&c->recorder->journal, RETURN);
  finish(c);
}

/* The slot of a poll whose records are the last in the journal and still mapped, or else NULL. */
static struct poll_slot *find_poll(struct call *c, uint64_t *hash) {
  struct recorder *r = c->recorder;
  struct journal *j = &r->journal;
  if (j->header->write_error || c->start < j->offset || c->end != journal_position(j, j->next))
    return NULL;
  *hash = r->last_caller;
  for (const uint8_t *byte = j->window + (c->arguments - j->offset); byte < j->next; byte++)
    *hash = (*hash ^ *byte) * 0x100000001b3;
  if (!r->poll_slots && !(r->poll_slots = calloc(POLL_SLOTS, sizeof *r->poll_slots)))
    return NULL;
  for (uint64_t i = 0; i < POLL_SLOTS; i++) {
    struct poll_slot *slot = &r->poll_slots[((*hash >> 32) + i) % POLL_SLOTS];
    if (slot->period != r->poll_period + 1 || slot->hash == *hash)
      return slot;
  }
  return NULL;
}

/* Ends a poll that failed. If the same poll has failed since the last other call, it is counted there, and
 * its own records are taken back. So a polling loop takes constant space. */
static void fold_poll(struct call *c, double seconds) {
  struct recorder *r = c->recorder;
  struct journal *j = &r->journal;
  struct failed_polls counts = {1, 0, seconds};
  uint64_t hash = 0;
  lock(r);
  struct poll_slot *slot = find_poll(c, &hash);
  if (slot && slot->period == r->poll_period + 1 && slot->counts >= j->offset) {
    uint8_t *first = j->window + (slot->counts - j->offset), *own = j->window + (c->start - j->offset);
    memcpy(&counts, first, sizeof counts);
    counts = (struct failed_polls){counts.calls + 1, counts.flops + c->flops, counts.seconds + c->seconds + seconds};
    memcpy(first, &counts, sizeof counts);
    __atomic_store_n(own, 0, __ATOMIC_RELEASE);
    memset(own, 0, (size_t)(j->next - own));
    j->start = j->next = own;
    r->last_caller = c->previous_caller;
  } else {
    journal_begin(j);
    put(r, c->thread->number);
    journal_reserve(j, sizeof counts);
    if (slot)
      *slot = (struct poll_slot){hash, r->poll_period + 1, journal_position(j, j->next)};
    memcpy(j->next, &counts, sizeof counts);
    j->next += sizeof counts;
    journal_commit(j, FAILED_POLLS);
  }
  finish(c);
}
