#include "server.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* ---- What lasts for one command ---- */

void *kz_lend(kz_server *server, void *thing, kz_releaser *release) { return kz_hold(&server->loans, thing, release); }

void *kz_scratch(kz_server *server, size_t count, size_t size) { return kz_lend(server, kz_zeroed(count, size), free); }

/* ---- Variables ---- */

static int by_name(const void *a, const void *b) {
  return strcmp(((const kz_variable *)a)->name, ((const kz_variable *)b)->name);
}

static kz_variable *look_up(kz_server *server, const char *name) {
  kz_variable **found = tfind(&(kz_variable){(char *)name}, &server->variables, by_name);
  return found ? *found : NULL;
}

kz_variable *kz_find_variable(kz_server *server, const char *name) {
  kz_variable *variable = look_up(server, name);
  if (!variable || !variable->is_made) kz_die("There is no variable %s.", name);
  return variable;
}

static void settle(void *made) {
  kz_variable *variable = made;
  if (variable->server->has_failed) kz_delete_variable(variable->server, variable);
  else variable->is_made = true;
}

kz_variable *kz_new_variable(kz_server *server, const char *name, const kz_type *type) {
  if (look_up(server, name)) kz_die("There is a variable %s already.", name);
  kz_variable *variable = kz_zeroed(1, sizeof *variable);
  *variable = (kz_variable){strcpy(kz_resized(NULL, strlen(name) + 1), name), type, .server = server};
  tsearch(variable, &server->variables, by_name);
  return kz_lend(server, variable, settle);
}

void kz_delete_variable(kz_server *server, kz_variable *variable) {
  tdelete(variable, &server->variables, by_name);
  if (variable->type->kind != KZ_PRIMITIVE) kz_free_object(server->context, variable->as.object);
  free(variable->name);
  free(variable);
}

/* ---- Commands ---- */

static void split_words(kz_server *server, char *line) {
  static const char spaces[] = " \t\r\n";
  server->words = kz_scratch(server, strlen(line) / 2 + 1, sizeof(char *));
  server->count = 0;
  if (!strncmp(line, "\xef\xbb\xbf", 3)) line += 3;
  while (*(line += strspn(line, spaces))) {
    bool is_quoted = *line == '"';
    server->words[server->count++] = line += is_quoted;
    line += strcspn(line, is_quoted ? "\"" : spaces);
    if (*line) *line++ = 0;
    else if (is_quoted) kz_die("A quotation mark is not closed.");
  }
}

static void carry_out(kz_server *server, char *line) {
  split_words(server, line);
  if (server->count-- == 0) return;
  const char *name = *server->words++;
  const kz_command *command = kz_commands;
  while (command->name && strcmp(command->name, name)) command++;
  if (!command->name) kz_die("There is no command %s.", name);
  if (server->count < command->least_words || (server->count > command->least_words && !command->takes_more))
    kz_die("Usage: %s%s%s", name, *command->usage ? " " : "", command->usage);
  command->run(server);
}

static void answer(kz_server *server, char *line) {
  kz_handler handler;
  KZ_TRY(&handler) carry_out(server, line);
  if (kz_end_work(server->context, &handler)) printf("%%%%%% FAILURE\nError: %s\n", handler.message);
  free(handler.message);
  server->has_failed = handler.status;
  kz_release_all(&server->loans);
}

void kz_serve(kz_context *context) {
  static kz_server server;
  server.context = context;
  context->log = stdout;
  kz_set_profiling(context, true);
  char *line = NULL;
  for (size_t room = 0; puts("%%% OK") >= 0 && !fflush(stdout) && getline(&line, &room, stdin) >= 0;)
    answer(&server, line);
  free(line);
  kz_backend_keep_code(context);
}
