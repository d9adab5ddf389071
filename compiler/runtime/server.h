/* A server: `server.c` reads commands and keeps the variables, and `server-commands.c` says what each command does. */
#ifndef KENAZ_SERVER_H
#define KENAZ_SERVER_H

#include "objects.h"

typedef struct kz_server kz_server;

typedef struct {
  char *name;
  const kz_type *type;
  union {
    kz_argument scalar; /* As C has it. */
    kz_object *object;
  } as;
  bool is_made; /* False during the command that makes it. */
  kz_server *server;
} kz_variable;

struct kz_server {
  kz_context *context;
  void *variables;
  char **words; /* Those after the command's name. */
  int count;
  kz_possession *loans;
  bool has_failed; /* Of the latest command. */
};

typedef struct {
  const char *name;
  int least_words;
  bool takes_more;
  const char *usage;
  void (*run)(kz_server *server);
} kz_command;

/* The last has no name. */
extern const kz_command kz_commands[];

/* Has a thing released when the command ends, in whatever way. Returns the thing. */
void *kz_lend(kz_server *server, void *thing, kz_releaser *release);

/* Zeroed memory that lasts until the command ends. */
void *kz_scratch(kz_server *server, size_t count, size_t size);

kz_variable *kz_find_variable(kz_server *server, const char *name);

/*
 * A variable under a name that is still free, to be given its value. It is deleted again if the command fails, and
 * cannot be found before the command ends.
 */
kz_variable *kz_new_variable(kz_server *server, const char *name, const kz_type *type);

void kz_delete_variable(kz_server *server, kz_variable *variable);

#endif
