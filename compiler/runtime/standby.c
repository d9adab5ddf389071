/*
 * Opening a GPU and loading NVRTC take longer than compiling a small program. So an executable can do both ahead of
 * time, and then give its process to a later program, which finds the device's primary context already there.
 *
 * Standard input brings strings that each end in a zero byte: that program as a shared object, the files for its input
 * and output, settings of variables, an empty string, and its arguments.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "context.h"

static char *take(char **rest) {
  char *string = *rest;
  *rest += strlen(string) + 1;
  return string;
}

static void redirect(int stream, const char *path, int flags) {
  int file = open(path, flags, 0666);
  if (file < 0 || dup2(file, stream) < 0) kz_die("Cannot open %s: %s.", path, strerror(errno));
  close(file);
}

int kz_stand_by(kz_context *context) {
  kz_choose_device(context);
  if (!context->description.is_exclusive) kz_open_context(context);

  kz_bytes request = kz_read_file("/dev/stdin");
  char *rest = request.data, *end = rest + request.size, **arguments = kz_zeroed(request.size + 1, sizeof *arguments);
  if (rest == end) return 0;
  int count = 0;
  arguments[count++] = take(&rest);
  redirect(STDIN_FILENO, take(&rest), O_RDONLY);
  redirect(STDOUT_FILENO, take(&rest), O_WRONLY | O_CREAT | O_TRUNC);
  unsetenv("KENAZ_STAND_BY");
  for (char *setting; *(setting = take(&rest));) putenv(setting);
  while (rest < end) arguments[count++] = take(&rest);

  void *program = dlopen(arguments[0], RTLD_NOW);
  int (*its_main)(int, char **) = program ? dlsym(program, "main") : NULL;
  if (!its_main) kz_die("Cannot load the program: %s.", dlerror());
  optind = 0;
  return its_main(count, arguments);
}
