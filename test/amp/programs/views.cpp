// Views and arrays keep one meaning, wherever their elements are.
#include <amp.h>

#include <list>
#include <numeric>
#include <random>
#include <sstream>
#include <thread>

#include "expect.h"
using namespace concurrency;

void add(const array_view<int, 3> &view, int amount) {
  parallel_for_each(view.extent, [=](index<3> at) restrict(amp) { view[at] += amount; });
}

// Random operations on overlapping sections, beside the same on a plain vector.
void follow_a_model(const array_view<int, 3> &whole) {
  std::mt19937 random(1);
  std::vector<int> model(6 * 7 * 5), seen(model.size());
  copy(model.begin(), whole);
  for (int step = 1; step < 400; step++) {
    index<3> origin, other;
    extent<3> size;
    for (int i = 0; i < 3; i++) {
      size[i] = random() % 3 ? 1 + random() % whole.extent[i] : whole.extent[i];
      origin[i] = random() % (whole.extent[i] - size[i] + 1);
      other[i] = random() % (whole.extent[i] - size[i] + 1);
    }
    array_view<int, 3> part = whole.section(origin, size);
    int choice = random() % 6;
    if (choice == 0) add(part, step);
    if (choice == 1) copy(whole.section(other, size), part);
    if (choice == 2) copy(part, seen.begin());
    if (choice == 3) part.discard_data();
    std::vector<int> before = model;
    auto flat = [](index<3> at) { return (at[0] * 7 + at[1]) * 5 + at[2]; };
    for (unsigned i = 0; i < size.size(); i++) {
      index<3> at(i / size[2] / size[1], i / size[2] % size[1], i % size[2]);
      int &expected = model[flat(origin + at)];
      if (choice == 0) expected += step;
      if (choice == 1) expected = before[flat(other + at)];
      if (choice == 2) EXPECT(seen[i] == expected);
      if (choice == 3) part[at] = expected = step;
      if (choice == 4) EXPECT(array_view<const int, 3>(part)[at] == expected);
      if (choice == 5) EXPECT(++part[at[0]][at[1]][at[2]] == ++expected);
    }
  }
  copy(whole, seen.begin());
  EXPECT(seen == model);
}

void synchronise_lazily() {
  std::vector<int> numbers(8, 1);
  {
    array_view<int, 3> view(2, 2, 2, numbers);
    add(view.section(extent<3>(1, 2, 2)), 1);
    numbers[7] = 9; // No kernel has seen this half.
  }
  EXPECT(numbers == std::vector<int>{2, 2, 2, 2, 1, 1, 1, 9});
  array_view<int, 3> view(2, 2, 2, numbers);
  add(view, 1);
  view.synchronize();
  numbers[0] = 50;
  view.refresh();
  add(view, 1);
  EXPECT(view(0, 0, 0) == 51 && view(1, 1, 1) == 11);
}

void use_arrays() {
  std::list<float> source{1, 2, 3, 4, 5, 6};
  const array<float, 2> given(2, 3, source.begin(), source.end());
  array<float, 2> result(given);
  parallel_for_each(result.extent, [&](index<2> at) restrict(amp) { result[at] = given[1 - at[0]][at[1]] * 2; });
  EXPECT(std::vector<float>(result) == std::vector<float>{8, 10, 12, 2, 4, 6});
  EXPECT(given.view_as(extent<1>(6))[4] == 5 && given.reinterpret_as<int>()[0] == 0x3f800000);

  accelerator_view cpu = accelerator(accelerator::cpu_accelerator).default_view;
  array<float, 2> staging(2, 3, cpu, result.accelerator_view);
  EXPECT(array<int>(1, result.accelerator_view, cpu).associated_accelerator_view == result.accelerator_view);
  bool has_continued = false;
  copy_async(result, staging).then([&] { has_continued = staging.data()[5] == 6; });
  EXPECT(has_continued);

  std::istringstream text("7 8 9");
  array<int> two(2, std::istream_iterator<int>(text)), moved(std::move(two));
  int rest;
  EXPECT(text >> rest && rest == 9 && moved[1] == 8);

  EXPECT_THROW(runtime_exception, parallel_for_each(extent<1>(1), [&](index<1>) restrict(amp) { staging(0, 0) = 1; }));
  EXPECT_THROW(runtime_exception, result.section(1, 1, 2, 1));
  EXPECT_THROW(runtime_exception, copy(result, result.section(0, 0, 1, 3)));
  EXPECT_THROW(runtime_exception, array<float>(5, source.begin(), source.end()));
  EXPECT_THROW(out_of_memory, array<int, 2>(100000, 100000));
}

// A driver's context belongs to one thread, and an accelerator to all.
void use_another_thread() {
  std::vector<int> numbers(1 << 16, 1);
  array_view<int, 3> view(16, 64, 64, numbers);
  std::thread([&] { add(view, 1); }).join();
  add(view, 1);
  std::thread([&] { view.synchronize(); }).join();
  EXPECT(numbers.back() == 3);
}

int main() {
  std::vector<int> source(6 * 7 * 5);
  array<int, 3> owned(6, 7, 5);
  follow_a_model(array_view<int, 3>(6, 7, 5, source));
  follow_a_model(array_view<int, 3>(6, 7, 5));
  follow_a_model(owned);
  synchronise_lazily();
  use_arrays();
  use_another_thread();
}
