/* Local calls, such as MPI_Comm_rank. Programs make them often, and they matter only if MPI rejects them. So they are
 * recorded then, and before MPI_Init and after MPI_Finalize, where MPI may exit without running an error handler. */

typedef int local_function(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);

/* Records the local call that the thread is in, if there is one, as rejected with this code. */
static void reject_local(struct thread *thread, int code) {
  struct call c;
  void *caller = thread->local_caller;
  thread->local_caller = NULL;
  if (!caller || !enter(&c, thread->local_function, caller, 0))
    return;
  invoke(&c, CALL, 0);
  begin_return(&c, code, 0);
  leave(&c);
}

SHARED int call_local(local_function *real, int function, void *caller, const uintptr_t *w) {
  struct thread *thread = current_thread();
  struct recorder *r = thread->depth ? NULL : current_recorder();
  struct call c;
  int recorded = r && !r->is_running && enter(&c, function, caller, 0);
  if (recorded) {
    invoke(&c, CALL, 0);
  } else if (r) {
    thread->local_function = function;
    thread->local_caller = caller;
  }
  int result = real(w[0], w[1], w[2], w[3], w[4], w[5], w[6]);
  thread->local_caller = NULL;
  if (recorded) {
    begin_return(&c, result, 0);
    leave(&c);
  }
  return result;
}

#define LOCAL_WRAPPER(name, function)                                                                                  \
  UNOPTIMIZED static int wrap_##name(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f,     \
                                     uintptr_t g) {                                                                    \
    static void *cache;                                                                                                \
    return call_local((local_function *)real_function(&cache, #name), function, __builtin_return_address(0),           \
                      (const uintptr_t[]){a, b, c, d, e, f, g});                                                       \
  }                                                                                                                    \
  EXPORT_WRAPPER(name)
