# Run as a script: joins the files in INPUTS, and writes them to OUTPUT as the C string SYMBOL.
set(bytes "")
foreach(input ${INPUTS})
    file(READ ${input} hex HEX)
    string(APPEND bytes ${hex} "0a")
endforeach()
string(REPEAT "." 64 line)
string(REGEX REPLACE "(${line})" "\\1\n" bytes "${bytes}")
string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${bytes}")
file(WRITE ${OUTPUT} "#include \"report/assets.h\"\n"
                     "static const unsigned char bytes[] = {\n${bytes}0};\n"
                     "const char *const ${SYMBOL} = (const char *)bytes;\n")
