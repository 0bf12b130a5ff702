# Turns the preprocessed <cprim/cprim.h> into two Fortran modules. cprim_constants has its enumerators, and cprim_c
# its structs and functions, with the prefix c_ in place of cprim_. Fields default to zero.

BEGIN {
    scalar("_Bool bool", "logical(c_bool)", ".false.")
    scalar("char", "character(kind=c_char)", "c_null_char")
    scalar("uint16_t", "integer(c_int16_t)", 0)
    scalar("uint32_t", "integer(c_int32_t)", 0)
    scalar("uint64_t cprim_type", "integer(c_int64_t)", 0)
    scalar("size_t", "integer(c_size_t)", 0)
    scalar("*", "type(c_ptr)", "c_null_ptr")
}

!/^#/ { source = source " " $0 }

END {
    print "! Made from <cprim/cprim.h> by bind.awk.\nmodule cprim_constants\n    implicit none"
    for (rest = source; take("enum *(cprim_[a-z_]+)? *[{] *CPRIM_[^}]*");)
        print_enum()
    print "end module\n\nmodule cprim_c\n    use, intrinsic :: iso_c_binding\n    use cprim_constants\n    implicit none"
    # Those with pointers to functions are left out: only C can fill them.
    for (rest = source; take("struct cprim_[a-z0-9_]+ *[{][^}(]*[}]");)
        print_struct()
    print "    interface"
    for (rest = source; take("visibility[(]\"default\"[)]+[^;]*");)
        print_function()
    print "    end interface\nend module"
}

function scalar(c_names, fortran, initial,    names, i) {
    for (i = split(c_names, names, " "); i > 0; i--) {
        types[names[i]] = fortran
        zeros[names[i]] = initial
    }
}

# Moves the next match from rest to taken.
function take(pattern) {
    if (!match(rest, pattern))
        return 0
    taken = substr(rest, RSTART, RLENGTH)
    rest = substr(rest, RSTART + RLENGTH)
    return 1
}

function renamed(c_name) {
    return "c_" substr(c_name, length("cprim_") + 1)
}

function type_of(c_type) {
    if (c_type in types)
        return types[c_type]
    print "bind.awk: no Fortran type for " c_type >"/dev/stderr"
    exit 1
}

# Splits a declaration into words[1], its type, and its names. Sets stars, and returns the number of words.
function parse(declaration) {
    stars = gsub(/[*]/, " ", declaration)
    declaration = " " declaration
    gsub(/ const /, " ", declaration)
    gsub(/ struct |,/, " ", declaration)
    return split(declaration, words, " ")
}

function print_enum(    halves, names, count, i) {
    split(taken, halves, "[{]")
    if (split(halves[1], names, " ") == 2)
        scalar(names[2], "integer(c_int)", 0)
    print "    enum, bind(c)"
    gsub(/ /, "", halves[2])
    count = split(halves[2], names, ",")
    for (i = 1; i <= count; i++)
        print "        enumerator :: " names[i]
    print "    end enum"
}

function print_struct(    parts, fields, count, name, type, names, i, j) {
    split(taken, parts, "[{}]")
    parse(parts[1])
    name = words[1]
    print "    type, bind(c) :: " renamed(name)
    count = split(parts[2], fields, ";") - 1
    for (i = 1; i <= count; i++) {
        gsub(/\[/, "(", fields[i])
        gsub(/\]/, ")", fields[i])
        names = parse(fields[i])
        type = stars ? "*" : words[1]
        for (j = 2; j <= names; j++)
            print "        " type_of(type) " :: " words[j] " = " zeros[type]
    }
    print "    end type"
    scalar(name, "type(" renamed(name) ")", renamed(name) "()")
}

function print_function(    parts, parameters, count, name, kind, names, declarations, passing, i) {
    sub(/^[^)]*[)]+/, "", taken)
    split(taken, parts, "[()]")
    parse(parts[1])
    name = words[2]
    kind = words[1] == "void" && !stars ? "subroutine" : "function"
    if (kind == "function")
        declarations = "            " type_of(stars ? "*" : words[1]) " :: " renamed(name) "\n"
    count = parts[2] == "void" ? 0 : split(parts[2], parameters, ",")
    for (i = 1; i <= count; i++) {
        parse(parameters[i])
        if (stars && (words[1] in types))
            passing = types[words[1]] (parameters[i] ~ /const / ? ", intent(in)" : "")
        else
            passing = type_of(stars ? "*" : words[1]) (stars < 2 ? ", value" : "")
        names = names (i > 1 ? ", " : "") words[2]
        declarations = declarations "            " passing " :: " words[2] "\n"
    }
    print "        " kind " " renamed(name) "(" names ") &\n                bind(c, name='" name "')"
    print "            import\n" declarations "        end " kind
}
