/* Noting in the header how a rank ended. */

static struct header *signalled_header(int number); /* of the rank that got the signal, or NULL */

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

/* Notes the signal, and hands it to whoever had it before. A fault comes again by itself. */
static void note_signal(int number, siginfo_t *info, void *context) {
  struct header *header = signalled_header(number);
  if (header && !header->signal) {
    header->signal = number;
    header->ended_at = nanoseconds(CLOCK_REALTIME);
#if defined(__x86_64__)
    header->fault_address = (uint64_t)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    header->fault_address = ((ucontext_t *)context)->uc_mcontext.pc;
#endif
  }
  (void)context;
  sigaction(number, &earlier_actions[number], NULL);
  if (info->si_code <= 0)
    raise(number);
}

static void catch_fatal_signals(void) {
  struct sigaction action = {.sa_sigaction = note_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  for (size_t i = 0; i < sizeof fatal_signals / sizeof *fatal_signals; i++)
    sigaction(fatal_signals[i], &action, &earlier_actions[fatal_signals[i]]);
}
