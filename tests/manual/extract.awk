# Turns the C blocks of Markdown pages into the table of tests/manual/examples.h.
#
# A block with a main is a program. Any other is the body of a function that is given ctx, except that a CPRIM_CODE at
# its start goes at file scope, up to the first empty line. Each must state a result, in a comment that ends a line:
#     /* x is 1, 2, 3; count is 2 */    of an array's first items, or of a number
#     /* prints 8 14 */                 a line of its output

function expectations(comment,    claims, values, words, code, i, j, n, m) {
    if (comment ~ /^prints /)
        output = output substr(comment, 8) "\\n"
    if (comment !~ /^[a-z_]+ is -?[0-9]/)
        return ""
    n = split(comment, claims, "; ")
    for (i = 1; i <= n; i++) {
        split(claims[i], words, " is ")
        m = split(words[2], values, ", ")
        for (j = 1; j <= m; j++)
            code = code " EXPECT_STATED(" words[1] (m > 1 ? "[" (j - 1) "]" : "") " == " values[j] ");"
    }
    return code
}

function finish(    name, i, is_program, uses_functions, is_open, code, results) {
    name = "example_" ++examples
    for (i = 1; i <= count; i++) {
        is_program = is_program || lines[i] ~ /^int main\(/
        uses_functions = uses_functions || lines[i] ~ /^CPRIM_CODE/
    }
    is_open = is_program
    output = ""
    for (i = 1; i <= count; i++) {
        if (!is_open && (!uses_functions || lines[i] == "")) {
            print "static void " name "(cprim_context *ctx) {"
            is_open = 1
        }
        code = match(lines[i], /\/\* .* \*\/$/) ? expectations(substr(lines[i], RSTART + 3, RLENGTH - 6)) : ""
        results += code != ""
        sub(/^int main\(/, "static int " name "(", lines[i])
        printf "#line %d \"%s\"\n%s%s\n", start + i, FILENAME, lines[i], code
    }
    if (!is_program)
        print "}"
    if (!results && output == "")
        print "#error this example states no result"
    table = table sprintf("{\"%s:%d\", .%s = %s, .output = \"%s\", .uses_functions = %d},\n", page, start,
                          is_program ? "program" : "body", name, output, uses_functions)
}

BEGIN { print "#include \"manual/examples.h\"" }
FNR == 1 { page = FILENAME; sub(/.*\//, "", page) }
start && $0 == "```" { finish(); start = 0 }
start { lines[++count] = $0 }
$0 == "```c" { start = FNR; count = 0 }
END { printf "const example examples[] = {\n%s};\nconst size_t example_count = %d;\n", table, examples }
