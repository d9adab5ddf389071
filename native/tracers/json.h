// Writes a JSON object, a member at a time.
#pragma once

#include <charconv>
#include <cmath>
#include <cstdio>
#include <string>
#include <string_view>

class Json {
 public:
  Json& Text(std::string_view name, std::string_view value) { return Member(name, Quoted(value)); }
  Json& Object(std::string_view name, const Json& value) { return Member(name, value.text()); }

  // Unlike `printf`, this does not heed the traced program's locale.
  Json& Number(std::string_view name, double value) {
    char digits[32];
    return std::isfinite(value) ? Member(name, {digits, std::to_chars(digits, std::end(digits), value).ptr}) : *this;
  }

  std::string text() const { return "{" + members_ + "}"; }

 private:
  static std::string Quoted(std::string_view text) {
    std::string quoted = "\"";
    for (const unsigned char letter : text) {
      char escape[8];
      if (letter >= ' ' && letter != '"' && letter != '\\') quoted += letter;
      else quoted.append(escape, snprintf(escape, sizeof escape, "\\u%04x", letter));
    }
    return quoted + '"';
  }

  Json& Member(std::string_view name, const std::string& value) {
    members_ += (members_.empty() ? "" : ",") + Quoted(name) + ":" + value;
    return *this;
  }

  std::string members_;
};
