/* Scalars to and from text. A scalar here is as in an array, so an f16 is its 16 bits. */
#ifndef KENAZ_NUMERALS_H
#define KENAZ_NUMERALS_H

#include "kenaz.h"

typedef enum { KZ_PARSED, KZ_MALFORMED, KZ_OTHER_TYPE, KZ_DOES_NOT_FIT } kz_parse_outcome;

enum { KZ_LONGEST_NUMERAL = 2000, KZ_LONGEST_PRINTED = 40 };

/* `text` ends with a zero byte, at `length`. */
kz_parse_outcome kz_parse_scalar(const char *text, int length, kz_element element, kz_argument *scalar);

/* Floats get the few digits that read back as the same value. Returns the end of what was written. */
char *kz_print_scalar(char *to, kz_element element, const void *scalar);

uint16_t kz_half_to_bits(float half);
float kz_half_from_bits(uint16_t bits);

#endif
