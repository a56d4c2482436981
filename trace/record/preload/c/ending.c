/* Noting in the header how a rank ended. */

static struct recorder *signalled_recorder(int number); /* of the rank that got the signal, or NULL */

static void record_exit(struct header *header, int status) {
  if (header && !header->exited) {
    header->status = status;
    header->exited = 1;
    if (!header->signal)
      header->ended_at = nanoseconds(CLOCK_REALTIME);
  }
}

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
static struct sigaction earlier_actions[NSIG];

/* Whether an address is in a file that has called MPI. */
static int is_program(struct recorder *r, uintptr_t address) {
  struct module *module = known_module(r, address);
  return module && module->kind == PROGRAM;
}

/* The innermost place on the stack that is in the program, from an instruction outwards, or from here if that is 0.
 * A failed assertion, an uncaught exception and a bad pointer given to memcpy all get their signal in a library. */
static uintptr_t place_in_program(struct recorder *r, uintptr_t instruction) {
  if (is_program(r, instruction))
    return instruction;
  void *frames[64];
  int count = backtrace(frames, sizeof frames / sizeof *frames), i = 0;
  while (instruction && i < count && (uintptr_t)frames[i] != instruction)
    i++;
  for (; i < count; i++)
    if (is_program(r, (uintptr_t)frames[i]))
      return (uintptr_t)frames[i] - 1; /* the call, which comes before its return address */
  return instruction;
}

/* Notes a call of exit, with its place. */
static void record_exit_call(struct recorder *r, int status) {
  struct header *header = r->journal.header;
  if (!header->exited && !header->signal && !header->inside)
    header->fault_address = place_in_program(r, 0);
  record_exit(header, status);
}

/* Notes the signal, and hands it to whoever had it before. A fault comes again by itself. */
static void note_signal(int number, siginfo_t *info, void *context) {
  struct recorder *r = signalled_recorder(number);
  struct header *header = r ? r->journal.header : NULL;
  if (header && !header->signal) {
    header->signal = number;
    header->ended_at = nanoseconds(CLOCK_REALTIME);
#if defined(__x86_64__)
    header->fault_address = (uint64_t)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    header->fault_address = ((ucontext_t *)context)->uc_mcontext.pc;
#endif
    if ((uintptr_t)info->si_addr != header->fault_address) /* after a jump to nowhere, unwinding would fault too */
      header->fault_address = place_in_program(r, header->fault_address);
  }
  (void)context;
  sigaction(number, &earlier_actions[number], NULL);
  if (info->si_code <= 0)
    raise(number);
}

static void catch_fatal_signals(void) {
  void *frame;
  backtrace(&frame, 1); /* its first use loads a library, which a signal handler must not do */
  struct sigaction action = {.sa_sigaction = note_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  for (size_t i = 0; i < sizeof fatal_signals / sizeof *fatal_signals; i++)
    sigaction(fatal_signals[i], &action, &earlier_actions[fatal_signals[i]]);
}
