/* Makes, reads and changes the arrays that a library's host or a server's client holds. */
#include <inttypes.h>
#include <string.h>

#include "objects.h"
#include "values.h"

static int64_t bytes_of_leaf(const kz_leaf *leaf, const kz_value *value) {
  return kz_value_bytes(leaf->element, leaf->rank, value->shape);
}

static int64_t count_elements(const kz_type *type, const int64_t *shape) {
  for (int d = 0; d < type->rank; d++)
    if (shape[d] < 0) kz_die("An array of type %s cannot have the size %" PRId64 ".", type->name, shape[d]);
  return kz_value_bytes(KZ_U8, type->rank, shape);
}

static int64_t bytes_of_array(const kz_type *type, const int64_t *shape) {
  return kz_times(count_elements(type, shape), kz_elements[type->leaves->element].bytes);
}

void kz_new_array(kz_context *context, const kz_type *type, void *out, const void *data, const int64_t *shape) {
  kz_value array = {.as.buffer = NULL, .shape = (int64_t *)shape};
  int64_t bytes = bytes_of_array(type, shape);
  kz_replace(context, &array.as.buffer, bytes, KZ_NO_SITE);
  kz_write(context, array.as.buffer, 0, data, bytes, KZ_NO_SITE);
  kz_hand_over(context, type, &array, out);
}

void kz_new_raw_array(kz_context *context, const kz_type *type, void *out, void *data, const int64_t *shape) {
  kz_buffer *raw = kz_adopt(context, data, bytes_of_array(type, shape));
  kz_value array = {{.buffer = raw}, .shape = (int64_t *)shape};
  /* CUDA's kernels may read several elements at once. */
  if (kz_the_backend == KZ_BACKEND_CUDA && (uintptr_t)data % 64) {
    array.as.buffer = NULL;
    kz_replace(context, &array.as.buffer, raw->bytes, KZ_NO_SITE);
    kz_copy(context, array.as.buffer, 0, raw, 0, raw->bytes, KZ_NO_SITE);
    kz_release(context, &raw);
  }
  kz_hand_over(context, type, &array, out);
}

void *kz_raw_array(const kz_object *array) { return array->is_consumed ? NULL : array->leaves->as.buffer->data; }

void kz_read_array(kz_context *context, const kz_object *array, void *to) {
  kz_value value;
  kz_take_apart(array->type, array, &value);
  kz_read(context, to, value.as.buffer, 0, bytes_of_leaf(array->type->leaves, &value), KZ_NO_SITE);
}

/* ---- Elements ---- */

static int64_t position_in(const kz_object *array, const int64_t *indices) {
  const int64_t *shape = array->leaves->shape;
  int64_t position = 0;
  for (int d = 0; d < array->type->rank; d++) {
    if (indices[d] < 0 || indices[d] >= shape[d])
      kz_die("Index %" PRId64 " out of bounds for dimension %d, which has size %" PRId64 ".", indices[d], d + 1,
             shape[d]);
    position = position * shape[d] + indices[d];
  }
  return position;
}

static void check_element(const kz_type *type, const kz_value *array, const kz_value *element) {
  for (int i = 0; i < type->leaf_count; i++)
    for (int d = 0; d < type->element->leaves[i].rank; d++)
      if (element[i].shape[d] != array[i].shape[type->rank + d])
        kz_die("The elements of an array must have one shape, but one has size %" PRId64 " where another has %" PRId64
               ".", element[i].shape[d], array[i].shape[type->rank + d]);
}

static void write_element(kz_context *context, const kz_type *type, kz_value *array, int64_t position,
                          const kz_value *element) {
  for (int i = 0; i < type->leaf_count; i++) {
    const kz_leaf *leaf = &type->element->leaves[i];
    int64_t bytes = bytes_of_leaf(leaf, &element[i]), scalar;
    if (leaf->rank > 0) {
      kz_copy(context, array[i].as.buffer, position * bytes, element[i].as.buffer, 0, bytes, KZ_NO_SITE);
    } else {
      kz_store_scalar(leaf->element, element[i].as, &scalar);
      kz_write(context, array[i].as.buffer, position * bytes, &scalar, bytes, KZ_NO_SITE);
    }
  }
}

void kz_gather(kz_context *context, const kz_type *type, void *out, const kz_given *elements, const int64_t *shape) {
  int64_t count = count_elements(type, shape);
  KZ_LEAVES(array, type);
  kz_value element[type->leaf_count];
  if (count > 0) kz_take_apart(type->element, elements[0], element);
  for (int i = 0; i < type->leaf_count; i++) {
    const kz_leaf *leaf = &type->leaves[i];
    for (int d = 0; d < leaf->rank; d++)
      array[i].shape[d] = d < type->rank ? shape[d] : count ? element[i].shape[d - type->rank] : kz_max(leaf->sizes[d], 0);
    kz_replace(context, &array[i].as.buffer, bytes_of_leaf(leaf, &array[i]), KZ_NO_SITE);
  }
  for (int64_t position = 0; position < count; position++) {
    kz_take_apart(type->element, elements[position], element);
    check_element(type, array, element);
    write_element(context, type, array, position, element);
  }
  kz_hand_over(context, type, array, out);
}

void kz_index(kz_context *context, void *out, const kz_object *object, const int64_t *indices) {
  const kz_type *type = object->type;
  kz_value array[type->leaf_count];
  kz_take_apart(type, object, array);
  int64_t position = position_in(object, indices);
  KZ_LEAVES(element, type->element);
  for (int i = 0; i < type->leaf_count; i++) {
    const kz_leaf *leaf = &type->element->leaves[i];
    element[i].shape = array[i].shape + type->rank;
    int64_t bytes = bytes_of_leaf(leaf, &element[i]), scalar;
    if (leaf->rank > 0) {
      kz_replace(context, &element[i].as.buffer, bytes, KZ_NO_SITE);
      kz_copy(context, element[i].as.buffer, 0, array[i].as.buffer, position * bytes, bytes, KZ_NO_SITE);
    } else {
      kz_read(context, &scalar, array[i].as.buffer, position * bytes, bytes, KZ_NO_SITE);
      element[i].as = kz_load_scalar(leaf->element, &scalar);
    }
  }
  kz_hand_over(context, type->element, element, out);
}

/* Other values that share the array's memory stay as they are, and so do its own leaves that share theirs. */
void kz_set(kz_context *context, kz_object *object, kz_given given, const int64_t *indices) {
  const kz_type *type = object->type;
  kz_value array[type->leaf_count], element[type->leaf_count];
  kz_take_apart(type, object, array);
  kz_take_apart(type->element, given, element);
  int64_t position = position_in(object, indices);
  check_element(type, array, element);
  for (int i = 0; i < type->leaf_count; i++) {
    if (!kz_unshare(context, &type->leaves[i], &array[i], 1)) continue;
    kz_drop(context, &object->leaves[i].as.buffer);
    kz_keep(object->leaves[i].as.buffer = array[i].as.buffer);
  }
  write_element(context, type, array, position, element);
}
