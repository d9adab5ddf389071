/* Opaque values to and from bytes in memory. */
#include <stdio.h>
#include <string.h>

#include "objects.h"
#include "values.h"

enum { LEAF_HEADER_BYTES = 7 };

static void spell_header(char header[LEAF_HEADER_BYTES + 1], const kz_leaf *leaf) {
  sprintf(header, "b%c%c%4.4s", KZ_BINARY_VERSION, leaf->rank, kz_elements[leaf->element].name);
}

size_t kz_serialise(kz_context *context, const kz_object *object, char *to) {
  const kz_type *type = object->type;
  kz_value leaves[type->leaf_count];
  kz_take_apart(type, object, leaves);
  size_t size = 0;
  for (int i = 0; i < type->leaf_count; i++) {
    const kz_leaf *leaf = &type->leaves[i];
    int64_t shape_bytes = leaf->rank * sizeof(int64_t), bytes = kz_value_bytes(leaf->element, leaf->rank, leaves[i].shape);
    size += LEAF_HEADER_BYTES + shape_bytes + bytes;
    if (!to) continue;
    char header[LEAF_HEADER_BYTES + 1];
    spell_header(header, leaf);
    to = mempcpy(mempcpy(to, header, LEAF_HEADER_BYTES), leaves[i].shape, shape_bytes);
    if (leaf->rank == 0) kz_store_scalar(leaf->element, leaves[i].as, to);
    else kz_read(context, to, leaves[i].as.buffer, 0, bytes, KZ_NO_SITE);
    /* A blank payload may hold any bytes, and the format allows only these. */
    for (int64_t at = 0; leaf->element == KZ_BOOL && at < bytes; at++) to[at] &= 1;
    to += bytes;
  }
  return size;
}

void kz_deserialise(kz_context *context, const kz_type *type, void *out, const char *from) {
  KZ_LEAVES(leaves, type);
  for (int i = 0; i < type->leaf_count; i++) {
    const kz_leaf *leaf = &type->leaves[i];
    char header[LEAF_HEADER_BYTES + 1];
    spell_header(header, leaf);
    bool is_sound = true;
    for (int at = 0; is_sound && at < LEAF_HEADER_BYTES; at++) is_sound = *from++ == header[at];
    for (int d = 0; is_sound && d < leaf->rank; d++, from += sizeof(int64_t))
      is_sound = (leaves[i].shape[d] = kz_load_scalar(KZ_I64, from).i64) >= 0;
    if (!is_sound) kz_die("The bytes are not a stored value of type %s.", type->name);
    int64_t bytes = kz_value_bytes(leaf->element, leaf->rank, leaves[i].shape);
    if (leaf->rank == 0) {
      leaves[i].as = kz_load_scalar(leaf->element, from);
    } else {
      kz_replace(context, &leaves[i].as.buffer, bytes, KZ_NO_SITE);
      kz_write(context, leaves[i].as.buffer, 0, from, bytes, KZ_NO_SITE);
    }
    from += bytes;
  }
  kz_check_leaves(type, leaves);
  kz_hand_over(context, type, leaves, out);
}
