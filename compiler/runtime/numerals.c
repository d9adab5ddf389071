/*
 * Both directions scale by a power of ten in `long double`, whose 11 or more spare bits bound the error. Parsing turns
 * to `strtod` when that error could change the result, and printing stays that far inside the rounding interval.
 */
#include "numerals.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "system.h"
#include "values.h"

#define KZ_USES_f16
#define KZ_USES_f64
#include "scalar.h"

_Static_assert(LDBL_MANT_DIG >= 64, "Numerals need a long double that is wider than double.");
static const long double scaling_error = 0x1p-61L;

enum { MOST_POWER = 350 };

static long double power_of_ten(int exponent) {
  static long double powers[2 * MOST_POWER + 1];
  long double *power = &powers[exponent + MOST_POWER];
  if (*power == 0) {
    char text[16];
    sprintf(text, "1e%d", exponent);
    *power = strtold(text, NULL);
  }
  return *power;
}

uint16_t kz_half_to_bits(float half) { return f16_to_bits(half); }
float kz_half_from_bits(uint16_t bits) { return f16_from_bits(bits); }

/* ---- Parsing ---- */

static unsigned digit_value(char c) {
  return c >= '0' && c <= '9' ? c - '0' : (c | 32) >= 'a' && (c | 32) <= 'f' ? (c | 32) - 'a' + 10 : 16;
}

typedef struct {
  bool negative, is_whole, too_long; /* `too_long` if the digits pass 64 bits. */
  unsigned base;
  uint64_t digits;
  int exponent; /* Of ten, for a decimal numeral. */
  const char *suffix;
} numeral;

/* Appends digits, skipping underscores, and returns how many. */
static int scan_digits(const char **at, numeral *n) {
  int count = 0;
  for (unsigned digit; (digit = digit_value(**at)) < n->base || (count > 0 && **at == '_'); ++*at) {
    if (digit >= n->base) continue;
    n->too_long |= __builtin_mul_overflow(n->digits, n->base, &n->digits);
    n->too_long |= __builtin_add_overflow(n->digits, digit, &n->digits);
    count++;
  }
  return count;
}

static bool scan_numeral(const char *at, numeral *n) {
  *n = (numeral){.negative = *at == '-', .is_whole = true, .base = 10};
  at += *at == '-' || *at == '+';
  if (at[0] == '0' && ((at[1] | 32) == 'x' || (at[1] | 32) == 'b')) {
    n->base = (at[1] | 32) == 'x' ? 16 : 2;
    at += 2;
  }
  int count = scan_digits(&at, n);
  if (*at == '.' && n->base != 2) {
    at++;
    n->is_whole = false;
    n->exponent = -scan_digits(&at, n);
    count -= n->exponent;
  }
  if (n->base != 2 && (*at | 32) == (n->base == 16 ? 'p' : 'e')) {
    numeral power = {.negative = *++at == '-', .base = 10};
    at += *at == '-' || *at == '+';
    if (!scan_digits(&at, &power)) return false;
    n->is_whole = false;
    n->too_long |= power.too_long || power.digits > 9999;
    n->exponent += power.negative ? -(int)power.digits : (int)power.digits;
  }
  n->suffix = at;
  return count > 0;
}

static double round_to(kz_element element, long double x) {
  return element == KZ_F64 ? (double)x : element == KZ_F32 ? (float)x : f64_to_f16(x);
}

static double float_value(const char *text, const numeral *n, kz_element element) {
  if (!n->too_long && (n->base == 10 || n->is_whole) && abs(n->exponent) <= MOST_POWER) {
    long double size = n->digits * power_of_ten(n->exponent), error = n->is_whole ? 0 : size * scaling_error;
    double low = round_to(element, size - error);
    if (low == round_to(element, size + error)) return n->negative ? -low : low;
  }
  if (n->base == 2) return KZ_INFINITY;
  char plain[KZ_LONGEST_NUMERAL + 1], *end = plain;
  for (; text < n->suffix; text++)
    if (*text != '_') *end++ = *text;
  *end = 0;
  return element == KZ_F32 ? strtof(plain, NULL) : round_to(element, strtod(plain, NULL));
}

static kz_parse_outcome store_float(double value, kz_element element, kz_argument *scalar) {
  if (element == KZ_F64) scalar->f64 = value;
  else if (element == KZ_F32) scalar->f32 = value;
  else scalar->u16 = f16_to_bits(value);
  return KZ_PARSED;
}

static kz_parse_outcome store_integer(const numeral *n, kz_element element, kz_argument *scalar) {
  uint64_t most = UINT64_MAX >> (64 - 8 * kz_elements[element].bytes);
  most = kz_is_signed(element) ? most / 2 + n->negative : n->negative ? 0 : most;
  scalar->u64 = n->negative ? -n->digits : n->digits; /* The narrower members are its low bytes. */
  return n->too_long || n->digits > most ? KZ_DOES_NOT_FIT : KZ_PARSED;
}

/* `true`, `false`, and the likes of `f32.nan` and `-f64.inf`. */
static kz_parse_outcome parse_word(const char *text, kz_element element, kz_argument *scalar) {
  if (!strcmp(text, "true") || !strcmp(text, "false")) {
    scalar->boolean = *text == 't';
    return element == KZ_BOOL ? KZ_PARSED : KZ_OTHER_TYPE;
  }
  const char *word = text + (*text == '-');
  for (kz_element type = KZ_F16; type <= KZ_F64; type++) {
    if (strncmp(word, kz_elements[type].name, 3) || (strcmp(word + 3, ".inf") && strcmp(word + 3, ".nan"))) continue;
    if (type != element) return KZ_OTHER_TYPE;
    return store_float(word[4] == 'n' ? KZ_NAN : word == text ? KZ_INFINITY : -KZ_INFINITY, element, scalar);
  }
  return KZ_MALFORMED;
}

