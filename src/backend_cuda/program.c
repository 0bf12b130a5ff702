#include "backend_cuda/program.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const cprim_duty_names[CPRIM_DUTY_COUNT] = {[CPRIM_DUTY_OP] = "user_op",
                                                        [CPRIM_DUTY_TEST] = "user_test",
                                                        [CPRIM_DUTY_TEST_B] = "user_test_b",
                                                        [CPRIM_DUTY_ORDER] = "user_order",
                                                        [CPRIM_DUTY_INPUT] = "user_input"};

static const char *file_of(const cprim_code *code)
{
    return code->file ? code->file : "source text";
}

static uint32_t line_of(const cprim_code *code)
{
    return code->line ? code->line : 1;
}

static void write_place(FILE *out, const cprim_code *code)
{
    fprintf(out, "\n#line %" PRIu32 " \"", line_of(code));
    for (const char *c = file_of(code); *c; c++)
        fputc(*c == '"' || *c == '\\' || *c == '\n' ? '_' : *c, out);
    fputs("\"\n", out);
}

static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* The end of a comment, a quotation, a word or else one character. */
static const char *end_of_token(const char *c)
{
    const char *end = c + 1;
    if (c[0] == '/' && c[1] == '/')
        return strchrnul(c, '\n');
    if (c[0] == '/' && c[1] == '*')
        return (end = strstr(c + 2, "*/")) ? end + 2 : strchr(c, 0);
    if (*c == '"' || *c == '\'') {
        while (*end && *end != *c)
            end += *end == '\\' && end[1] ? 2 : 1;
        return end + (*end != 0);
    }
    while (is_in_word(*c) && is_in_word(*end))
        end++;
    return end;
}

/* For a '(' that starts an operand: the ')' of `(type){`, or NULL. */
static const char *end_of_literal_type(const char *open)
{
    const char *close = open + 1 + strcspn(open + 1, "()\"'");
    return *close == ')' && close[1 + strspn(close + 1, " \t\r\n")] == '{' ? close : nullptr;
}

/* NVRTC has no compound literals, so (type){...} becomes a C++ temporary. And an error quotes its line, so a
 * macro's text, which is all one, is cut into statements. */
static void write_code(FILE *out, const cprim_code *code)
{
    const bool is_one_line = !strchr(code->text, '\n');
    const char *literal_close = nullptr;
    bool expects_operand = false;
    write_place(out, code);
    for (const char *c = code->text, *end; *c; c = end) {
        end = end_of_token(c);
        if (*c == '(' && expects_operand && (literal_close = end_of_literal_type(c)))
            fputs(" cprim_literal<", out);
        else if (c == literal_close)
            fputc('>', out);
        else
            fwrite(c, 1, (size_t)(end - c), out);
        if (*c == ';' && is_one_line)
            write_place(out, code);
        if (is_in_word(*c))
            expects_operand = end - c == 6 && memcmp(c, "return", 6) == 0;
        else if (!isspace((unsigned char)*c) && !(*c == '/' && end > c + 1))
            expects_operand = *c != ')';
    }
}

/* The first duty with the same code, in whose namespace that lies. */
static int owner_of(const cprim_program *program, int duty)
{
    int first = 0;
    while (!program->functions[first] ||
           strcmp(program->functions[first]->code->text, program->functions[duty]->code->text) != 0)
        first++;
    return first;
}

static void write_declared(FILE *out, cprim_parameter parameter)
{
    size_t bytes = cprim_size_of(parameter.type);
    fprintf(out, ", declared<%" PRIu64 ", %zu, %zu, %s>", parameter.type, bytes,
            parameter.alignment ? parameter.alignment : bytes, parameter.is_array ? "true" : "false");
}

static void write_wrapper(FILE *out, const cprim_function *function, int duty, int owner)
{
    cprim_function_kind kind = function->kind;
    write_place(out, function->code);
    fprintf(out, "static_assert(is_as_declared<decltype(&cprim_c::code_%d::%s)", owner, function->name);
    if (kind == CPRIM_KIND_PREDICATE || kind == CPRIM_KIND_COMPARATOR || kind == CPRIM_KIND_EQUALITY)
        fputs(", declared_truth", out);
    else
        write_declared(out, function->result);
    if (kind == CPRIM_KIND_INPUT)
        write_declared(out, (cprim_parameter){.type = CPRIM_U64});
    for (int i = 0; i < CPRIM_MOST_PARAMETERS && function->parameters[i].type; i++)
        write_declared(out, function->parameters[i]);
    fprintf(out, ">, \"the types of %s are not those declared for it\");", function->name);
    write_place(out, function->code);
    fprintf(out, "typedef %s<&cprim_c::code_%d::%s> %s;\n",
            kind == CPRIM_KIND_INPUT ? "user_computation" : "user_function", owner, function->name,
            cprim_duty_names[duty]);
}

static char *close_text(FILE *out, char **text)
{
    bool has_failed = ferror(out);
    if (fclose(out) == 0 && !has_failed)
        return *text;
    free(*text);
    return nullptr;
}

/* The module comes first, with its list emptied, so that users' macros cannot disturb it. */
char *cprim_write_program(const cprim_program *program, const char *variant)
{
    char *text = nullptr;
    size_t bytes;
    FILE *out = open_memstream(&text, &bytes);
    if (!out)
        return nullptr;
    fprintf(out,
            "#include \"backend_cuda/kernels/user.cuh\"\n"
            "#undef CPRIM_KERNELS_%s\n"
            "#define CPRIM_KERNELS_%s(X)\n"
            "#include \"backend_cuda/kernels/%s.cu\"\n"
            "#include \"backend_cuda/kernels/prelude.cuh\"\n",
            program->module, program->module, program->module);
    for (int duty = 0; duty < CPRIM_DUTY_COUNT; duty++) {
        const cprim_function *function = program->functions[duty];
        if (!function)
            continue;
        int owner = owner_of(program, duty);
        if (owner == duty) {
            fprintf(out, "namespace cprim_c::code_%d {", duty);
            write_code(out, function->code);
            fputs("\n}", out);
        }
        write_wrapper(out, function, duty, owner);
    }
    fprintf(out, "#line 1 \"cprim\"\nINSTANCE(%s, %s, %s)\n", program->family, variant, program->arguments);
    return close_text(out, &text);
}

char *cprim_name_functions(const cprim_program *program)
{
    char *text = nullptr;
    size_t bytes;
    FILE *out = open_memstream(&text, &bytes);
    if (!out)
        return nullptr;
    const char *separator = "";
    for (int duty = 0; duty < CPRIM_DUTY_COUNT; duty++) {
        const cprim_function *function = program->functions[duty];
        if (function) {
            fprintf(out, "%s%s (%s:%" PRIu32 ")", separator, function->name, file_of(function->code),
                    line_of(function->code));
            separator = " with ";
        }
    }
    return close_text(out, &text);
}
