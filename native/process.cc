#include "process.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <future>
#include <system_error>
#include <utility>

namespace {

constexpr int kFirstSpareDescriptor = 4;
constexpr size_t kPipeBytes = 1 << 20;

// Past this many events that JavaScript has not taken, the process is made to wait.
constexpr size_t kMostWaitingBytes = 64 << 20;

// A process's descendants may hold its pipes open after it has exited, so its end is also looked for this often.
constexpr int kExitCheckMs = 50;

std::string Failure(const std::string& action) {
  return "Cannot " + action + ": " + std::generic_category().message(errno) + ".";
}

std::vector<char*> Pointers(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  for (const std::string& string : strings) pointers.push_back(const_cast<char*>(string.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

// A file in memory, which unlike a pipe needs no feeding.
int OpenBytes(std::string_view bytes) {
  int file = memfd_create("input", MFD_CLOEXEC);
  for (size_t done = 0; file >= 0 && done < bytes.size();) {
    ssize_t written = pwrite(file, bytes.data() + done, bytes.size() - done, done);
    if (written < 0) close(std::exchange(file, -1));
    done += written;
  }
  return file;
}

bool OpenPipe(Descriptor& reading, Descriptor& writing) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC)) return false;
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  fcntl(ends[0], F_SETPIPE_SZ, kPipeBytes);
  reading = Descriptor(ends[0]);
  writing = Descriptor(ends[1]);
  return reading.is_open() && writing.is_open();
}

// Runs in the child, which shares the parent's memory until it returns or the program starts.
void BecomeProgram(char** argv, char** envp, const Command& command, const Descriptor* streams, pid_t parent) {
  if (!command.is_attached && setpgid(0, 0)) return;
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent || chdir(command.folder.c_str())) return;
  for (int target = 0; target < kFirstSpareDescriptor; target++)
    if (dup2(streams[target].number(), target) < 0) return;
#ifdef SYS_close_range
  syscall(SYS_close_range, kFirstSpareDescriptor, ~0u, 0);
#endif
  for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  execve(argv[0], argv, envp);
}

// The child's number, or -1 with `errno` set. The child dies with the calling thread.
__attribute__((noinline)) pid_t StartChild(char** argv, char** envp, const Command& command, const Descriptor* streams) {
  const pid_t parent = getpid();
  volatile int child_error = 0;
  const pid_t child = vfork();
  if (child == 0) {
    BecomeProgram(argv, envp, command, streams, parent);
    child_error = errno;
    _exit(127);
  }
  if (child < 0 || !child_error) return child;
  waitpid(child, nullptr, 0);
  errno = child_error;
  return -1;
}

void KeepStart(Captured& captured, std::string_view bytes, size_t limit) {
  captured.total_bytes += bytes.size();
  captured.kept.append(bytes.substr(0, limit - captured.kept.size()));
}

void CutToEnd(std::string& text, size_t limit) { text.erase(0, text.size() - std::min(text.size(), limit)); }

void KeepEnd(Captured& captured, std::string_view bytes, size_t limit) {
  captured.total_bytes += bytes.size();
  if (captured.kept.append(bytes).size() / 2 > limit) CutToEnd(captured.kept, limit);
}

}  // namespace

Descriptor::Descriptor(int opened) {
  if (opened < 0) return;
  number_ = fcntl(opened, F_DUPFD_CLOEXEC, kFirstSpareDescriptor);
  close(opened);
}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

void Descriptor::Close() {
  if (is_open()) close(std::exchange(number_, -1));
}

std::optional<std::string> Process::Start(const Command& command, std::function<void(bool)> notify) {
  std::promise<std::optional<std::string>> started;
  auto outcome = started.get_future();
  thread_ = std::thread([this, &command, notify, started = std::move(started)]() mutable {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, nullptr);  // No handler of the parent's may run in the child.
    const size_t output_limit = command.output_limit;
    const auto failure = Spawn(command);
    if (failure)
      for (Descriptor& pipe : pipes_) pipe.Close();
    started.set_value(failure);
    if (!failure) Drain(output_limit, notify);
  });
  return outcome.get();
}