kz_parse_outcome kz_parse_scalar(const char *text, int length, kz_element element, kz_argument *scalar) {
  numeral n;
  if (!scan_numeral(text, &n)) return parse_word(text, element, scalar);
  if (n.suffix != text + length && strcmp(n.suffix, kz_elements[element].name)) {
    for (kz_element type = KZ_I8; type <= KZ_F64; type++)
      if (!strcmp(n.suffix, kz_elements[type].name)) return KZ_OTHER_TYPE;
    return KZ_MALFORMED;
  }
  if (!kz_is_float(element))
    return element != KZ_BOOL && n.is_whole ? store_integer(&n, element, scalar) : KZ_OTHER_TYPE;
  double value = float_value(text, &n, element);
  return isinf_f64(value) ? KZ_DOES_NOT_FIT : store_float(value, element, scalar);
}

/* ---- Printing ---- */

static int digit_count(uint64_t value) {
  int count = 1;
  for (uint64_t power = 10; count < 20 && value >= power; power *= 10) count++;
  return count;
}

/* Prints the last `count` digits of a value, and leaves the others in it. */
static char *print_last(char *to, uint64_t *value, int count) {
  for (int place = count - 1; place >= 0; place--, *value /= 10) to[place] = '0' + *value % 10;
  return to + count;
}

static char *print_digits(char *to, uint64_t value) { return print_last(to, &value, digit_count(value)); }

static char *print_signed(char *to, int64_t value) {
  if (value < 0) *to++ = '-';
  return print_digits(to, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

/* Prints digits * 10^exponent, with a point, and with an exponent where there would be many zeros. */
static char *print_decimal(char *to, uint64_t value, int exponent) {
  int count = digit_count(value), whole = count + exponent;
  bool is_plain = whole > -4 && whole <= 16;
  int point = is_plain ? whole : 1, before = kz_max(point, 1);
  for (; count <= point; count++) value *= 10;
  char *end = print_last(to + before + 1, &value, count - point);
  *print_last(to, &value, before) = '.';
  to = end;
  if (is_plain) return to;
  *to++ = 'e';
  return print_signed(to, whole - 1);
}

/* `size` is positive, and lies between its type's values `below` and `above`. */
static char *print_shortest(char *to, double size, long double below, long double above) {
  int binary_exponent;
  __builtin_frexp(size, &binary_exponent);
  int exponent = ((binary_exponent - 1) * 78913 >> 18) - 17; /* The fraction is log10(2). 18 or 19 digits remain. */
  long double scale = power_of_ten(-exponent) / 2;
  uint64_t low = (int64_t)((below + size) * scale * (1 + scaling_error)) + 1;
  uint64_t high = (int64_t)((above + size) * scale * (1 - scaling_error));
  uint64_t digits = (int64_t)(size * scale * 2 + 0.5L), unit = 1;
  for (; (low + 9999) / 10000 <= high / 10000; exponent += 4) low = (low + 9999) / 10000, high /= 10000, unit *= 10000;
  for (; (low + 9) / 10 <= high / 10; exponent++) low = (low + 9) / 10, high /= 10, unit *= 10;
  return print_decimal(to, max_u64(low, min_u64((digits + unit / 2) / unit, high)), exponent);
}

static double float_of_bits(kz_element element, uint64_t bits) {
  return element == KZ_F64 ? f64_from_bits(bits) : element == KZ_F32 ? f32_from_bits(bits) : f16_from_bits(bits);
}

static char *print_float(char *to, kz_element element, uint64_t bits) {
  const char *name = kz_elements[element].name;
  uint64_t sign = UINT64_C(1) << (8 * kz_elements[element].bytes - 1), rest = bits & (sign - 1);
  double size = float_of_bits(element, rest);
  if (isnan_f64(size)) return stpcpy(stpcpy(to, name), ".nan");
  if (bits & sign) *to++ = '-';
  if (isinf_f64(size)) return stpcpy(stpcpy(to, name), ".inf");
  if (size == 0) return stpcpy(stpcpy(to, "0.0"), name);
  long double below = float_of_bits(element, rest - 1), above = float_of_bits(element, rest + 1);
  if (above == KZ_INFINITY) above = size + (size - below);
  return stpcpy(print_shortest(to, size, below, above), name);
}

char *kz_print_scalar(char *to, kz_element element, const void *scalar) {
  int bytes = kz_elements[element].bytes, spare = 64 - 8 * bytes;
  uint64_t bits =
    bytes == 8 ? *(u64 *)scalar : bytes == 4 ? *(u32 *)scalar : bytes == 2 ? *(u16 *)scalar : *(u8 *)scalar;
  if (element == KZ_BOOL) return stpcpy(to, bits ? "true" : "false");
  if (kz_is_float(element)) return print_float(to, element, bits);
  to = kz_is_signed(element) ? print_signed(to, (int64_t)(bits << spare) >> spare) : print_digits(to, bits);
  return stpcpy(to, kz_elements[element].name);
}
