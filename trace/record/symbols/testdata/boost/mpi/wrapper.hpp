// Stands for a library's header, with two levels of inlining.
static inline __attribute__((always_inline)) void library_detail() { where("header"); }
static inline __attribute__((always_inline)) void library_call() { library_detail(); }
