/* What the driver says of one source file's kernels. `amp/unit.ts` writes the tables. */
#ifndef KENAZ_AMP_UNIT_H
#define KENAZ_AMP_UNIT_H

typedef struct {
  const char *target; /* "opencl", "spirv", "ptx", or an AMD architecture such as "gfx942". */
  const char *start, *end; /* A zero byte follows. */
} kz_amp_code;

typedef struct kz_amp_unit {
  const kz_amp_code *codes; /* The last has no target. */
  int has_barriers;
} kz_amp_unit;

enum { KZ_AMP_IN_CAPTURES = -1, KZ_AMP_IN_DOMAIN = -2 };

/* A view gives its buffer. Bytes are copied to a buffer of their own. */
typedef enum { KZ_AMP_SCALAR, KZ_AMP_VIEW, KZ_AMP_BYTES } kz_amp_kind;

/* Where the host finds a kernel's argument. */
typedef struct {
  kz_amp_kind kind;
  int holder; /* One of the above, or the offset among the captures of a reference to an array. */
  int offset;
  int bytes; /* Of a view, those of an element. */
  int rank, writes;
  const char *name;
} kz_amp_argument;

/* Runs the threads from `first` up to `end` on the host. Each argument is in a word. */
typedef void kz_amp_threads(const void *arguments, unsigned long first, unsigned long end);

typedef struct {
  const kz_amp_unit *unit;
  const char *symbol; /* Of its `kernel_entry`. */
  const char *name, *parameters; /* As in `kz_kernel`. */
  const kz_amp_argument *arguments;
  int has_barriers, private_bytes;
  kz_amp_threads *on_host; /* Null if it was not built for the CPU. */
} kz_amp_kernel;

/* The linker gathers a pointer to each kernel in this section, in the order of the files. */
#define KZ_AMP_LISTED __attribute__((used, retain, section("kz_amp_kernels")))

#endif
