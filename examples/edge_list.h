/* A directed graph as its user gives it: edges between arbitrary node ids, in any order, perhaps repeated. */
#ifndef EXAMPLES_EDGE_LIST_H
#define EXAMPLES_EDGE_LIST_H

#include <stddef.h>
#include <stdint.h>

typedef struct edge {
    uint64_t source, target;
} edge;

typedef struct edge_list {
    edge *edges;
    size_t count, capacity;
} edge_list;

/* Like realloc for count items, but exits when memory runs out. */
void *resize(void *memory, size_t count, size_t item_bytes);

/* Reads one "source target" a line. Exits with a message that names the first line it cannot read. */
edge_list read_edge_list(const char *path);

#endif
