/* The stages of a recorded call: enter, the numbers, begin_lists, the lists, invoke, the real function,
 * begin_return, the results, and leave. A call that changed nothing may end in poll.c. */

SHARED void *real_function(void **cache, const char *name) {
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

/* Starts the record of the results, and reports whether the call has any. */
SHARED int begin_return(struct call *c, int code, double seconds) {
  struct recorder *r = c->recorder;
  int class = code;
  c->thread->asks = 1;
  if (code != MPI_SUCCESS)
    PMPI_Error_class(code, &class);
  lock(c->recorder, c->thread);
  journal_begin(&r->journal);
  journal_put(&r->journal, (const int64_t[]){c->thread->number, real_bits(seconds), class}, 3);
  return code == MPI_SUCCESS;
}

static inline void finish(struct call *c) {
  struct header *header = c->recorder->journal.header;
  if (c->thread->rejected && header->rejected_thread == c->thread->number) {
    header->rejected_thread = header->rejected_class = 0;
    header->ended_at = 0;
  }
  header->inside--;
  header->records++;
  time_after_call(c);
  unlock(c->recorder, c->thread);
  c->thread->depth = c->thread->asks = c->thread->rejected = 0;
}

static inline void end_polling(struct recorder *r) {
  r->journal.pinned = 0;
  r->poll_count = 0;
}

SHARED void leave(struct call *c) {
  journal_commit(&c->recorder->journal, RETURN);
  end_polling(c->recorder);
  finish(c);
}

/* Starts the record of a call, or returns NULL if the call is not to be recorded. */
SHARED struct recorder *enter(struct call *c, int function, void *return_address, uint32_t null_pointers) {
  c->thread = current_thread();
  if (c->thread->rejected && (uintptr_t)c > c->thread->frame && (c->recorder = current_recorder())) {
    /* The program's error handler has left the last call, by an exception or by longjmp. */
    begin_return(c, c->thread->rejected, 0);
    leave(c);
  }
  struct recorder *r = c->recorder = c->thread->depth ? NULL : current_recorder();
  if (!r)
    return NULL;
  c->thread->depth = c->thread->asks = 1;
  lock(c->recorder, c->thread);
  if (!c->thread->number)
    c->thread->number = ++r->threads;
  time_before_call(c);
  c->flops += r->carried_flops;
  c->seconds += r->carried_seconds;
  r->carried_flops = r->carried_seconds = 0;
  uintptr_t caller = find_caller(r, return_address);
  struct journal *j = &r->journal;
  journal_begin(j);
  c->start = journal_position(j, j->start);
  int64_t step = (int64_t)(caller - r->last_caller);
  journal_put(j, (const int64_t[]){c->thread->number, real_bits(c->flops), real_bits(c->seconds), step}, 4);
  c->previous_caller = r->last_caller;
  r->last_caller = caller;
  c->arguments = journal_position(j, j->next);
  journal_put(j, (const int64_t[]){function, null_pointers}, 2);
  j->header->inside++;
  j->header->records++;
  return r;
}

SHARED void begin_lists(struct recorder *r) {
  journal_commit(&r->journal, CALL);
  journal_begin(&r->journal);
}

/* A poll keeps the lock, so that no other thread writes behind its records and they can be taken back. That is
 * safe as long as it runs no code of the program, which might wait for such a thread. */
SHARED void invoke(struct call *c, enum record last, int is_poll) {
  struct journal *j = &c->recorder->journal;
  journal_commit(j, last);
  c->end = journal_position(j, j->next);
  c->thread->asks = 0;
  if (!is_poll || c->recorder->has_callbacks)
    unlock(c->recorder, c->thread);
  start_call(c);
}
