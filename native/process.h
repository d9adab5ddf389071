// A child process, and the thread that drains its pipes. Knows nothing of JavaScript.
#pragma once

#include <signal.h>
#include <sys/types.h>

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

class Descriptor {
 public:
  Descriptor() = default;
  // Takes over `opened`, and renumbers it above those that the child is given.
  explicit Descriptor(int opened);
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor() { Close(); }

  void Close();
  int number() const { return number_; }
  bool is_open() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

struct Command {
  std::string executable, folder;
  std::vector<std::string> arguments, environment;
  std::optional<std::string> input_file;
  std::string_view input_bytes;  // Used only during `Start`.
  bool awaits_input = false;     // Until `FinishInput`.
  std::string output_file;       // Empty to capture the output.
  size_t output_limit;
  bool is_attached;  // Shares the standard streams and the process group, and so the terminal.
};

struct Captured {
  std::string kept;
  uint64_t total_bytes = 0;
};

struct Ending {
  int status = -1, signal = 0;
  Captured output, errors;
};

struct News {
  std::string events;
  std::optional<Ending> ending;  // Comes once, with the last events.
};

class Process {
 public:
  ~Process() { Abandon(); }

  // Returns why the process could not start, or nothing. `notify` is called on the draining thread when there is
  // news to take, and is told whether that is the last.
  std::optional<std::string> Start(const Command& command, std::function<void(bool)> notify);

  News TakeNews();

  // Gives a process that awaits its input all of it, which should be short.
  void FinishInput(std::string_view bytes);

  // Signals the whole group. Does nothing once the process has ended.
  void Kill(int signal = SIGKILL);

  // Kills the group, and waits for the draining thread.
  void Abandon();

 private:
  enum { kInput, kOutput, kErrors, kEvents, kStreams };

  std::optional<std::string> Spawn(const Command& command);
  void Drain(size_t output_limit, const std::function<void(bool)>& notify);
  bool HasExited(bool wait) const;

  std::thread thread_;
  Descriptor pipes_[kStreams], awaited_input_;

  std::mutex mutex_;  // Guards the rest.
  std::condition_variable has_room_;
  pid_t group_ = 0;  // Cleared when the leader is reaped, as the number may then be reused.
  bool is_killed_ = false;
  News news_;
};
