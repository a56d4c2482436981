/* Finding the program's call, and the file that its code comes from. */

#define WEAK __attribute__((weak, visibility("default")))

struct module_search {
  struct recorder *recorder;
  uintptr_t address;
  struct module found;
};

static enum module_kind kind_of(const char *path) {
  static const char *const bindings[] = {"libmpi_",   "libmpi.",    "libmpich",    "libmpifort",
                                         "libmpicxx", "libsimgrid", "libboost_mpi"};
  const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
  for (size_t i = 0; i < sizeof bindings / sizeof *bindings; i++)
    if (strncmp(name, bindings[i], strlen(bindings[i])) == 0)
      return BINDING;
  return strstr(path, "/mpi4py/MPI.") ? MPI4PY : PROGRAM;
}

/* The time at which the file was written goes with it, so that a later build is not taken for it. */
static void put_module(struct recorder *r, uintptr_t bias, struct module module, const char *name) {
  char path[PATH_MAX];
  struct stat file;
  journal_begin(&r->journal);
  put(r, (int64_t)bias);
  put(r, (int64_t)module.low);
  put(r, (int64_t)module.high);
  put_text(r, realpath(name, path) ? path : name);
  put(r, module.kind == SCRIPT || stat(name, &file) ? 0 : file.st_mtim.tv_sec * 1000000000LL + file.st_mtim.tv_nsec);
  journal_commit(&r->journal, MODULE);
}

/* Writes a module to the journal if it holds the address. */
static int visit_module(struct dl_phdr_info *info, size_t size, void *data) {
  struct module_search *search = data;
  struct module module = {UINTPTR_MAX, 0, kind_of(info->dlpi_name)};
  (void)size;
  for (int i = 0; i < info->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
    uintptr_t low = info->dlpi_addr + segment->p_vaddr, high = low + segment->p_memsz;
    if (segment->p_type == PT_LOAD) {
      module.low = low < module.low ? low : module.low;
      module.high = high > module.high ? high : module.high;
    }
  }
  if (search->address < module.low || search->address >= module.high)
    return 0;
  const char *name = info->dlpi_name[0] ? original_path(info->dlpi_name) : "/proc/self/exe";
  put_module(search->recorder, info->dlpi_addr, module, name);
  search->found = module;
  return 1;
}

static struct module *known_module(struct recorder *r, uintptr_t address) {
  for (int i = 0; i < r->module_count; i++)
    if (address >= r->modules[i].low && address < r->modules[i].high)
      return &r->modules[r->last_module = i];
  return NULL;
}

static struct module *add_module(struct recorder *r, struct module module) {
  if (r->module_count < MOST_MODULES)
    r->module_count++;
  r->last_module = r->module_count - 1;
  r->modules[r->last_module] = module;
  return &r->modules[r->last_module];
}

static __attribute__((noinline)) struct module *find_module(struct recorder *r, uintptr_t address) {
  struct module *known = known_module(r, address);
  if (known)
    return known;
  /* Code that is in no file, as a just-in-time compiler makes it, stands as a module of one address. */
  struct module_search search = {r, address, {address, address + 1, PROGRAM}};
  int saved = errno;
  dl_iterate_phdr(visit_module, &search);
  errno = saved;
  return add_module(r, search.found);
}

static inline struct module *module_of(struct recorder *r, uintptr_t address) {
  struct module *last = &r->modules[r->last_module];
  return address >= last->low && address < last->high ? last : find_module(r, address);
}

WEAK extern char cxx_world __asm__("_ZN3MPI10COMM_WORLDE");

/* Whether an address is in a method of MPI's C++ bindings, which a program that is not optimised has a copy of.
 * The answers are kept, since dladdr is slow. */
static __attribute__((noinline)) int is_cxx_binding(uintptr_t address) {
  enum { SLOTS = 1 << 14 };
  static struct site {
    uintptr_t address;
    int is_binding;
  } sites[SLOTS];
  struct site *site = &sites[address % SLOTS];
  for (int tries = 1; tries < 8 && site->address && site->address != address; tries++)
    site = &sites[(address + tries) % SLOTS];
  if (site->address != address) {
    Dl_info info;
    const char *name = dladdr((void *)address, &info) && info.dli_sname ? info.dli_sname : "";
    *site = (struct site){address, strncmp(name, "_ZN3MPI", 7) == 0 || strncmp(name, "_ZNK3MPI", 8) == 0};
  }
  return site->is_binding;
}

