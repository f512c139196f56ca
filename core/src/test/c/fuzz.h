#pragma once

#include "parse/parse.h"

/* A seeded random number. */
size_t below(size_t limit);
void damage(char *at, size_t *size);
/* Each program's fuzzer defines this. It returns whether the input was accepted. */
bool try_input(const char *parser, struct bytes input);