std::optional<std::string> Process::Spawn(const Command& command) {
  Descriptor streams[kStreams];
  const auto& input_file = command.input_file;
  int ends[2];
  if (!command.awaits_input) {
    streams[kInput] =
        Descriptor(input_file ? open(input_file->c_str(), O_RDONLY | O_CLOEXEC) : OpenBytes(command.input_bytes));
  } else if (!pipe2(ends, O_CLOEXEC)) {
    streams[kInput] = Descriptor(ends[0]);
    awaited_input_ = Descriptor(ends[1]);
  }
  if (!streams[kInput].is_open()) return Failure(input_file ? "read " + *input_file : "hold the input");

  if (!command.output_file.empty()) {
    streams[kOutput] = Descriptor(open(command.output_file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    if (!streams[kOutput].is_open()) return Failure("write " + command.output_file);
  }
  if (command.is_attached)
    for (int stream = kInput; stream < kEvents; stream++) streams[stream] = Descriptor(fcntl(stream, F_DUPFD_CLOEXEC, 0));
  for (int stream = kOutput; stream < kStreams; stream++)
    if (!streams[stream].is_open() && !OpenPipe(pipes_[stream], streams[stream])) return Failure("create a pipe");

  std::vector<char*> argv = Pointers(command.arguments), envp = Pointers(command.environment);
  argv.insert(argv.begin(), const_cast<char*>(command.executable.c_str()));
  const pid_t child = StartChild(argv.data(), envp.data(), command, streams);
  if (child < 0) return Failure("run " + command.executable);
  std::lock_guard lock(mutex_);
  group_ = child;
  return std::nullopt;
}

bool Process::HasExited(bool wait) const {
  siginfo_t child = {};
  return waitid(P_PID, group_, &child, WEXITED | WNOWAIT | (wait ? 0 : WNOHANG)) || child.si_pid != 0;
}

void Process::Drain(size_t output_limit, const std::function<void(bool)>& notify) {
  Ending ending;
  std::string buffer(kPipeBytes, 0);
  const auto has_pipes = [&] { return std::any_of(pipes_, pipes_ + kStreams, std::mem_fn(&Descriptor::is_open)); };

  // One read empties a pipe, so a last round after the exit gets all that the process wrote.
  for (bool has_exited = false; !has_exited;) {
    has_exited = HasExited(!has_pipes());
    pollfd watched[kStreams];
    for (int stream = 0; stream < kStreams; stream++) watched[stream] = {pipes_[stream].number(), POLLIN, 0};
    poll(watched, kStreams, has_exited ? 0 : kExitCheckMs);

    for (int stream = 0; stream < kStreams; stream++) {
      if (!watched[stream].revents) continue;
      const ssize_t count = read(watched[stream].fd, buffer.data(), buffer.size());
      if (count == 0) pipes_[stream].Close();
      if (count <= 0) continue;
      const std::string_view bytes(buffer.data(), count);
      if (stream == kOutput) KeepStart(ending.output, bytes, output_limit);
      if (stream == kErrors) KeepEnd(ending.errors, bytes, output_limit);
      if (stream != kEvents) continue;
      std::unique_lock lock(mutex_);
      has_room_.wait(lock, [&] { return is_killed_ || news_.events.size() < kMostWaitingBytes; });
      const bool is_first = news_.events.empty();
      news_.events.append(bytes);
      lock.unlock();
      if (is_first) notify(false);
    }
  }

  for (Descriptor& pipe : pipes_) pipe.Close();
  CutToEnd(ending.errors.kept, output_limit);
  Kill();  // Whatever the process left running.
  std::unique_lock lock(mutex_);
  int status = 0;
  waitpid(std::exchange(group_, 0), &status, 0);
  if (WIFSIGNALED(status)) ending.signal = WTERMSIG(status);
  else ending.status = WEXITSTATUS(status);
  news_.ending = std::move(ending);
  lock.unlock();
  notify(true);
}

News Process::TakeNews() {
  std::lock_guard lock(mutex_);
  has_room_.notify_one();
  return std::exchange(news_, {});
}

// If the process has ended, its ending says why.
void Process::FinishInput(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(awaited_input_.number(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) break;
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
  awaited_input_.Close();
}

void Process::Kill(int signal) {
  std::lock_guard lock(mutex_);
  is_killed_ = true;
  has_room_.notify_one();
  if (group_ == 0) return;
  kill(-group_, signal);
  if (getpgid(group_) != group_) kill(group_, signal);
}

void Process::Abandon() {
  Kill();
  if (thread_.joinable()) thread_.join();
}
