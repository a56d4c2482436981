/* Finding the program's call, and the file that its code comes from. */

struct module_search {
  struct recorder *recorder;
  uintptr_t address;
  struct module found;
};

static int is_binding(const char *path) {
  static const char *const prefixes[] = {"libmpi_", "libmpi.", "libmpich", "libmpifort", "libmpicxx", "libsimgrid"};
  const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
  for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
    if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
      return 1;
  return 0;
}

/* Writes a module to the journal if it holds the address. */
static int visit_module(struct dl_phdr_info *info, size_t size, void *data) {
  struct module_search *search = data;
  struct module module = {UINTPTR_MAX, 0, is_binding(info->dlpi_name)};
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
  char path[PATH_MAX];
  const char *name = info->dlpi_name[0] ? original_path(info->dlpi_name) : "/proc/self/exe";
  struct recorder *r = search->recorder;
  journal_begin(&r->journal);
  put(r, (int64_t)info->dlpi_addr);
  put(r, (int64_t)module.low);
  put(r, (int64_t)module.high);
  put_text(r, realpath(name, path) ? path : name);
  journal_commit(&r->journal, MODULE);
  search->found = module;
  return 1;
}

static __attribute__((noinline)) struct module *find_module(struct recorder *r, uintptr_t address) {
  for (r->last_module = 0; r->last_module < r->module_count; r->last_module++)
    if (address >= r->modules[r->last_module].low && address < r->modules[r->last_module].high)
      return &r->modules[r->last_module];
  /* Code that is in no file, as a just-in-time compiler makes it, stands as a module of one address. */
  struct module_search search = {r, address, {address, address + 1, 0}};
  int saved = errno;
  dl_iterate_phdr(visit_module, &search);
  errno = saved;
  if (r->module_count < MOST_MODULES)
    r->module_count++;
  r->last_module = r->module_count - 1;
  r->modules[r->last_module] = search.found;
  return &r->modules[r->last_module];
}

static inline struct module *module_of(struct recorder *r, uintptr_t address) {
  struct module *last = &r->modules[r->last_module];
  return address >= last->low && address < last->high ? last : find_module(r, address);
}

/* The first return address outside the bindings, above one that is in a binding. */
static __attribute__((noinline)) uintptr_t unwind_bindings(struct recorder *r, uintptr_t address) {
  void *frames[8];
  int count = backtrace(frames, sizeof frames / sizeof *frames), i = 0;
  while (i < count && (uintptr_t)frames[i] != address)
    i++;
  for (; i < count; i++)
    if (!module_of(r, (uintptr_t)frames[i])->is_binding)
      return (uintptr_t)frames[i];
  return address;
}

static inline uintptr_t find_caller(struct recorder *r, void *return_address) {
  uintptr_t address = (uintptr_t)return_address;
  return module_of(r, address)->is_binding ? unwind_bindings(r, address) : address;
}
