#pragma once

// An assertion for C and C++ that no build type turns off.

#include <stdio.h>
#include <stdlib.h>

#define CHECK(...) \
  ((__VA_ARGS__) ? (void)0 : (fprintf(stderr, "%s:%d: false: %s\n", __FILE__, __LINE__, #__VA_ARGS__), abort()))
