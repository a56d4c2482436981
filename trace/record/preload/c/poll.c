/* Keeping a polling loop in constant space. A period of polling starts with a poll that fails, and lasts until a
 * call does something. In it, only the first of like calls keeps its records. */

enum { FEWEST_POLL_SLOTS = 1 << 6, MOST_POLL_SLOTS = 1 << 20 };

static struct poll_slot *probe_slots(struct recorder *r, uint64_t hash) {
  for (uint64_t i = hash >> 32;; i++) {
    struct poll_slot *slot = &r->poll_slots[i & (r->poll_capacity - 1)];
    if (slot->period != r->poll_period || slot->hash == hash)
      return slot;
  }
}

static int grow_slots(struct recorder *r) {
  size_t old_capacity = r->poll_capacity, capacity = old_capacity ? 2 * old_capacity : FEWEST_POLL_SLOTS;
  struct poll_slot *old = r->poll_slots, *slots = capacity <= MOST_POLL_SLOTS ? calloc(capacity, sizeof *slots) : NULL;
  if (!slots)
    return 0;
  r->poll_slots = slots;
  r->poll_capacity = capacity;
  for (size_t i = 0; i < old_capacity; i++)
    if (old[i].period == r->poll_period)
      *probe_slots(r, old[i].hash) = old[i];
  free(old);
  return 1;
}

/* The slot of the calls that are like this one, or NULL if its records cannot be taken back. */
static struct poll_slot *find_slot(struct call *c, int *is_new) {
  struct recorder *r = c->recorder;
  struct journal *j = &r->journal;
  if (j->header->write_error || c->start < j->offset || c->end != journal_position(j, j->next))
    return NULL;
  if (2 * r->poll_count >= r->poll_capacity && !grow_slots(r)) {
    end_polling(r);
    return NULL;
  }
  if (r->poll_count == 0) {
    r->poll_period++;
    j->pinned = c->start;
  }
  const uint64_t prime = 0x100000001b3; /* of the FNV hash */
  uint64_t hash = r->last_caller * prime + (uint64_t)c->thread->number;
  for (const uint8_t *byte = j->window + (c->arguments - j->offset); byte < j->next; byte++)
    hash = (hash * prime) ^ *byte;
  hash *= 0x9e3779b97f4a7c15; /* so that the last bytes reach the high bits */
  struct poll_slot *slot = probe_slots(r, hash);
  *is_new = slot->period != r->poll_period;
  if (*is_new) {
    *slot = (struct poll_slot){hash, r->poll_period, 0, 1};
    r->poll_count++;
  }
  return slot;
}

/* A loop that computes does so in each round. In one that only spins, a lone gap is time that the system gave to
 * another process. A simulation has no such gaps. */
static void discount_spinning(struct call *c, struct poll_slot *slot) {
  int computed = c->flops > 0;
  if (!slot->computed && !c->recorder->journal.header->simulated)
    c->flops = 0;
  slot->computed = computed;
}

static void take_back(struct call *c) {
  struct journal *j = &c->recorder->journal;
  uint8_t *own = j->window + (c->start - j->offset);
  __atomic_store_n(own, 0, __ATOMIC_RELEASE);
  memset(own, 0, (size_t)(j->next - own));
  j->start = j->next = own;
  c->recorder->last_caller = c->previous_caller;
}

/* Ends a poll that failed. If a like one has failed in this period, it is counted there. */
SHARED void fold_poll(struct call *c, double seconds) {
  struct journal *j = &c->recorder->journal;
  struct failed_polls counts = {1, 0, 0, seconds, seconds};
  int is_new;
  lock(c->recorder, c->thread);
  struct poll_slot *slot = find_slot(c, &is_new);
  if (slot && slot->counts) {
    uint8_t *first = j->window + (slot->counts - j->offset);
    discount_spinning(c, slot);
    memcpy(&counts, first, sizeof counts);
    counts = (struct failed_polls){counts.calls + 1, counts.flops + c->flops, counts.seconds + c->seconds,
                                   counts.own_seconds + seconds, seconds};
    memcpy(first, &counts, sizeof counts);
    take_back(c);
  } else {
    journal_begin(j);
    put(c->recorder, c->thread->number);
    journal_reserve(j, sizeof counts);
    if (slot)
      slot->counts = journal_position(j, j->next);
    memcpy(j->next, &counts, sizeof counts);
    j->next += sizeof counts;
    journal_commit(j, FAILED_POLLS);
  }
  finish(c);
}

SHARED int all_null(const MPI_Request *requests, int count) {
  for (int i = 0; requests && i < count; i++)
    if (requests[i] != MPI_REQUEST_NULL)
      return 0;
  return 1;
}

/* Ends a test or wait that had only null requests, and returns 1, if it repeats one of this period. */
SHARED int drop_repeat(struct call *c, double seconds) {
  struct recorder *r = c->recorder;
  int is_new;
  lock(c->recorder, c->thread);
  struct poll_slot *slot = r->poll_count ? find_slot(c, &is_new) : NULL;
  if (!slot || is_new)
    return 0;
  discount_spinning(c, slot);
  r->carried_flops += c->flops;
  r->carried_seconds += c->seconds + seconds;
  take_back(c);
  finish(c);
  return 1;
}

/* As leave, for a call that changed nothing, so that the period goes on. */
SHARED void leave_idle(struct call *c) {
  journal_commit(&c->recorder->journal, RETURN);
  finish(c);
}
