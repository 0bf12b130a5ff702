#include "edge_list.h"

#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t"
#define SEPARATORS BLANKS ",;"
#define COMMENT_MARKS "#%"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef struct line_reader {
    const char *path;
    FILE *file;
    char *line;
    size_t capacity, number;
} line_reader;

void *resize(void *memory, size_t count, size_t item_bytes)
{
    memory = count <= SIZE_MAX / item_bytes ? realloc(memory, count * item_bytes) : nullptr;
    if (!memory)
        errx(EXIT_FAILURE, "out of memory");
    return memory;
}

static void append(edge_list *list, edge next)
{
    if (list->count == list->capacity)
        list->edges = resize(list->edges, list->capacity = 2 * list->capacity + 1024, sizeof next);
    list->edges[list->count++] = next;
}

[[noreturn]] static void reject(const line_reader *reader, const char *why)
{
    errx(EXIT_FAILURE, "%s: line %zu: %s: \"%.80s\"", reader->path, reader->number, why, reader->line);
}

/* A lone CR ends a line too, or a comment could swallow the edges after it. */
static bool next_line(line_reader *reader)
{
    size_t length = 0;
    int c;
    reader->number++;
    do {
        if (length == reader->capacity)
            reader->line = resize(reader->line, reader->capacity = 2 * length + 128, 1);
        c = getc(reader->file);
        reader->line[length] = c == EOF || c == '\n' || c == '\r' ? '\0' : (char)c;
    } while (reader->line[length++]);
    if (c == '\0')
        reject(reader, "a NUL byte; save the file as uncompressed ASCII or UTF-8 text");
    if (c == '\r' && (c = getc(reader->file)) != '\n' && c != EOF)
        ungetc(c, reader->file);
    if (ferror(reader->file))
        err(EXIT_FAILURE, "%s", reader->path);
    return c != EOF || length > 1;
}

/* #N/A, #REF!, #NAME? and the like: a spreadsheet's broken cell, which must not pass for a comment. */
static bool is_error_cell(const char *text)
{
    char last = text[strspn(text, "#/0ABCDEFGHIJKLMNOPQRSTUVWXYZ")];
    return *text == '#' && isupper((unsigned char)text[1]) &&
           (last == '!' || last == '?' || strncmp(text, "#N/A", 4) == 0);
}

static bool is_empty(const char *text)
{
    text += strspn(text, SEPARATORS);
    return *text == '\0' || (strchr(COMMENT_MARKS, *text) && !is_error_cell(text));
}

/* Only if no field looks like a number, so that a mistyped first edge is not taken for a header. */
static bool is_header(const char *text)
{
    for (; !is_empty(text); text += strcspn(text, SEPARATORS)) {
        text += strspn(text, SEPARATORS "\"'+-.");
        if (isdigit((unsigned char)*text))
            return false;
    }
    return true;
}

static bool names_target_first(const char *header)
{
    static const char *const names[] = {"to", "tonodeid", "target", "dst", "dest", "destination"};
    header += strspn(header, BLANKS "\"");
    size_t length = strcspn(header, SEPARATORS "\"_");
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (length == strlen(names[i]) && strncasecmp(header, names[i], length) == 0)
            return true;
    return false;
}

/* Reads an id, which may be quoted, and moves past the blanks after it. */
static uint64_t parse_id(const line_reader *reader, char **text)
{
    char *digits = *text + strspn(*text, BLANKS), *end;
    bool quoted = *digits == '"';
    digits += quoted;
    errno = 0;
    uint64_t id = strtoumax(digits, &end, 10);
    if (!isdigit((unsigned char)*digits) || (quoted && *end++ != '"') ||
        (*end && !strchr(SEPARATORS COMMENT_MARKS, *end)))
        reject(reader, "expected two node ids, each a whole number from 0 up");
    if (errno)
        reject(reader, "a node id is larger than 2^64 - 1");
    *text = end + strspn(end, BLANKS);
    return id;
}

static edge parse_edge(const line_reader *reader, char *text)
{
    edge parsed;
    parsed.source = parse_id(reader, &text);
    text += *text && strchr(SEPARATORS, *text);
    parsed.target = parse_id(reader, &text);
    if (!is_empty(text))
        reject(reader, "more than two columns; keep only the source and the target");
    return parsed;
}

edge_list read_edge_list(const char *path)
{
    line_reader reader = {.path = path, .file = fopen(path, "rb")};
    if (!reader.file)
        err(EXIT_FAILURE, "%s", path);
    edge_list list = {0};
    bool first = true;
    while (next_line(&reader)) {
        char *text = reader.line;
        if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
            text += strlen(BYTE_ORDER_MARK);
        if (is_empty(text))
            continue;
        if (!first || !is_header(text))
            append(&list, parse_edge(&reader, text));
        else if (names_target_first(text))
            reject(&reader, "the source must be the first column, and the target the second");
        else
            warnx("%s: line %zu taken as a header: \"%.80s\"", path, reader.number, text);
        first = false;
    }
    if (list.count == 0)
        errx(EXIT_FAILURE, "%s: no edges", path);
    free(reader.line);
    fclose(reader.file);
    return list;
}
