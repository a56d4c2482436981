/* Noting that a real MPI rejects a call. Its error handler usually ends the run before the call returns, and a
 * handler of the recorder's own would change what MPI prints. So the recorder stands before the functions by which
 * Open MPI and MPICH call any handler. Where an MPI has none of these, such a call only never returns. */

/* Reports whether the error is the program's, and not that of a question which the recorder asked about a bad handle.
 * It does not take the recorder's lock, since MPI may hold its own. */
static int note_rejection(int code) {
  struct thread *thread = current_thread();
  struct recorder *r = open_recorder;
  if (thread->asks)
    return 0;
  reject_local(thread, code);
  if (!r || thread->depth != 1 || thread->rejected)
    return 1;
  unlock(r, thread);
  thread->asks = 1;
  thread->rejected = MPI_ERR_OTHER;
  PMPI_Error_class(code, &thread->rejected);
  thread->asks = 0;
  thread->frame = (uintptr_t)__builtin_frame_address(0);
  r->journal.header->ended_at = nanoseconds(CLOCK_REALTIME);
  r->journal.header->rejected_class = thread->rejected;
  r->journal.header->rejected_thread = thread->number;
  return 1;
}

#define NEXT(name) ((__typeof(name) *)dlsym(RTLD_NEXT, #name))

#if defined(OPEN_MPI)
EXPORT int ompi_errhandler_invoke(void *handler, void *object, int kind, int code, const char *message) {
  return note_rejection(code) ? NEXT(ompi_errhandler_invoke)(handler, object, kind, code, message) : code;
}
#else
EXPORT int MPIR_Err_return_comm(void *comm, const char *function, int code) {
  return note_rejection(code) ? NEXT(MPIR_Err_return_comm)(comm, function, code) : code;
}

EXPORT int MPIR_Err_return_win(void *win, const char *function, int code) {
  return note_rejection(code) ? NEXT(MPIR_Err_return_win)(win, function, code) : code;
}
#endif
