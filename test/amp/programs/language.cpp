// Restrictions, captures and arithmetic: what a kernel computes is what the host computes of the same code.
#include <amp.h>
#include <amp_math.h>

#include "expect.h"
using namespace concurrency;
using std::vector;

#define BOTH restrict(cpu, amp)

int side() restrict(cpu) { return 1; }
int side() restrict(amp) { return 2; }
template <class T> auto twice(T x) BOTH noexcept -> decltype(x + x) { return x + x + 0 * side(); }
int restrict(int x) restrict(amp) restrict(cpu) { return x + side(); }

struct base {
  double scale;
  bool is_on;
};

struct functor : base {
  union {
    int whole;
    float real;
  } either;
  int table[100];
  array_view<int> out;
  functor(array_view<int> out) : base{2.5, true}, either{7}, out{out} {
    for (int i = 0; i < 100; i++) table[i] = i * i;
  }
  void operator()(index<1> at) const restrict(amp) { out[at] = is_on ? table[at[0] * 9] * scale + either.whole : -1; }
};

void capture() {
  array_view<int> out(4);
  parallel_for_each(out.extent, functor(out));
  EXPECT(out[0] == 7 && out[3] == 1829);

  base settings{0.5, false};
  parallel_for_each(extent<1>(1), [=](index<1>) restrict(amp) {
    struct local {
      int next(int x) { return x + 1; }
    };
    int count = 0;
    auto step = [&](int by) mutable restrict(amp) -> void { count += by; };
    step(twice(2));
    out[0] = local().next(count);
    out[1] = restrict(10);
    out[2] = settings.is_on + settings.scale * 8;
  });
  EXPECT(out[0] == 5 && out[1] == 12 && out[2] == 4 && restrict(10) == 11);
}

unsigned mix(unsigned a, unsigned b, int which) BOTH {
  int x = a, y = b;
  switch (which) {
  case 0: return a << 5 | a >> 27;
  case 1: return a > b ? a - b : 0;
  case 2: return x < y ? x / 7 : y % 5;
  case 3: return (x < 0 ? -(x / 2) : x / 2) + (a < b ? a : b);
  case 4: return a >> 24 | (a >> 8 & 0xff00) | (a << 8 & 0xff0000) | a << 24;
  case 5: return (unsigned long)a * b >> 32;
  case 6: return (x >> 3) ^ (a >> 3) ^ (a + b < a ? ~0u : a + b);
  case 7: return (float)a > (float)y;
  case 8: return (x << 24 >> 24) * (int)(b & 0xffff);
  }
  for (int i = 0; i < (y & 7); i++) {
    unsigned old = a;
    a = b, b = old;
    if (a % 3 == 0) break;
  }
  return a - 2 * b;
}

void compute_integers() {
  vector<unsigned> inputs{0, 1, 6, 255, 0x7fffffff, 0x80000000, 0xfffffffe, 0x12345678};
  array_view<const unsigned> in(inputs);
  array_view<unsigned, 3> out(8, 8, 10);
  array_view<int> bits(1);
  parallel_for_each(out.extent, [=](index<3> at) restrict(amp) { out[at] = mix(in[at[0]], in[at[1]], at[2]); });
  parallel_for_each(extent<1>(1), [=](index<1>) restrict(amp) { bits.reinterpret_as<float>()[0] = __builtin_nanf("5"); });
  EXPECT(bits[0] == 0x7fc00005);
  for (int i = 0; i < 640; i++) EXPECT(out(i / 80, i / 10 % 8, i % 10) == mix(inputs[i / 80], inputs[i / 10 % 8], i % 10));
}

bool is_near(double a, double b, double error) { return std::fabs(a - b) <= error * std::fmax(std::fabs(b), 1e-300); }

void compute_reals() {
  vector<double> inputs{0.3, -2.5, 1e-30};
  array_view<const double> in(inputs);
  array_view<double> out(16);
  parallel_for_each(extent<1>(1), [=](index<1>) restrict(amp) {
    using namespace std;
    using namespace precise_math;
    double x = in[0], y = in[1], whole;
    int power, sign, quotient;
    out[0] = sin(x) + pow(x, y) + atan2(x, y) + tgamma(y);
    out[1] = erf(erfinv(x));
    out[2] = erfc(erfcinv(in[2]));
    out[3] = frexp(y, &power) + power;
    out[4] = modf(y, &whole) * whole;
    out[5] = sinpi(y) + cospi(y);
    out[6] = lgamma(y, &sign) * sign;
    out[7] = remquo(y, x + 0.4, &quotient) + quotient;
    out[8] = isnan(sqrt(y)) + 2 * isinf(x / (y + 2.5)) + 4 * signbit(y) + 8 * isnormal((float)in[2] * 1e-10f);
    out[9] = fast_math::rsqrt((float)x) + fast_math::exp((float)x) + sqrt((float)x) + fast_math::fmod(y, 1);
    out[10] = phi(probit(x));
  });
  EXPECT(is_near(out[0], sin(0.3) + pow(0.3, -2.5) + atan2(0.3, -2.5) + tgamma(-2.5), 1e-13));
  EXPECT(is_near(out[1], 0.3, 1e-14) && is_near(out[2], 1e-30, 1e-12) && is_near(out[10], 0.3, 1e-14));
  EXPECT(out[3] == 1.375 && out[4] == 1 && out[5] == -1 && is_near(out[6], -lgamma(-2.5), 1e-12));
  EXPECT(is_near(out[7], -3.7, 1e-14) && out[8] == 7 && is_near(out[9], 1 / sqrt(0.3) + exp(0.3) + sqrt(0.3) - 0.5, 1e-4));
}

int main() {
  capture();
  compute_integers();
  compute_reals();
}
