/*
 * The values that a library's host or a server's client holds, and what can be done with them.
 *
 * A value is passed as a `kz_given`: a pointer to a primitive value as C has it, or else the object itself. A function
 * that makes one puts it at `out`, in the same two forms, and only if it does not throw.
 */
#ifndef KENAZ_OBJECTS_H
#define KENAZ_OBJECTS_H

#include "context.h"
#include "interface.h"

/* Its references to buffers are kept ones. Its arrays start where their buffers do. */
typedef struct kz_object {
  const kz_type *type;
  struct kz_object *next, **link; /* In the context's list. */
  bool is_consumed; /* It then has its shapes, but no buffers. */
  kz_value leaves[];
} kz_object;

typedef const void *kz_given;

/* Ends a try around any of the functions below. After a failure, it frees what the abandoned work held. */
static inline kz_status kz_end_work(kz_context *context, kz_handler *handler) {
  if (kz_end_try(handler)) kz_reclaim(context);
  return handler->status;
}

/* Turns the timing of operations on or off, if the options ask for it at all. */
void kz_set_profiling(kz_context *context, bool is_on);

/* ---- Values and their leaves ---- */

/* Declares zeroed leaves, with room for their shapes. */
#define KZ_LEAVES(name, type) \
  kz_value name[(type)->leaf_count]; \
  int64_t name##_shapes[kz_dimension_count(type) + 1]; \
  kz_clear_leaves(type, name, name##_shapes)

int kz_dimension_count(const kz_type *type);
void kz_clear_leaves(const kz_type *type, kz_value *leaves, int64_t *shapes);

/* Borrows the value's buffers and shapes. */
void kz_take_apart(const kz_type *type, kz_given value, kz_value *leaves);

/* Makes a value with references of its own. */
void kz_put_together(kz_context *context, const kz_type *type, const kz_value *leaves, void *out);

/* Makes a value with the leaves' references. */
void kz_hand_over(kz_context *context, const kz_type *type, kz_value *leaves, void *out);

/* Throws unless the leaves make a value of the type: those of one array agree in length, and tags name variants. */
void kz_check_leaves(const kz_type *type, const kz_value *leaves);

/* Gives a leaf a new buffer if another has its own, or if it has several `uses`. That reference is not a kept one. */
bool kz_unshare(kz_context *context, const kz_leaf *leaf, kz_value *value, int uses);

void kz_keep(kz_buffer *buffer);
void kz_drop(kz_context *context, kz_buffer **slot);
void kz_free_object(kz_context *context, kz_object *object);

/* Between the form of a scalar in an array and that in a `kz_value`. */
kz_argument kz_load_scalar(kz_element element, const void *from);
void kz_store_scalar(kz_element element, kz_argument scalar, void *to);

/* ---- Entry points ---- */

/* Before a library's first call. */
void kz_compute_constants(kz_context *context);

/* Fills in what an entry point takes after its inputs, which are the first `given` arguments. */
static inline void kz_add_constants(kz_context *context, const kz_entry_point *code, kz_value *arguments, int given) {
  for (int i = given; i < code->parameter_count; i++) arguments[i] = context->constants[i - given];
}

/* Given `nanoseconds`, it waits for the device and puts the time there. */
void kz_call(kz_context *context, int entry, void *out, const kz_given *inputs, int64_t *nanoseconds);

/* ---- Records, arrays of records, and sums. Results share memory with what they are made from. ---- */

void kz_compose(kz_context *context, const kz_type *type, void *out, const kz_given *fields);
void kz_construct(kz_context *context, const kz_type *type, int variant, void *out, const kz_given *payload);
int kz_variant(const kz_object *sum);

/* Gives a field, or each value of a variant's payload. */
void kz_project(kz_context *context, const kz_object *whole, int part, void *const *outs);

/* ---- Arrays, in `arrays.c` ---- */

void kz_new_array(kz_context *context, const kz_type *type, void *out, const void *data, const int64_t *shape);
void kz_new_raw_array(kz_context *context, const kz_type *type, void *out, void *data, const int64_t *shape);
void *kz_raw_array(const kz_object *array);
void kz_read_array(kz_context *context, const kz_object *array, void *to);

/* Copies the elements, which come in row-major order. */
void kz_gather(kz_context *context, const kz_type *type, void *out, const kz_given *elements, const int64_t *shape);
void kz_index(kz_context *context, void *out, const kz_object *array, const int64_t *indices);
void kz_set(kz_context *context, kz_object *array, kz_given element, const int64_t *indices);

/* ---- As bytes, in `serialise.c`: the leaves in the binary data format ---- */

/* Returns the size, and writes only if `to` is not null. */
size_t kz_serialise(kz_context *context, const kz_object *object, char *to);
void kz_deserialise(kz_context *context, const kz_type *type, void *out, const char *from);

#endif