static inline enum module_kind kind_at(struct recorder *r, uintptr_t address) {
  enum module_kind kind = module_of(r, address)->kind;
  return kind == PROGRAM && &cxx_world && is_cxx_binding(address) ? BINDING : kind;
}

/* The first return address outside the bindings, above one that is in a binding. */
static __attribute__((noinline)) uintptr_t unwind_bindings(struct recorder *r, uintptr_t address) {
  void *frames[8];
  int count = backtrace(frames, sizeof frames / sizeof *frames), i = 0;
  while (i < count && (uintptr_t)frames[i] != address)
    i++;
  for (; i < count; i++)
    if (kind_at(r, (uintptr_t)frames[i]) != BINDING)
      return (uintptr_t)frames[i];
  return address;
}

/* Python's stable interface. In a process that has no Python, or one before 3.9, some of these are null. */
WEAK int Py_IsInitialized(void), PyGILState_Ensure(void), PyFrame_GetLineNumber(void *);
WEAK void PyGILState_Release(int), Py_IncRef(void *), Py_DecRef(void *);
WEAK void PyErr_Fetch(void **, void **, void **), PyErr_Restore(void *, void *, void *);
WEAK void *PyEval_GetFrame(void), *PyFrame_GetBack(void *), *PyFrame_GetCode(void *);
WEAK void *PyObject_GetAttrString(void *, const char *);
WEAK const char *PyUnicode_AsUTF8(void *);

/* The innermost line of Python that is neither mpi4py's nor the importer's, or 0. */
static int python_line(char path[PATH_MAX]) {
  int line = 0, interpreter = PyGILState_Ensure();
  void *type, *value, *traceback;
  PyErr_Fetch(&type, &value, &traceback);
  void *frame = PyEval_GetFrame();
  Py_IncRef(frame);
  while (frame) {
    void *code = PyFrame_GetCode(frame), *name = PyObject_GetAttrString(code, "co_filename");
    const char *text = name ? PyUnicode_AsUTF8(name) : NULL;
    if (text && !strstr(text, "/mpi4py/") && !strstr(text, "<frozen ") && strlen(text) < PATH_MAX) {
      strcpy(path, text);
      line = PyFrame_GetLineNumber(frame);
    }
    void *outer = text && !line ? PyFrame_GetBack(frame) : NULL;
    Py_DecRef(name);
    Py_DecRef(code);
    Py_DecRef(frame);
    frame = outer;
  }
  PyErr_Restore(type, value, traceback);
  PyGILState_Release(interpreter);
  return line;
}

/* A line of a script gets an address that no code has: bit 62, a hash of the path, and the line in the low half.
 * Like a return address, the result is one more. It is 0 for a call that no line made, as at the script's end. */
static __attribute__((noinline)) uintptr_t python_caller(struct recorder *r, uintptr_t address) {
  if (sizeof address < 8 || !PyFrame_GetBack)
    return address;
  char path[PATH_MAX];
  unlock(r, current_thread()); /* the thread that has the interpreter's lock may be waiting for ours */
  int line = Py_IsInitialized() ? python_line(path) : 0;
  lock(r, current_thread());
  if (line <= 0)
    return 0;
  r->runs_script = 1;
  uint32_t hash = 0x811c9dc5;
  for (const char *c = path; *c; c++)
    hash = (hash ^ (uint8_t)*c) * 0x1000193;
  uintptr_t low = (uintptr_t)(1ULL << 62 | (uint64_t)(hash >> 2) << 32);
  if (!known_module(r, low))
    put_module(r, 0, *add_module(r, (struct module){low, low + UINT32_MAX, SCRIPT}), path);
  return low + (uintptr_t)line + 1;
}

static inline uintptr_t find_caller(struct recorder *r, void *return_address) {
  uintptr_t address = (uintptr_t)return_address;
  /* At exit, mpi4py jumps to MPI_Finalize, which so seems to be called by the interpreter. */
  enum module_kind kind = r->runs_script && !Py_IsInitialized() ? MPI4PY : kind_at(r, address);
  return kind == PROGRAM ? address : kind == MPI4PY ? python_caller(r, address) : unwind_bindings(r, address);
}
