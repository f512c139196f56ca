/* The runtime's edits, for fuzz.c. The parser's name says which of three files the input stands for. The other two are
 * sound, and are in the variables of their names: config, table and checkpoint. */
#include <assert.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "runtime/edit/edit.h"

static const char *damaged_name;
static struct bytes damaged;
static jmp_buf refused;

/* Reads every byte, so that the sanitizer judges the view. */
static bool is_odd(struct bytes view) {
  unsigned sum = 0;
  for (size_t i = 0; i < view.size; i++) sum += (unsigned char)view.at[i];
  return sum % 2;
}

static struct bytes file_named(const char *name) {
  return strcmp(name, damaged_name) ? text(getenv(name)) : damaged;
}

struct bytes host_file(struct bytes path) {
  return file_named(equals(path, "/table") ? "table" : "checkpoint");
}

struct host_node host_node(struct bytes path) {
  return (struct host_node){.type = equals(path, "/none") ? 0 : 'c', .major = 195, .minor = is_odd(path), .mode = 0666};
}

bool is_same_file(struct bytes path, struct bytes other) {
  return same_bytes(path, other);
}

bool is_foreign_program(struct bytes path) {
  return is_odd(path);
}

void note(const char *before, struct bytes subject, const char *after) {
  static volatile bool sink;
  sink = sink ^ is_odd(text(before)) ^ is_odd(subject) ^ is_odd(text(after));
}

void warn(const char *before, struct bytes subject, const char *after) {
  note(before, subject, after);
}

void make_request_optional(bool is_optional) {
  (void)is_optional;
}

_Noreturn void refuse(const char *before, struct bytes subject, const char *after) {
  note(before, subject, after);
  longjmp(refused, 1);
}

static bool try_edit(void) {
  struct settings settings = {.table = text("/table"),
                              .plugin_directories = text("[\"/device-plugins\"]"),
                              .variables = text("[\"SWARM\"]"),
                              .serve_pods = below(2)};
  if (setjmp(refused)) return false;
  struct bytes config = file_named("config"), edited = edit_config(config, (enum role)below(3), &settings);
  assert(!edited.at || (json_is_object(config) && json_is_object(edited)));
  return edited.at && contains(edited, "/dev/nvidia");
}

bool try_input(const char *parser, struct bytes input) {
  damaged_name = parser;
  damaged = input;
  size_t size = below(4) ? 1 << 16 : below(1 << 13);
  char *memory = malloc(size);
  use_memory(memory, size);
  bool accepted = try_edit();
  free(memory);
  return accepted;
}
