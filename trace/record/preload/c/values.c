/* Arguments and results that take more than a number. The recorder asks MPI about a handle only once the
 * call is in the journal, since the question itself is fatal if the handle is bad. */

enum direction { SOURCES, DESTS };
enum { FEW_STATUSES = 32 };

static int count_members(MPI_Comm comm) {
  int size = 0;
  if (comm != MPI_COMM_NULL)
    PMPI_Comm_size(comm, &size);
  return size;
}

static int is_inter(MPI_Comm comm) {
  int inter = 0;
  if (HAS_INTERCOMMS && comm != MPI_COMM_NULL)
    PMPI_Comm_test_inter(comm, &inter);
  return inter;
}

SHARED int count_peers(MPI_Comm comm) {
  int size = 0;
  if (!is_inter(comm))
    return count_members(comm);
  PMPI_Comm_remote_size(comm, &size);
  return size;
}

SHARED int is_root(MPI_Comm comm, int root) {
  int rank = MPI_ROOT;
  if (comm != MPI_COMM_NULL && !is_inter(comm))
    PMPI_Comm_rank(comm, &rank);
  return rank == root;
}

static int topology_of(MPI_Comm comm) {
  int topology = MPI_UNDEFINED;
  if (HAS_NEIGHBORS && comm != MPI_COMM_NULL && !is_inter(comm))
    PMPI_Topo_test(comm, &topology);
  return topology;
}

SHARED int count_neighbors(MPI_Comm comm, enum direction direction) {
  int topology = topology_of(comm), degrees[2] = {0, 0}, n = 0;
  if (topology == MPI_CART) {
    PMPI_Cartdim_get(comm, &n);
    return 2 * n;
  }
  if (topology == MPI_GRAPH) {
    PMPI_Comm_rank(comm, &n);
    PMPI_Graph_neighbors_count(comm, n, &degrees[direction]);
  } else if (topology == MPI_DIST_GRAPH) {
    PMPI_Dist_graph_neighbors_count(comm, &degrees[SOURCES], &degrees[DESTS], &n);
  }
  return degrees[direction];
}

struct ranks {
  int count, *items;
};

static struct ranks new_ranks(int count) {
  int *items = calloc((size_t)count + 1, sizeof *items);
  return (struct ranks){items ? count : 0, items};
}

static void put_ranks(struct recorder *r, struct ranks ranks) {
  PUT_LIST(r, ranks.items, ranks.count);
  free(ranks.items);
}

static struct ranks world_ranks(MPI_Group group) {
  int size = 0;
  if (group == MPI_GROUP_NULL || PMPI_Group_size(group, &size) != MPI_SUCCESS || size == 0)
    return new_ranks(0);
  MPI_Group world;
  struct ranks own = new_ranks(size), translated = new_ranks(own.count);
  for (int i = 0; i < own.count; i++)
    own.items[i] = i;
  PMPI_Comm_group(MPI_COMM_WORLD, &world);
  PMPI_Group_translate_ranks(group, translated.count, own.items, world, translated.items);
  PMPI_Group_free(&world);
  free(own.items);
  return translated;
}

static void put_group(struct recorder *r, MPI_Group group) { put_ranks(r, world_ranks(group)); }

static struct ranks members_of(MPI_Comm comm, int (*get_group)(MPI_Comm, MPI_Group *)) {
  MPI_Group group;
  get_group(comm, &group);
  struct ranks members = world_ranks(group);
  PMPI_Group_free(&group);
  return members;
}

static void find_neighbors(MPI_Comm comm, struct ranks *sources, struct ranks *dests) {
  int topology = topology_of(comm), rank = 0;
  *sources = new_ranks(count_neighbors(comm, SOURCES));
  *dests = new_ranks(count_neighbors(comm, DESTS));
  if (topology == MPI_DIST_GRAPH) {
    struct ranks weights = new_ranks(sources->count + dests->count);
    PMPI_Dist_graph_neighbors(comm, sources->count, sources->items, weights.items, dests->count, dests->items,
                              weights.items + sources->count);
    free(weights.items);
    return;
  }
  if (topology == MPI_GRAPH) {
    PMPI_Comm_rank(comm, &rank);
    PMPI_Graph_neighbors(comm, rank, sources->count, sources->items);
  }
  for (int i = 0; topology == MPI_CART && i < sources->count; i += 2)
    PMPI_Cart_shift(comm, i / 2, 1, &sources->items[i], &sources->items[i + 1]);
  for (int i = 0; i < dests->count && i < sources->count; i++)
    dests->items[i] = sources->items[i];
}

SHARED void put_comm(struct recorder *r, MPI_Comm comm) {
  if (comm == MPI_COMM_NULL) {
    put(r, 1);
    put(r, HANDLE(comm));
    return;
  }
  struct ranks lists[4];
  lists[0] = members_of(comm, PMPI_Comm_group);
  lists[1] = is_inter(comm) ? members_of(comm, PMPI_Comm_remote_group) : new_ranks(0);
  find_neighbors(comm, &lists[2], &lists[3]);
  put(r, 1 + 4 + lists[0].count + lists[1].count + lists[2].count + lists[3].count);
  put(r, HANDLE(comm));
  for (int i = 0; i < 4; i++)
    put_ranks(r, lists[i]);
}

SHARED void put_type(struct recorder *r, MPI_Datatype type) {
  MPI_Count size = 0;
  MPI_Aint lower_bound = 0, extent = 0;
  if (type != MPI_DATATYPE_NULL) {
    PMPI_Type_size_x(type, &size);
    PMPI_Type_get_extent(type, &lower_bound, &extent);
  }
  PUT(r, 4, HANDLE(type), size, lower_bound, extent);
}

SHARED void put_requests(struct recorder *r, const MPI_Request *requests, int count) {
  if (!requests || count < 0)
    count = 0;
  put(r, 1 + (int64_t)count);
  put(r, HANDLE(requests));
  for (int i = 0; i < count; i++)
    put(r, HANDLE(requests[i]));
}

/* Room for the statuses of a call that ignores them, since they tell what a wildcard matched. */
static inline MPI_Status *own_statuses(MPI_Status *few, int count) {
  MPI_Status *many = count > FEW_STATUSES ? malloc((size_t)count * sizeof *many) : few;
  return many ? many : MPI_STATUSES_IGNORE;
}

SHARED void put_statuses(struct recorder *r, MPI_Status *statuses, int count) {
  if (statuses == MPI_STATUSES_IGNORE || count < 0)
    count = 0;
  put(r, 3 * (int64_t)count);
  for (int i = 0; i < count; i++) {
    int cancelled = 0;
    if (r->has_cancelled)
      PMPI_Test_cancelled(&statuses[i], &cancelled);
    journal_put(&r->journal, (const int64_t[]){statuses[i].MPI_SOURCE, statuses[i].MPI_TAG, cancelled}, 3);
  }
}

/* Follows a successful MPI_Init. */
static void note_world(struct recorder *r) {
  struct header *header = r->journal.header;
  int level = MPI_THREAD_SINGLE;
  r->is_running = 1;
  PMPI_Comm_rank(MPI_COMM_WORLD, &header->rank);
  PMPI_Comm_size(MPI_COMM_WORLD, &header->size);
  PMPI_Query_thread(&level);
  header->threads_may_overlap = level == MPI_THREAD_MULTIPLE;
  after_init(r);
}
