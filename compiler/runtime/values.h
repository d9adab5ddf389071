/* Futhark's text and binary data formats, in files. */
#ifndef KENAZ_VALUES_H
#define KENAZ_VALUES_H

#include "kenaz.h"

static const struct {
  const char *name;
  int bytes;
} kz_elements[] = {
  [KZ_I8] = {"i8", 1},   [KZ_I16] = {"i16", 2}, [KZ_I32] = {"i32", 4}, [KZ_I64] = {"i64", 8},
  [KZ_U8] = {"u8", 1},   [KZ_U16] = {"u16", 2}, [KZ_U32] = {"u32", 4}, [KZ_U64] = {"u64", 8},
  [KZ_F16] = {"f16", 2}, [KZ_F32] = {"f32", 4}, [KZ_F64] = {"f64", 8}, [KZ_BOOL] = {"bool", 1},
};

enum { KZ_BINARY_VERSION = 2 };

/* Arrays pass between a file and a buffer in pieces of this size, so that the host needs no second copy. */
enum { KZ_PIECE_BYTES = 1 << 18 };

static inline bool kz_is_signed(kz_element element) { return element <= KZ_I64; }
static inline bool kz_is_float(kz_element element) { return element >= KZ_F16 && element <= KZ_F64; }

static inline int64_t kz_value_bytes(kz_element element, int rank, const int64_t *shape) {
  int64_t bytes = kz_elements[element].bytes;
  for (int i = 0; i < rank; i++) bytes = kz_times(bytes, shape[i]);
  return bytes;
}

/* Fills `arguments`, whose shapes have room. Throws if the input does not fit the entry point. */
void kz_read_arguments(kz_context *context, int descriptor, const kz_entry_point *entry, kz_value *arguments);

void kz_write_values(kz_context *context, int descriptor, bool is_binary, int count, const kz_parameter *types,
                     const kz_value *values);

#endif
